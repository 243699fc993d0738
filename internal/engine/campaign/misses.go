package campaign

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/input/idmatch"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
	"github.com/uniques-dev/uniques/internal/memory/spill"
	"github.com/uniques-dev/uniques/internal/store"
)

// Ids match by their ordinals, so a blocklist or a past send in another spelling stops nobody. Finding
// those takes the text of every id, which is far slower than counting. So it is done in full when
// a campaign is put, and for a reach only while the audience and the lists have few ids.
const (
	maxReachCheckIDs = 100_000
	missCheckBytes   = 256 << 20 // past it, the check spills to the temporary folder
)

var errTooManyToCheck = errors.New("there are too many ids to compare their spellings")

// CheckAudience returns the warnings for a campaign that is about to be put. If it is strict, a miss is a refusal.
// Settings that name no channel or no audience get no warnings, since [Service.Put] says what is wrong with them.
func (v *Service) CheckAudience(ctx context.Context, settings api.CampaignSettings) ([]string, error) {
	c := missCheck{Service: v, left: math.MaxInt64}
	err := c.run(ctx, settings)
	switch {
	case errors.Is(err, api.ErrNotFound), errors.Is(err, api.ErrInvalid):
		return nil, nil
	case err != nil:
		return nil, err
	case settings.Strict && len(c.misses) > 0:
		return nil, api.Invalid("%s", strings.Join(c.misses, "; and "))
	}
	return append(c.misses, c.unmatched...), nil
}

// CheckSmallAudience returns the warnings for a campaign whose audience has this size, or none if that would be slow.
func (v *Service) CheckSmallAudience(ctx context.Context, name string, size int64) ([]string, error) {
	if size > maxReachCheckIDs {
		return nil, nil
	}
	r, err := v.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	c := missCheck{Service: v, left: maxReachCheckIDs}
	if err := c.run(ctx, r.CampaignSettings); err != nil && !errors.Is(err, errTooManyToCheck) {
		return nil, err
	}
	return append(c.misses, c.unmatched...), nil
}

// missCheck compares an audience with its channel's blocklists and past sends.
type missCheck struct {
	*Service
	left              int64 // how many more ids it may read
	misses, unmatched []string
}

// stopList is a blocklist, or the past sends.
type stopList struct {
	name   string
	set    idset.Set
	ids    *idmatch.List
	prober *idmatch.Prober
}

func (c *missCheck) run(ctx context.Context, settings api.CampaignSettings) error {
	ch, err := c.channels.Get(ctx, settings.Channel)
	if err != nil {
		return err
	}
	lists, err := c.stopLists(ctx, ch)
	if err != nil || len(lists) == 0 {
		return err
	}
	audience, err := c.streams.Bind(ctx, settings.Audience, c.lists.Bind)
	if err != nil {
		return err
	}
	phones, err := c.holdsPhones(ctx, audience, lists)
	if err != nil {
		return err
	}
	temp := spill.New("")
	defer temp.Close()
	for _, l := range lists {
		l.ids = idmatch.NewList(idmatch.Config{Bytes: missCheckBytes / int64(len(lists)), Temp: temp, Phones: phones})
		defer l.ids.Close()
		if err := c.eachBatch(ctx, l.set, l.ids.NewAdder().Add); err != nil {
			return err
		}
		l.prober = l.ids.NewProber()
	}
	lists = slices.DeleteFunc(lists, func(l *stopList) bool { return l.ids.IsEmpty() })
	if len(lists) == 0 {
		return nil
	}
	doubts := slices.Repeat([]idmatch.Doubt{idmatch.MayMiss | idmatch.MayMatch}, checkBatchIDs)
	err = c.eachBatch(ctx, audience, func(ids [][]byte) error {
		for _, l := range lists {
			if err := l.prober.Probe(ids, doubts[:len(ids)]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.report(ctx, lists)
}

func (c *missCheck) report(ctx context.Context, lists []*stopList) error {
	for _, l := range lists {
		report, err := l.ids.Report(ctx)
		if err != nil {
			return err
		}
		for _, miss := range report.Misses {
			c.misses = append(c.misses, l.name+": "+miss.Sentence(func(rules string) string {
				return "to match such ids, make the lists and the channel again with normalize " + rules
			}))
		}
		if !report.Matched {
			c.unmatched = append(c.unmatched, l.name+" matched nothing: none of its ids is in the audience")
		}
	}
	return nil
}

func (c *missCheck) stopLists(ctx context.Context, ch *channel) (lists []*stopList, err error) {
	for _, name := range ch.State.Blocklists {
		l, err := c.lists.Table.Get(ctx, name)
		if err != nil {
			return nil, err
		}
		lists = append(lists, &stopList{name: fmt.Sprintf("the blocklist %q", name), set: c.lists.Set(l)})
	}
	rules, err := c.rulesOf(ch)
	if err != nil {
		return nil, err
	}
	uploaded, err := c.sendsOf(ch, rules.calendar).uploadedSince(ctx, rules.dayOf(rules.at(c.Now().UnixMilli()).from()))
	if len(uploaded.keys) > 0 {
		lists = append(lists, &stopList{name: "the list of past sends", set: uploaded})
	}
	return lists, err
}

// holdsPhones goes by the first ids of each set.
func (c *missCheck) holdsPhones(ctx context.Context, audience idset.Set, lists []*stopList) (bool, error) {
	sets := []idset.Set{audience}
	for _, l := range lists {
		sets = append(sets, l.set)
	}
	for _, set := range sets {
		ordinals, err := idset.Page(ctx, set, 0, idmatch.PhoneSampleIDs)
		if err != nil {
			return false, err
		}
		ids, err := c.dictionary.IDs(ctx, ordinals)
		if err != nil || idmatch.LookLikePhones(nil, ids) {
			return true, err
		}
	}
	return false, nil
}

const checkBatchIDs = 16 << 10

// eachBatch visits the ids of a set, some at a time.
func (c *missCheck) eachBatch(ctx context.Context, set idset.Set, visit func(ids [][]byte) error) error {
	var ids [][]byte
	var text []byte
	for from := uint64(0); ; {
		ordinals, err := idset.Page(ctx, set, from, checkBatchIDs)
		if err != nil || len(ordinals) == 0 {
			return err
		}
		c.left -= int64(len(ordinals))
		if c.left < 0 {
			return errTooManyToCheck
		}
		page, end := inflight.Part(ctx)
		names, err := c.dictionary.IDs(page, ordinals)
		end()
		if err != nil {
			return err
		}
		ids, text = ids[:0], text[:0]
		for _, name := range names {
			text = append(text, name...)
			ids = append(ids, text[len(text)-len(name):])
		}
		if err := visit(ids); err != nil || len(ordinals) < checkBatchIDs {
			return err
		}
		from = ordinals[len(ordinals)-1] + 1
	}
}

// uploadedSends is the set of the ids in some uploads of past sends.
type uploadedSends struct {
	sends
	chunks []uint64               // in order
	keys   map[uint64][]store.Key // by chunk
}

func (s sends) uploadedSince(ctx context.Context, day int64) (uploadedSends, error) {
	u := uploadedSends{sends: s, keys: map[uint64][]store.Key{}}
	err := store.Walk(ctx, s.Store, s.Shard, store.Range{Group: s.group, NamesOnly: true}, func(name, _ []byte) error {
		key := store.Key{Group: s.group, Name: string(name)}
		chunk, sent, source, err := splitKey(key)
		if sent >= day && (source == byUpload || source == byTimedUpload) {
			u.keys[chunk] = append(u.keys[chunk], key)
		}
		return err
	})
	u.chunks = slices.Sorted(maps.Keys(u.keys))
	return u, err
}

// Find implements [idset.Set].
func (u uploadedSends) Find(_ context.Context, from uint64, limit int) ([]uint64, error) {
	start, _ := slices.BinarySearch(u.chunks, from)
	chunks := u.chunks[start:]
	if limit > 0 && len(chunks) > limit {
		chunks = chunks[:limit]
	}
	return chunks, nil
}

// Load implements [idset.Set].
func (u uploadedSends) Load(ctx context.Context, chunk uint64, into *idset.Chunk) error {
	keys := u.keys[chunk]
	return u.Store.Read(ctx, u.Shard, keys, func(i int, value []byte) error {
		if strings.HasSuffix(keys[i].Name, byUpload) {
			return into.AddStored(keys[i], value)
		}
		numbers, err := readNumbers(keys[i], value)
		for _, number := range numbers {
			into.Add(idset.Offset(number >> secondBits))
		}
		return err
	})
}
