package idset

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/uniques-dev/uniques/internal/store"
)

func pageKey(ordinal uint64) store.Key {
	return store.Key{Group: idGroup, Name: string(binary.BigEndian.AppendUint64(nil, ordinal))}
}

func pageShard(info store.Info, ordinal uint64) int {
	return int(ordinal / blockOrdinals % uint64(info.Shards))
}

// writePages needs no guard, since no other process has these ordinals.
func (d *Dictionary) writePages(ctx context.Context, names []string, found map[string]uint64, lazy bool) error {
	d.adding.Lock()
	defer d.adding.Unlock()
	writes := map[int]*store.Write{}
	for len(names) > 0 {
		if d.next == d.end {
			if err := store.Retry(ctx, func() error { return d.reserve(ctx) }); err != nil {
				return err
			}
		}
		// A page never crosses a multiple of its size, so a reader knows where to start looking.
		n, start := min(len(names), int(pageIDs-d.next%pageIDs)), d.next
		var payload []byte
		for _, name := range names[:n] {
			payload = store.AppendText(payload, name)
			found[name] = d.next
			d.next++
		}
		shard := pageShard(d.store.Info(), start)
		if writes[shard] == nil {
			writes[shard] = &store.Write{Lazy: lazy}
		}
		writes[shard].Add(store.Put, pageKey(start), store.AppendFrame(nil, store.TagIDs, payload))
		names = names[n:]
	}
	for shard, w := range writes {
		if err := d.store.Write(ctx, shard, w); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dictionary) reserve(ctx context.Context) error {
	value, err := store.ReadOne(ctx, d.store, 0, counterKey)
	if err != nil {
		return err
	}
	payload, err := store.Payload(counterKey, value, store.TagCounter)
	if err != nil {
		return err
	}
	given, _ := binary.Uvarint(payload) // 0 in a new store
	w := store.Write{Lazy: d.store.Info().Shards == 1}
	w.Expect(counterKey, value)
	w.Add(store.Put, counterKey, store.AppendFrame(nil, store.TagCounter, binary.AppendUvarint(nil, given+blockOrdinals)))
	if err := d.store.Write(ctx, 0, &w); err != nil {
		return err
	}
	d.next, d.end = firstDictionary+given, firstDictionary+given+blockOrdinals
	return nil
}

// IDs returns the id of each ordinal. They must be in order. It leaves out any that was erased while it was being written.
func (d *Dictionary) IDs(ctx context.Context, ordinals []uint64) ([]string, error) {
	ids := make([]string, 0, len(ordinals))
	for len(ids) < len(ordinals) {
		rest := ordinals[len(ids):]
		if rest[0] < firstDictionary {
			ids = append(ids, naturalID(rest[0]))
			continue
		}
		// One listing serves all that lie in neighbouring pages of a block.
		n := 1
		for n < len(rest) && rest[n]-rest[n-1] < 2*pageIDs && rest[n]/blockOrdinals == rest[0]/blockOrdinals {
			n++
		}
		var err error
		if ids, err = d.appendIDs(ctx, ids, rest[:n]); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" }), nil
}

func (d *Dictionary) appendIDs(ctx context.Context, ids []string, ordinals []uint64) ([]string, error) {
	r := store.Range{Group: idGroup, From: pageKey(ordinals[0] &^ (pageIDs - 1)).Name, To: pageKey(ordinals[len(ordinals)-1] + 1).Name}
	err := store.Walk(ctx, d.store, pageShard(d.store.Info(), ordinals[0]), r, func(name, value []byte) error {
		key := store.Key{Group: idGroup, Name: string(name)}
		payload, err := store.Payload(key, value, store.TagIDs)
		if err != nil || len(name) != 8 {
			return errors.Join(err, store.Damaged(key, store.ErrPayload))
		}
		f := store.Fields{Rest: payload}
		for ordinal := binary.BigEndian.Uint64(name); len(f.Rest) > 0 && len(ordinals) > 0; ordinal++ {
			packed := f.Text()
			if ordinal != ordinals[0] {
				continue
			}
			id, ok := unpackID(packed)
			if !ok {
				return store.Damaged(key, store.ErrPayload)
			}
			ids, ordinals = append(ids, id), ordinals[1:]
		}
		return f.Err(key)
	})
	if err == nil && len(ordinals) > 0 {
		err = store.Damaged(pageKey(ordinals[0]), errors.New("the id with this ordinal is missing"))
	}
	return ids, err
}
