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
		seen, err := s.snapshot(ctx, shard, entries)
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
func (seen *snapshot) rewrite(w *store.Write, entries []string) (*plan, error) {
	p := newPlan(w)
	// A fold does not mind what is appended meanwhile. All else needs its bin to stay just as it is.
	fixed := map[string]bool{}
	// outcomes has what each value with records is to be.
	outcomes := map[string][]byte{}
	for i, guard := range w.Guards {
		entry := entries[i]
		if fixed[binOf(entry)] = fixed[binOf(entry)] || guard.Test != store.StartsWith; len(*seen.binned[entry]) == 0 {
			p.guard(ownKind+entry, guard)
		} else {
			outcomes[entry] = seen.appendValue(nil, entry)
		}
	}
	for i, change := range w.Changes {
		entry := entries[len(w.Guards)+i]
		if fixed[binOf(entry)] = fixed[binOf(entry)] || change.Action != store.ReplaceStart; len(*seen.binned[entry]) == 0 {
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
		switch delete(rewritten[bin], entry[len(bin):]); {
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
