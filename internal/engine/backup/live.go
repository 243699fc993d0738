package backup

import (
	"bytes"
	"context"
	"maps"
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

// liveCopy copies a store that cannot be seen at one moment. It goes in passes,
// so that whatever has been copied rests only on what is copied later.
type liveCopy struct {
	ctx   context.Context
	store store.Store
	add   func(store.Key, []byte) error
}

// The passes, in order. Some stand for several, with the steps of a feature.
const (
	receiptsPass = iota
	settingsPass
	sharedPass
	spreadPass     = sharedPass + campaign.CopySteps // the rest of the resources' groups
	streamsPass    = spreadPass + 1
	dictionaryPass = streamsPass + stream.CopySteps
)

var (
	dictionaryGroups = idset.DictionaryGroups()
	wholes           = []catalog.Whole{seen.Whole, deck.Whole, campaign.Whole}
)

func passOf(group string) int {
	if i := slices.Index(dictionaryGroups, group); i >= 0 {
		return dictionaryPass + i
	}
	if step, ok := stream.CopyStep(group); ok {
		return streamsPass + step
	}
	switch _, place, kind, ok := catalog.Split(group); {
	case !ok, catalog.HoldsReceipts(group): // an unknown group fails at once
		return receiptsPass
	case catalog.HoldsSettings(group):
		return settingsPass
	case place == catalog.Shared:
		return sharedPass + campaign.CopyStep(kind)
	}
	return spreadPass
}

func (c *liveCopy) run() (err error) {
	var settingsCopied time.Time
	for pass := 0; pass < dictionaryPass+len(dictionaryGroups) && err == nil; pass++ {
		switch {
		case pass == settingsPass:
			settingsCopied, err = time.Now(), c.copySettings()
		case pass == spreadPass && time.Since(settingsCopied) > catalog.GenerationLife:
			err = api.Errorf(api.ErrUnavailable, "copying the lists and campaigns took over %s, so a list may have been swept from under it; try again with a faster link or disk", catalog.GenerationLife)
		default:
			err = c.copyPass(pass)
		}
	}
	return err
}

func (c *liveCopy) copySettings() error {
	values, err := catalog.CopySettings(c.ctx, c.store, func() ([]string, error) { return c.groups(c.store.Info().ShardOf("")) })
	for key, value := range values {
		if err == nil {
			err = c.add(key, value)
		}
	}
	return err
}

// copyPass looks for groups anew, since one may have been made for what an earlier pass has copied.
func (c *liveCopy) copyPass(pass int) error {
	for shard := range c.store.Info().Shards {
		groups, err := c.groups(shard)
		for _, group := range groups {
			if err == nil && passOf(group) == pass {
				err = c.copyGroup(shard, group)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// grouped is a store that can name its groups without reading all their values.
type grouped interface {
	Groups(ctx context.Context, shard int) ([]string, error)
}

func (c *liveCopy) groups(shard int) ([]string, error) {
	if quick, ok := c.store.(grouped); ok {
		return quick.Groups(c.ctx, shard)
	}
	groups := map[string]bool{}
	err := c.store.Scan(c.ctx, shard, func(key store.Key, _ []byte) error {
		groups[key.Group] = true
		return nil
	})
	return slices.Sorted(maps.Keys(groups)), err
}

func (c *liveCopy) copyGroup(shard int, group string) error {
	incarnation, place, kind, _ := catalog.Split(group)
	for _, whole := range wholes {
		if place == whole.Place && kind == whole.PartKind {
			return nil // they come with their wholes
		} else if place == whole.Place && kind == whole.Kind {
			return wholeCopy{c, whole, shard, group, catalog.Group(incarnation, place, whole.PartKind)}.run()
		}
	}
	return c.store.List(c.ctx, shard, store.Range{Group: group}, func(name, value []byte) error {
		return c.add(store.Key{Group: group, Name: string(name)}, value)
	})
}

// wholeCopy copies each key of a group with its parts, as they were at one moment.
type wholeCopy struct {
	*liveCopy
	catalog.Whole
	shard            int
	group, partGroup string
}

// readKeys is about how many keys are read at a time.
const readKeys = 256

// keysOf returns a key, and then its parts.
func (c wholeCopy) keysOf(key store.Key, value []byte) []store.Key {
	keys := []store.Key{key}
	for _, name := range c.Parts(key, value) {
		keys = append(keys, store.Key{Group: c.partGroup, Name: name})
	}
	return keys
}

func (c wholeCopy) run() error {
	for r := (store.Range{Group: c.group, Limit: readKeys}); ; {
		var waiting [][]store.Key
		err := c.store.List(c.ctx, c.shard, r, func(name, value []byte) error {
			waiting = append(waiting, c.keysOf(store.Key{Group: c.group, Name: string(name)}, bytes.Clone(value)))
			r.From = string(name) + "\x00"
			return nil
		})
		if err != nil || len(waiting) == 0 {
			return err
		}
		for len(waiting) > 0 {
			n := 0
			for keys := 0; n < len(waiting) && keys < readKeys; n++ {
				keys += len(waiting[n])
			}
			some := waiting[:n]
			if err := store.Retry(c.ctx, func() error { return c.copySome(&some) }); err != nil {
				return err
			}
			waiting = waiting[n:]
		}
	}
}

// copySome leaves in wholes those whose parts have changed since they were named, and then fails as a guard does.
func (c wholeCopy) copySome(wholes *[][]store.Key) error {
	values, err := store.ReadAll(c.ctx, c.store, c.shard, slices.Concat(*wholes...)...)
	if err != nil {
		return err
	}
	var changed [][]store.Key
	for _, keys := range *wholes {
		own := values[:len(keys)]
		if values = values[len(keys):]; own[0] == nil {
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
	if *wholes = changed; err == nil && len(changed) > 0 {
		return store.GuardError{}
	}
	return err
}
