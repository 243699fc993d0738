package idset

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/uniques-dev/uniques/internal/memory/inflight"
	"github.com/uniques-dev/uniques/internal/store"
)

func pageKey(ordinal uint64) store.Key {
	return store.Key{Group: idGroup, Name: string(binary.BigEndian.AppendUint64(nil, ordinal))}
}

func pageShard(info store.Info, ordinal uint64) int {
	return int(ordinal / blockOrdinals % uint64(info.Shards))
}

// writePages gives each name a new ordinal. It needs no guard, since no other process has these.
func (d *Dictionary) writePages(ctx context.Context, names []string) (map[string]uint64, error) {
	d.adding.Lock()
	defer d.adding.Unlock()
	ordinals, writes := make(map[string]uint64, len(names)), map[int]*store.Write{}
	for len(names) > 0 {
		if d.next == d.end {
			if err := store.Retry(ctx, func() error { return d.reserve(ctx) }); err != nil {
				return nil, err
			}
		}
		// A page never crosses a multiple of its size, so a reader knows where to start looking.
		n, start := min(len(names), int(pageIDs-d.next%pageIDs)), d.next
		var payload []byte
		for _, name := range names[:n] {
			payload = store.AppendText(payload, name)
			ordinals[name] = d.next
			d.next++
		}
		shard := pageShard(d.Info, start)
		if writes[shard] == nil {
			writes[shard] = &store.Write{Lazy: d.isLazy()}
		}
		writes[shard].Add(store.Put, pageKey(start), store.AppendFrame(nil, store.TagIDs, payload))
		names = names[n:]
	}
	for shard, w := range writes {
		if err := d.Store.Write(ctx, shard, w); err != nil {
			return nil, err
		}
	}
	return ordinals, nil
}

func (d *Dictionary) reserve(ctx context.Context) error {
	value, err := store.ReadOne(ctx, d.Store, 0, counterKey)
	if err != nil {
		return err
	}
	payload, err := store.Payload(counterKey, value, store.TagCounter)
	if err != nil {
		return err
	}
	given, _ := binary.Uvarint(payload) // 0 in a new store
	w := store.Write{Lazy: d.isLazy()}
	w.Expect(counterKey, value)
	w.Add(store.Put, counterKey, store.AppendFrame(nil, store.TagCounter, binary.AppendUvarint(nil, given+blockOrdinals)))
	if err := d.Store.Write(ctx, 0, &w); err != nil {
		return err
	}
	d.next, d.end = firstDictionary+given, firstDictionary+given+blockOrdinals
	return nil
}

// IDs returns the id of each ordinal. They must be in order. It leaves out any that was erased while it was being written.
func (d *Dictionary) IDs(ctx context.Context, ordinals []uint64) ([]string, error) {
	const idBytes, copies = 80, 3 // its text is in a reply's JSON too
	if err := inflight.Charge(ctx, len(ordinals)*idBytes); err != nil {
		return nil, err
	}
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
		bytes := 0
		for _, id := range ids[len(ids)-n:] {
			bytes += copies * len(id)
		}
		if err := inflight.Charge(ctx, bytes); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" }), nil
}

func pagesOf(from, to uint64) store.Range {
	return store.Range{Group: idGroup, From: pageKey(from &^ (pageIDs - 1)).Name, To: pageKey(to).Name}
}

func (d *Dictionary) appendIDs(ctx context.Context, ids []string, ordinals []uint64) ([]string, error) {
	err := store.Walk(ctx, d.Store, pageShard(d.Info, ordinals[0]), pagesOf(ordinals[0], ordinals[len(ordinals)-1]+1), func(name, value []byte) error {
		return eachInPage(store.Key{Group: idGroup, Name: string(name)}, value, func(ordinal uint64, packed []byte) {
			if len(ordinals) == 0 || ordinal != ordinals[0] {
				return
			}
			if id, ok := unpackID(packed); ok {
				ids, ordinals = append(ids, id), ordinals[1:]
			}
		})
	})
	if err == nil && len(ordinals) > 0 {
		err = store.Damaged(pageKey(ordinals[0]), errors.New("the id with this ordinal is missing"))
	}
	return ids, err
}

// eachInPage visits a page's places. The packed id is empty where one has been removed.
func eachInPage(key store.Key, value []byte, visit func(ordinal uint64, packed []byte)) error {
	payload, err := store.Payload(key, value, store.TagIDs)
	if err != nil || len(key.Name) != 8 {
		return cmp.Or(err, store.Damaged(key, store.ErrPayload))
	}
	f := store.Fields{Rest: payload}
	for ordinal := binary.BigEndian.Uint64([]byte(key.Name)); len(f.Rest) > 0; ordinal++ {
		visit(ordinal, f.Text())
	}
	return f.Err(key)
}

// pageEdit returns the packed id that a place is to have, or nil for none.
type pageEdit func(ordinal uint64, packed []byte) []byte

// editPage returns nil for a page with no id left.
func editPage(key store.Key, value []byte, edit pageEdit) ([]byte, error) {
	payload, isEmpty := make([]byte, 0, len(value)), true
	err := eachInPage(key, value, func(ordinal uint64, packed []byte) {
		packed = edit(ordinal, packed)
		payload, isEmpty = store.AppendText(payload, packed), isEmpty && len(packed) == 0
	})
	if err != nil || isEmpty {
		return nil, err
	}
	return store.AppendFrame(nil, store.TagIDs, payload), nil
}

// editPages edits the places of the ordinals from one up to, but not including, another.
func (d *Dictionary) editPages(ctx context.Context, from, to uint64, edit pageEdit) (err error) {
	editWithin := func(ordinal uint64, packed []byte) []byte {
		if ordinal < from || ordinal >= to {
			return packed
		}
		return edit(ordinal, packed)
	}
	for shard := 0; shard < d.Info.Shards && err == nil; shard++ {
		if from/blockOrdinals == (to-1)/blockOrdinals && shard != pageShard(d.Info, from) {
			continue
		}
		err = d.editRange(ctx, shard, pagesOf(from, to), func(key store.Key, value []byte) ([]byte, error) { return editPage(key, value, editWithin) })
	}
	return err
}

// editRange replaces each value of a range with what edit returns, or for nil deletes it. A value that another
// writer changes meanwhile is edited again. The changes are stored for good once a later write to the shard is.
func (d *Dictionary) editRange(ctx context.Context, shard int, r store.Range, edit func(key store.Key, value []byte) ([]byte, error)) error {
	r.Limit = 500
	return store.EachPage(ctx, d.Store, shard, r, func(page []store.Entry) error {
		return store.Retry(ctx, func() error {
			w := store.Write{Lazy: d.isLazy(), Frees: true}
			for _, e := range page {
				edited, err := edit(e.Key, e.Value)
				if err != nil {
					return err
				}
				if !bytes.Equal(edited, e.Value) {
					w.Expect(e.Key, e.Value)
					w.PutOrDelete(e.Key, edited)
				}
			}
			if len(w.Changes) == 0 {
				return nil
			}
			err := d.Store.Write(ctx, shard, &w)
			if !store.IsGuardError(err) {
				return err
			}
			keys := make([]store.Key, len(w.Changes))
			for i, change := range w.Changes {
				keys[i] = change.Key
			}
			page = nil
			return cmp.Or(d.Store.Read(ctx, shard, keys, func(i int, value []byte) error {
				page = append(page, store.Entry{Key: keys[i], Value: bytes.Clone(value)})
				return nil
			}), err)
		})
	})
}
