package redisstore

import (
	"context"
	"slices"

	"github.com/uniques-dev/uniques/internal/store"
)

// writeWithBins is for values that may have records in bins, where write.lua cannot see them. It reads
// the values, tests the guards itself, and writes the outcome on condition that what it read still stands.
func (s *Store) writeWithBins(ctx context.Context, shard *shard, w *store.Write) error {
	entries := entriesOf(w)
	var verdict error
	err := store.Retry(ctx, func() error {
		seen, err := s.fetch(ctx, shard, entries)
		if err != nil {
			return err
		}
		for i := range w.Guards {
			if !w.Guards[i].Holds(seen.appendValue(nil, entries[i])) {
				verdict = store.GuardError{Index: i}
				return nil
			}
		}
		p, err := seen.rewrite(w, entries)
		if err != nil {
			return err
		}
		return s.apply(ctx, shard, p)
	})
	if err != nil {
		return err
	}
	return verdict
}

// rewrite plans a write whose guards hold in the snapshot.
func (seen *fetched) rewrite(w *store.Write, entries []string) (*plan, error) {
	p := newPlan(w)
	// fixed has the bins that must not grow before the write. Only a fold allows that, since it keeps what is appended.
	fixed := map[string]bool{}
	// outcomes has the new value of each entry that has records in a bin, or may get some.
	outcomes := map[string][]byte{}
	for i, guard := range w.Guards {
		entry, bin := entries[i], binOf(entries[i])
		fixed[bin] = fixed[bin] || guard.Test != store.StartsWith
		if len(*seen.binned[entry]) == 0 {
			p.guard(ownKind+entry, guard)
		} else {
			outcomes[entry] = seen.appendValue(nil, entry)
		}
	}
	packed := map[string]int{} // bytes, by bin
	for i, change := range w.Changes {
		entry := entries[len(w.Guards)+i]
		bin := binOf(entry)
		fixed[bin] = fixed[bin] || change.Action != store.ReplaceStart
		packs := w.Packs && bin != "" && len(change.Value) < ownBytes && len(seen.bins[bin])+packed[bin] < spillBytes/2
		if packs {
			packed[bin] += len(entry) - len(bin) + len(change.Value)
		}
		if len(*seen.binned[entry]) == 0 && !packs {
			p.change(ownKind+entry, change)
		} else {
			outcomes[entry] = change.Apply(seen.appendValue(nil, entry))
		}
	}
	rewritten := map[string]records{}
	for entry, value := range outcomes {
		bin, own := binOf(entry), seen.own[entry]
		if rewritten[bin] == nil {
			var err error
			if rewritten[bin], err = decodeRecords(bin, seen.bins[bin]); err != nil {
				return nil, err
			}
		}
		p.guard(ownKind+entry, store.Guard{Value: []byte(own)})
		delete(rewritten[bin], entry[len(bin):])
		switch {
		case len(value) == 0:
			p.change(ownKind+entry, store.Change{Action: store.Delete})
		case own == "" && len(value) < ownBytes:
			rewritten[bin][entry[len(bin):]] = new(slices.Clip(value))
		default:
			p.change(ownKind+entry, store.Change{Value: value})
		}
	}
	for bin, stored := range seen.bins {
		if fixed[bin] {
			p.guard(binKind+bin, store.Guard{Test: store.HasSize, Size: len(stored)})
		}
		if len(stored) > 0 && (fixed[bin] || rewritten[bin] != nil) {
			p.guardBin(bin, stored)
		}
		if rewritten[bin] != nil {
			p.change(binKind+bin, store.Change{Action: store.ReplaceStart, Value: rewritten[bin].encode(), Size: len(stored)})
		}
	}
	return p, nil
}
