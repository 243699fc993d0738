package backup

import (
	"context"
	"slices"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/campaign"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/deck"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/seen"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/store"
)

// liveCopy copies a store that cannot be seen at one moment. It makes several passes, each over some families of
// keys. A key is copied before those that it depends on, which are written earlier, so the copy has those too.
type liveCopy struct {
	ctx   context.Context
	store store.Store
	add   func(store.Key, []byte) error
}

// A pass is a family, a group of the dictionary, or one of these.
const (
	receiptsPass = "the catalog's receipts"
	settingsPass = "records and tombstones"
	sharedPass   = "the other Shared families"
	restPass     = "all other families"
)

// passes returns the passes in order. A stream's record follows its cells, so that it has all their dimensions, and
// horizons past all that was swept. A list's record comes before its ids, since it says which generation they are in.
func passes() (all []catalog.Family) {
	all = slices.Concat([]catalog.Family{receiptsPass}, stream.CopyOrder(), []catalog.Family{settingsPass}, campaign.CopyOrder(), []catalog.Family{sharedPass, restPass})
	for _, group := range idset.DictionaryGroups() {
		all = append(all, catalog.Family(group))
	}
	return all
}

func passOf(group string, passes []catalog.Family) catalog.Family {
	owner, family, ok := catalog.Split(group)
	switch {
	case slices.Contains(idset.DictionaryGroups(), group):
		return catalog.Family(group)
	case !ok, owner == catalog.ReceiptsOwner: // an unknown group fails at once
		return receiptsPass
	case owner == catalog.SettingsOwner:
		return settingsPass
	case slices.Contains(passes, family):
		return family
	case family.Place() == catalog.Shared:
		return sharedPass
	}
	return restPass
}

func (c *liveCopy) run() (err error) {
	var settingsCopied time.Time
	all := passes()
	for i := 0; i < len(all) && err == nil; i++ {
		switch {
		case all[i] == settingsPass:
			settingsCopied, err = time.Now(), c.copySettings()
		case all[i] == restPass && time.Since(settingsCopied) > catalog.ReadersGrace:
			err = api.Errorf(api.ErrUnavailable, "copying the lists and campaigns took over %s, so a list may have been swept from under it; try again with a faster link or disk", catalog.ReadersGrace)
		default:
			err = c.copyGroups(func(group string) bool { return passOf(group, all) == all[i] })
		}
	}
	return err
}

func (c *liveCopy) copySettings() error {
	values, err := catalog.CopySettings(c.ctx, c.store)
	for key, value := range values {
		if err == nil {
			err = c.add(key, value)
		}
	}
	return err
}

// copyGroups looks for groups anew, since one may have been made for what an earlier pass has copied.
func (c *liveCopy) copyGroups(wanted func(group string) bool) error {
	for shard := range c.store.Info().Shards {
		groups, err := c.store.Groups(c.ctx, shard)
		for _, group := range groups {
			if err == nil && wanted(group) {
				err = c.copyGroup(shard, group)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *liveCopy) copyGroup(shard int, group string) error {
	owner, family, _ := catalog.Split(group)
	for _, composite := range []catalog.Composite{seen.Composite(), deck.Composite(), campaign.Composite()} {
		switch family {
		case composite.PartFamily:
			return nil // they are copied with the keys that they are parts of
		case composite.Family:
			return compositeCopy{c, composite, shard, group, composite.PartFamily.Group(owner)}.run()
		}
	}
	return c.store.List(c.ctx, shard, store.Range{Group: group}, func(name, value []byte) error {
		return c.add(store.Key{Group: group, Name: string(name)}, value)
	})
}

// compositeCopy copies each key of a group with its parts, as they were at one moment.
type compositeCopy struct {
	*liveCopy
	catalog.Composite
	shard            int
	group, partGroup string
}

// readKeys is about how many keys are read at a time.
const readKeys = 256

// keysOf returns a key, and then its parts.
func (c compositeCopy) keysOf(key store.Key, value []byte) []store.Key {
	keys := []store.Key{key}
	for _, name := range c.Parts(key, value) {
		keys = append(keys, store.Key{Group: c.partGroup, Name: name})
	}
	return keys
}

func (c compositeCopy) run() error {
	return store.EachPage(c.ctx, c.store, c.shard, store.Range{Group: c.group, Limit: readKeys}, func(page []store.Entry) error {
		for len(page) > 0 {
			var some [][]store.Key
			for keys := 0; len(page) > 0 && keys < readKeys; page = page[1:] {
				some = append(some, c.keysOf(page[0].Key, page[0].Value))
				keys += len(some[len(some)-1])
			}
			if err := store.Retry(c.ctx, func() error { return c.copySome(&some) }); err != nil {
				return err
			}
		}
		return nil
	})
}

// copySome reads keys with their parts in one call. If some now have other parts than were asked for, it leaves
// those in pending and fails as a guard does, so that they are tried again.
func (c compositeCopy) copySome(pending *[][]store.Key) error {
	values, err := store.ReadAll(c.ctx, c.store, c.shard, slices.Concat(*pending...)...)
	if err != nil {
		return err
	}
	var changed [][]store.Key
	for _, keys := range *pending {
		own := values[:len(keys)]
		values = values[len(keys):]
		if own[0] == nil {
			continue
		}
		if now := c.keysOf(keys[0], own[0]); !slices.Equal(now, keys) {
			changed = append(changed, now)
			continue
		}
		for i, value := range own {
			if value != nil && err == nil {
				err = c.add(keys[i], value)
			}
		}
	}
	*pending = changed
	if err == nil && len(changed) > 0 {
		return store.GuardError{}
	}
	return err
}
