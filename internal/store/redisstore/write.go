package redisstore

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/uniques-dev/uniques/internal/store"
)

// Write implements [store.Store].
func (s *Store) Write(ctx context.Context, number int, w *store.Write) error {
	shard, onlyAppends, folds := &s.shards[number], len(w.Guards) == 0, false
	for i := range w.Changes {
		onlyAppends = onlyAppends && w.Changes[i].Action == store.Append
		folds = folds || w.Changes[i].Action == store.ReplaceStart
	}
	switch {
	case onlyAppends:
		err := s.appendToBins(ctx, shard, w, true)
		if store.IsGuardError(err) {
			return s.appendToBins(ctx, shard, w, false)
		}
		return err
	case folds, w.Packs: // folds are large, so they are not sent on the chance that there are no bins
		return s.writeWithBins(ctx, shard, w)
	}
	// Most values never have a bin, so first take it that these have none.
	p, entries := newPlan(w), entriesOf(w)
	bins := binsOf(entries)
	for _, bin := range bins {
		p.guard(binKind+bin, store.Guard{Test: store.HasSize})
	}
	for i, guard := range w.Guards {
		p.guard(ownKind+entries[i], guard)
	}
	for i, change := range w.Changes {
		p.change(ownKind+entries[len(w.Guards)+i], change)
	}
	err := s.apply(ctx, shard, p)
	if failed, ok := errors.AsType[store.GuardError](err); ok && failed.Index < len(bins) {
		return s.writeWithBins(ctx, shard, w)
	} else if ok {
		return store.GuardError{Index: failed.Index - len(bins)}
	}
	return err
}

// entriesOf has one for each guard, and then one for each change.
func entriesOf(w *store.Write) []string {
	entries := make([]string, 0, len(w.Guards)+len(w.Changes))
	for i := range w.Guards {
		entries = append(entries, entryOf(w.Guards[i].Key))
	}
	for i := range w.Changes {
		entries = append(entries, entryOf(w.Changes[i].Key))
	}
	return entries
}

// binsOf has each bin once, in order.
func binsOf(entries []string) (bins []string) {
	for _, entry := range entries {
		if bin := binOf(entry); bin != "" && (len(bins) == 0 || bin != bins[len(bins)-1]) {
			bins = append(bins, bin)
		}
	}
	slices.Sort(bins)
	return slices.Compact(bins)
}

// appendToBins adds one frame to each bin. With mayBypass, a large append that would be alone in its bin goes
// straight to its own key. That keeps the order of appends only while the bin is empty, so it is guarded on that.
func (s *Store) appendToBins(ctx context.Context, shard *shard, w *store.Write, mayBypass bool) error {
	p, entries, byBin := newPlan(w), entriesOf(w), map[string][]int{}
	for i, entry := range entries {
		if bin := binOf(entry); bin == "" {
			p.change(ownKind+entry, w.Changes[i])
		} else {
			byBin[bin] = append(byBin[bin], i)
		}
	}
	var grown []string
	var payload []byte
	for bin, members := range byBin {
		if first := members[0]; mayBypass && len(members) == 1 && len(w.Changes[first].Value) >= ownBytes {
			p.guard(binKind+bin, store.Guard{Test: store.HasSize})
			p.change(ownKind+entries[first], w.Changes[first])
			continue
		}
		payload = appendNonce(payload[:0])
		for _, i := range members {
			payload = appendRecord(payload, entries[i][len(bin):], w.Changes[i].Value)
		}
		p.change(binKind+bin, store.Change{Action: store.Append, Value: store.AppendFrame(nil, tagRecords, payload)})
		// Looking at a bin's size at random, in proportion to the bytes added, needs no bookkeeping and works for any number of processes.
		if rand.N(spillBytes/2) < len(payload) {
			grown = append(grown, bin)
		}
	}
	err := s.apply(ctx, shard, p)
	for i := 0; i < len(grown) && err == nil; i++ {
		_ = s.spill(ctx, shard, grown[i]) // the write stands, and a later one will try again
	}
	return err
}

// spill moves a bin's records to their own keys, if it is large.
func (s *Store) spill(ctx context.Context, shard *shard, bin string) error {
	stored, err := s.readBin(ctx, shard, bin)
	if err != nil || len(stored) < spillBytes/2 {
		return err
	}
	held, err := decodeRecords(bin, stored)
	if err != nil {
		return err
	}
	p := &plan{script: writeScript}
	p.guardBin(bin, stored)
	p.change(binKind+bin, store.Change{Action: store.ReplaceStart, Size: len(stored)})
	for rest, value := range held {
		p.change(ownKind+bin+rest, store.Change{Action: store.Append, Value: *value})
	}
	return s.apply(ctx, shard, p)
}
