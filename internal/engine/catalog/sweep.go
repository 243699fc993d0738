package catalog

import (
	"context"
	"errors"
	"time"

	"github.com/uniques-dev/uniques/internal/store"
)

// A grave is groups that are to be deleted, as JSON in a TagSettings frame under a random name.
var graveGroup = Group(settingsOwner, Shared, 'g')

type grave struct {
	Groups [][]byte `json:"groups"`
	From   int64    `json:"from"`
	Begun  bool     `json:"begun,omitempty"`
}

const (
	// readersGrace is longer than a read may take, so that none sees a part of a set.
	readersGrace = 6 * time.Minute
	// A grave is swept for this long, since another server's last writes may arrive after a deletion.
	graveSeconds = 3600
)

func (c *Catalog) newGrave(delay time.Duration, groups []string) (store.Key, []byte) {
	g := grave{From: c.Now().Add(delay).Unix()}
	for _, group := range groups {
		g.Groups = append(g.Groups, []byte(group))
	}
	return store.Key{Group: graveGroup, Name: NewIncarnation()}, Encode(store.TagSettings, g)
}

// Discard makes a write to the Shared shard hand groups to the sweeper.
func (c *Catalog) Discard(w *store.Write, groups ...string) {
	key, value := c.newGrave(readersGrace, groups)
	w.Add(store.Put, key, value)
}

// MaxStaging is how long a [Stage] is left alone.
const MaxStaging = 2 * time.Hour

// Stage is a Shared group that is being filled. Unless it is kept it is deleted, even if this process dies.
type Stage struct {
	Group string

	catalog *Catalog
	key     store.Key
	grave   []byte
}

// NewStage returns an empty stage. It must be closed.
func (c *Catalog) NewStage(ctx context.Context, kind byte) (*Stage, error) {
	s := &Stage{Group: Group(NewIncarnation(), Shared, kind), catalog: c}
	s.key, s.grave = c.newGrave(MaxStaging, []string{s.Group})
	w := store.Write{Lazy: true}
	w.Add(store.Put, s.key, s.grave)
	return s, c.Store.Write(ctx, c.Shard, &w)
}

// Keep makes a write save the stage from the sweeper, or fail if it is too late.
func (s *Stage) Keep(w *store.Write) {
	w.Expect(s.key, s.grave)
	w.Add(store.Delete, s.key, nil)
}

// Close has the next sweep delete the stage, unless it was kept.
func (s *Stage) Close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_, due := s.catalog.newGrave(0, []string{s.Group})
	w := store.Write{Lazy: true, Frees: true}
	w.Expect(s.key, s.grave)
	w.Add(store.Put, s.key, due)
	_ = s.catalog.Store.Write(ctx, s.catalog.Shard, &w) // if this fails, it goes after MaxStaging
}

// Sweep deletes old receipts and what has been discarded. Sweeps may overlap.
func (c *Catalog) Sweep(ctx context.Context) error {
	now := c.Now().Unix()
	var due []store.Key
	err := store.Walk(ctx, c.Store, c.Shard, store.Range{Group: graveGroup}, func(name, value []byte) error {
		key := store.Key{Group: graveGroup, Name: string(name)}
		g, err := Decode[grave](key, value, store.TagSettings)
		if err == nil && g.From <= now {
			due = append(due, key)
		}
		return err
	})
	for _, key := range due {
		failed := c.sweepGrave(ctx, key, now)
		if _, lost := errors.AsType[store.GuardError](failed); !lost {
			err = errors.Join(err, failed)
		}
	}
	return errors.Join(err,
		store.Purge(ctx, c.Store, OldReceipts(receiptGroup, now)),
		store.Purge(ctx, c.Store, store.Range{Group: sentGroup, To: Numbered(now/60 - sentMinutes)}))
}

// sweepGrave changes the grave first, so that a stage can no longer be kept.
func (c *Catalog) sweepGrave(ctx context.Context, key store.Key, now int64) error {
	w := store.Write{Frees: true}
	g, err := Load[grave](ctx, c, key, store.TagSettings, &w)
	if err == nil && !g.Begun && g.Groups != nil {
		g.Begun = true
		w.Add(store.Put, key, Encode(store.TagSettings, g))
		err = c.Store.Write(ctx, c.Shard, &w)
	}
	for i := 0; i < len(g.Groups) && err == nil; i++ {
		err = store.Purge(ctx, c.Store, store.Range{Group: string(g.Groups[i])})
	}
	if err != nil || now < g.From+graveSeconds {
		return err
	}
	return c.Store.Write(ctx, c.Shard, &store.Write{Frees: true, Lazy: true, Changes: []store.Change{{Key: key, Action: store.Delete}}})
}

// sweptKind is a resource's group for the day that it has been swept up to.
const sweptKind = 'w'

// SweepUpTo runs a sweep that is too long to run every minute, unless one has finished for this day or a later one.
func (c *Catalog) SweepUpTo(ctx context.Context, incarnation string, day int64, sweep func() error) error {
	key := store.Key{Group: Group(incarnation, Shared, sweptKind)}
	swept, err := Load[int64](ctx, c, key, store.TagSettings, nil)
	if err != nil || swept >= day {
		return err
	}
	if err := sweep(); err != nil {
		return err
	}
	w := store.Write{Lazy: true, Frees: true}
	w.Add(store.Put, key, Encode(store.TagSettings, day))
	return c.Store.Write(ctx, c.Shard, &w)
}
