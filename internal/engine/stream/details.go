package stream

import (
	"context"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
)

func (v *Service) details(ctx context.Context, name string) (details api.StreamDetails, err error) {
	q, err := v.openScope(ctx, name)
	if err != nil {
		return details, err
	}
	details.Stream = api.Stream{Name: name, StreamSettings: q.s.Settings}
	for dim, fields := range q.s.dims {
		for grain := range grainCount {
			storage := api.Storage{Grain: string(grains[grain]), By: strings.Join(fields, ",")}
			if err := q.measure(&storage, grain, dim); err != nil {
				return details, err
			}
			details.Storage = append(details.Storage, storage)
		}
	}
	// Labels sort by time, and a month's starts those of its days.
	day, month := details.Storage[days], details.Storage[months]
	details.First, details.Last = day.First, day.Last
	if month.First != nil && (day.First == nil || *month.First < (*day.First)[:len(*month.First)]) {
		details.First = month.First
	}
	if day.Last == nil {
		details.Last = month.Last
	}
	return details, nil
}

func (q *scope) measure(storage *api.Storage, grain, dim int) error {
	span, err := q.keptRange(grain, dim)
	if !span.IsEmpty() {
		calendar := q.s.calendar(grain)
		storage.First, storage.Last = new(calendar.Label(span.Start)), new(calendar.Label(span.End-1))
	}
	for i, group := range q.s.cellGroups(grain, dim) {
		for shard := 0; shard < q.info.Shards && err == nil; shard++ {
			err = store.Walk(q.ctx, q.store, shard, store.Range{Group: group}, func(name, value []byte) error {
				storage.Bytes += int64(len(group) + len(name) + len(value))
				if i > 0 { // only the counts tell how many cells there are
					return nil
				}
				labels, _, err := sumEntries(store.Key{Group: group, Name: string(name)}, value)
				storage.Cells += int64(len(labels))
				return err
			})
		}
	}
	return err
}
