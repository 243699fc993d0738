package keyspace

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	"github.com/uniques-dev/uniques/internal/store"
)

// minReclaimBytes keeps the store from being rewritten for a few keys.
const minReclaimBytes = 1 << 20

func (k *Keyspace) sweepUntil(ctx context.Context) {
	// Deleted entries slow a listing until the store is rewritten. So most rounds look only at the last moments.
	const roundsInFull, lateMillis = 60, 10_000
	second := time.NewTicker(time.Second)
	defer second.Stop()
	var from int64
	for round := 1; ; round++ {
		select {
		case <-ctx.Done():
			return
		case <-second.C:
		}
		began := k.now().UnixMilli()
		err := k.expire(ctx, from)
		if round%5 == 0 {
			err = errors.Join(err, k.freeSpace(ctx))
		}
		from = max(0, began-lateMillis)
		if round%roundsInFull == 0 {
			from = 0
		}
		if err != nil && ctx.Err() == nil {
			k.options.Report(err)
		}
	}
}

// Sweep deletes the keys that have expired, and gives the space of deleted keys back. An open keyspace does so by itself.
func (k *Keyspace) Sweep(ctx context.Context) error {
	return errors.Join(k.expire(ctx, 0), k.freeSpace(ctx))
}

// expire visits the keys whose entries among the expiries are from a time up to now.
func (k *Keyspace) expire(ctx context.Context, from int64) (failures error) {
	s := k.NewSession()
	for number := range Databases {
		s.Select(number)
		s.lock()
		db := k.databases[number]
		due := store.Range{Group: db.expiryGroup, From: bigEndian(uint64(from)), To: bigEndian(uint64(s.now)), Limit: 1000, NamesOnly: true}
		hasAny := db.expiring > 0
		s.Release()
		if !hasAny {
			continue
		}
		err := store.EachPage(ctx, k.store, 0, due, func(entries []store.Entry) error {
			for _, entry := range entries {
				err := s.Do(Frees, func() error { return s.visitExpiry(entry.Key) })
				if failures == nil {
					failures = err // one damaged key must not keep the others
				}
			}
			return s.waitUnless(ctx)
		})
		failures = errors.Join(failures, err)
	}
	return failures
}

func (s *Session) visitExpiry(entry store.Key) error {
	if len(entry.Name) < 8 {
		return store.Damaged(entry, store.ErrPayload)
	}
	name := []byte(entry.Name)
	h := s.lookUp(name[8:]) // which deletes it if it is due
	if h.kind != absent && h.indexedAt == int64(binary.BigEndian.Uint64(name)) {
		h.reindex = true
		s.save(h)
	}
	return nil
}

// waitUnless is Flush for the sweep, which must end with ctx, as the writes do.
func (s *Session) waitUnless(ctx context.Context) error {
	s.Release()
	s.k.hurry()
	for _, g := range s.awaited {
		select {
		case <-g.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	s.awaited = nil
	return nil
}

// freeSpace deletes the garbage. It also has the store rewrite a database of which a quarter has been deleted.
func (k *Keyspace) freeSpace(ctx context.Context) error {
	var ranges []store.Range
	s := k.NewSession()
	s.lock()
	s.restOnAll()
	for _, db := range k.databases {
		if db.freedBytes > max(minReclaimBytes, db.bytes/3) {
			db.freedBytes = 0
			ranges = append(ranges, store.Range{Group: db.expiryGroup}, store.Range{Group: db.headGroup}, store.Range{Group: db.pageGroup})
		}
	}
	if err := s.waitUnless(ctx); err != nil {
		return err
	}
	err := k.deleteListed(ctx, garbageGroup)
	if reclaimer, ok := k.store.(store.Reclaimer); ok {
		for _, r := range ranges {
			err = errors.Join(err, reclaimer.Reclaim(ctx, r))
		}
	}
	return err
}

// deleteListed deletes the ranges that garbageGroup or draftGroup lists, and then their entries.
func (k *Keyspace) deleteListed(ctx context.Context, list string) error {
	return store.EachPage(ctx, k.store, 0, store.Range{Group: list, Limit: 100, NamesOnly: true}, func(entries []store.Entry) error {
		var ranges []store.Range
		w := store.Write{Lazy: true, Frees: true}
		for _, entry := range entries {
			name := store.Fields{Rest: []byte(entry.Key.Name)}
			group := string(name.Text())
			if name.Failed {
				return name.Err(entry.Key)
			}
			ranges = append(ranges, store.Prefixed(group, string(name.Rest)))
			w.Add(store.Delete, entry.Key, nil)
		}
		if err := k.store.DeleteRanges(ctx, 0, ranges); err != nil {
			return err
		}
		return k.store.Write(ctx, 0, &w)
	})
}
