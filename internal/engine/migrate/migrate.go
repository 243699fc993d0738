// Package migrate brings a store of an older format to the current one. Whoever opens a store calls [Run] before
// making an engine of it, and package backup uses the [Translator] to restore an older backup.
//
// A migration first records the new format, as unfinished. From then on older releases refuse the store, also
// those that have it open. It then moves each key that changes: it writes the new key, and deletes the old one.
// Nothing else writes meanwhile, so that can be repeated after a crash, or done by several processes at once.
// Last it records the format as finished, which shuts out any of those processes that is still moving keys.
package migrate

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// Run migrates a store, or finishes a migration that was stopped. It logs what it does. A store of the current format costs nothing.
func Run(ctx context.Context, s store.Versioned, log *slog.Logger) error {
	current := store.Format{Version: store.FormatVersion}
	if s.Format() == current {
		return nil
	}
	m := &migration{ctx: ctx, store: s, log: log, began: time.Now(), reported: time.Now()}
	unfinished := store.Format{Version: store.FormatVersion, From: 1}
	if s.Format() != unfinished {
		if err := m.checkNotRestoring(); err != nil {
			return err
		}
		if err := s.SetFormat(ctx, unfinished); err != nil {
			return fmt.Errorf("migrate the store to format %d: %w", current.Version, err)
		}
	}
	if s.Format() == current { // another process was quicker
		return nil
	}
	log.Warn("migrating the store, which older releases now refuse; if this is stopped, the next start goes on with it",
		"from_format", unfinished.From, "to_format", current.Version)
	err := m.moveAll()
	if err == nil {
		err = s.SetFormat(ctx, current)
	} else if s.SetFormat(ctx, s.Format()) == nil && s.Format() == current {
		err = nil // another process has finished first, and so shut this one out
	}
	if err != nil {
		return fmt.Errorf("migrate the store to format %d: %w; nothing is lost, and the next start goes on with it", current.Version, err)
	}
	log.Warn("the store is migrated", "format", current.Version, "keys", m.moved, "took", time.Since(m.began).Round(time.Millisecond).String())
	return nil
}

type migration struct {
	Translator
	ctx   context.Context
	store store.Store
	log   *slog.Logger

	moved           int
	began, reported time.Time
}

// checkNotRestoring refuses a store that has only part of a backup, since the names of its streams may be missing.
// If the store cannot be read, another process may be migrating it, which setting the format finds out.
func (m *migration) checkNotRestoring() error {
	value, _ := store.ReadOne(m.ctx, m.store, 0, store.Key{Group: "restoring"})
	if value != nil {
		return errors.New("an older release has not finished a restore into this store; finish it with that release, or restore into an empty store")
	}
	return nil
}

func (m *migration) moveAll() error {
	isState := func(group string) bool { return group == streamsGroup || group == deletedGroup }
	err := m.eachPage(isState, func(_ int, page []store.Entry) error {
		for _, e := range page {
			m.Note(e.Key, e.Value)
		}
		return nil
	})
	// The states move last, since a later try needs them for as long as any data is left.
	for _, wanted := range []func(string) bool{isStreamData, isState} {
		if err == nil {
			err = m.eachPage(wanted, m.move)
		}
	}
	// An empty write waits until those before it are stored for good.
	for shard := 0; shard < m.store.Info().Shards && err == nil; shard++ {
		err = m.store.Write(m.ctx, shard, &store.Write{})
	}
	return err
}

func (m *migration) eachPage(wanted func(group string) bool, visit func(shard int, page []store.Entry) error) error {
	const pageKeys = 500 // at most 64 MB, if all are full chunks of exact sets
	for shard := range m.store.Info().Shards {
		groups, err := m.store.Groups(m.ctx, shard)
		groups = slices.DeleteFunc(groups, func(group string) bool { return !wanted(group) })
		for i := 0; i < len(groups) && err == nil; i++ {
			r := store.Range{Group: groups[i], Limit: pageKeys}
			err = store.EachPage(m.ctx, m.store, shard, r, func(page []store.Entry) error { return visit(shard, page) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// move writes the new keys of one page of a group, and then deletes the old ones. It needs no lasting room, so a nearly full store takes it.
func (m *migration) move(shard int, page []store.Entry) error {
	batches := make([]store.Batch, m.store.Info().Shards)
	for i := range batches {
		batches[i] = store.Batch{Store: m.store, Shard: i, Write: store.Write{Frees: true}}
	}
	old := store.Batch{Store: m.store, Shard: shard, Write: store.Write{Frees: true}}
	for _, e := range page {
		old.Write.Add(store.Delete, e.Key, nil)
		e, keep := m.Translate(e)
		if !keep {
			continue
		}
		to, _ := catalog.ShardOf(m.store.Info(), e.Key) // a damaged key goes to any shard, as it was never read
		_, family, _ := catalog.Split(e.Key.Group)
		batches[to].Write.Packs = family.Place() != catalog.ByName // the sets of ids
		if err := batches[to].Add(m.ctx, store.Put, e.Key, e.Value); err != nil {
			return err
		}
	}
	for _, batch := range append(batches, old) {
		if err := batch.Flush(m.ctx); err != nil {
			return err
		}
	}
	m.moved += len(page)
	if time.Since(m.reported) > 5*time.Second {
		m.log.Warn("still migrating the store", "keys", m.moved)
		m.reported = time.Now()
	}
	return nil
}
