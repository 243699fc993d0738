package stream

import (
	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/store"
)

// digestOf returns nil for a batch with no idempotency key.
func digestOf(batch api.Batch) *catalog.Digest {
	if batch.IdempotencyKey == "" {
		return nil
	}
	return new(catalog.Receipt{Key: batch.IdempotencyKey, Body: contentOf(batch)}.Digest(""))
}

// checkReceipts answers the requests that have been seen, and returns those that are to be counted.
func (c *commit) checkReceipts(group []*request) (live []*request, err error) {
	slots := make([]*catalog.Slot, len(group))
	var keys []store.Key
	for i, r := range group {
		if r.receipt != nil {
			slots[i] = r.receipt.Slot(c.s.Group(receiptKeys), r.receipt.Key, c.now)
			keys = append(keys, slots[i].Keys...)
		}
	}
	values, err := store.ReadAll(c.ctx, c.store, c.s.home, keys...)
	if err != nil {
		return nil, err
	}
	for i, r := range group {
		slot := slots[i]
		if slot != nil {
			slot.Stored, values = values[:len(slot.Keys)], values[len(slot.Keys):]
		}
		if r.err == nil && slot != nil {
			var first stored.EventsReply
			first, r.replayed, r.err = catalog.Replay[stored.EventsReply](slot)
			if r.replayed {
				r.reply = first.API()
				continue
			}
		}
		if r.err == nil && r.step != nil {
			r.err = c.takeStep(r.step)
		}
		if r.err == nil && len(r.topic.steps) > 0 {
			r.err = c.moveOffsets(r.topic)
		}
		if r.err != nil {
			continue
		}
		live = append(live, r)
		if slot != nil {
			catalog.Keep(slot, &c.counts, stored.EventsReplyOf(r.reply))
		}
	}
	return live, nil
}
