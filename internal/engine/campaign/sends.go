package campaign

import (
	"cmp"
	"context"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/engine/upload"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

// sends is whom a channel has reached on each day. A chunk's days lie together, so one listing reads them.
type sends struct {
	*catalog.Catalog
	group string
}

// Past sends are kept apart from claims, so that a release never undoes one.
const byClaim, byUpload = "c", "p"

func (v *Service) sendsOf(ch *channel) sends {
	return sends{v.Catalog, ch.Group(sendsKeys)}
}

func (s sends) key(chunk uint64, day int64, source string) store.Key {
	return store.Key{Group: s.group, Name: catalog.ChunkName(chunk) + catalog.Numbered(day) + source}
}

// load adds those who were reached on a day or later.
func (s sends) load(ctx context.Context, chunk uint64, from int64, into *idset.Chunk) error {
	r := store.Range{Group: s.group, From: s.key(chunk, from, "").Name, To: catalog.ChunkName(chunk + 1)}
	return s.Store.List(ctx, s.Shard, r, func(name, value []byte) error {
		return into.AddStored(store.Key{Group: s.group, Name: string(name)}, value)
	})
}

// MaxSendRows bounds an upload of past sends, which is held in memory until it has all been read.
const MaxSendRows = 20_000_000

// AddSends records past sends. With a date, all are of that day. Nothing is recorded unless the whole file can be read.
func (v *Service) AddSends(ctx context.Context, name, date string, file upload.File) (reply api.UploadReply, err error) {
	ch, err := v.channels.Get(ctx, name)
	if err != nil {
		return reply, err
	}
	past := pastSends{now: v.Now(), byDay: map[int64][]uint64{}}
	if past.days, err = ch.State.calendar(); err != nil {
		return reply, err
	}
	if past.date, err = time.Parse(time.DateOnly, date); date != "" && err != nil {
		return reply, api.InvalidSetting("date", "cannot read %.40q: want a day such as 2026-07-01", date)
	}
	state := ch.State
	rules, err := file.Rules(cmp.Or(state.Spelling, &idrule.Spelling{}).Rules)
	if err == nil {
		err = state.adopt(idrule.Spelling{Rules: rules}, "the file")
	}
	if err != nil {
		return reply, err
	}
	file.TZ = cmp.Or(file.TZ, state.TZ)
	result, err := file.Read(ctx, upload.Job{Dictionary: v.dictionary, Rules: rules, Times: date == "", Now: past.now, Take: past.take})
	if err != nil {
		return reply, err
	}
	result.Receipt.Body = append(result.Receipt.Body, date...)
	answer := stored.UploadReply(result.Reply)
	first, err := catalog.Change(ctx, v.Catalog, catalog.Target{Scope: ch.Incarnation + "sends"}, result.Receipt, func(w *store.Write) (stored.UploadReply, error) {
		current, err := v.channels.Get(ctx, name)
		if err != nil {
			return answer, err
		}
		next := current.State
		if err := next.adopt(*state.Spelling, "the file"); err != nil {
			return answer, err
		}
		current.Set(w, next)
		return answer, past.write(ctx, v.sendsOf(current))
	})
	return api.UploadReply(first), err
}

type pastSends struct {
	days  calendar
	now   time.Time
	date  time.Time // of all rows, if they have no times
	byDay map[int64][]uint64
	rows  int
}

func (p *pastSends) take(ordinals []uint64, times []int64) error {
	p.rows += len(ordinals)
	if p.rows > MaxSendRows {
		return api.Errorf(api.ErrTooLarge, "the file has more than %d sends; upload it in parts", MaxSendRows)
	}
	today, day := p.days.day(p.now), p.date.Unix()/period.DaySeconds
	for i, ordinal := range ordinals {
		if times != nil && (i == 0 || times[i] != times[i-1]) {
			day = p.days.day(time.Unix(times[i], 0))
		}
		if day > today+1 {
			return api.Invalid("a send is dated %s, which is after tomorrow; nothing was changed", time.Unix(day*period.DaySeconds, 0).UTC().Format(time.DateOnly))
		} else if day >= today-MaxCapDays {
			p.byDay[day] = append(p.byDay[day], ordinal)
		}
	}
	return nil
}

// write is safe to repeat, since it only adds to sets.
func (p *pastSends) write(ctx context.Context, s sends) error {
	batch := store.Batch{Store: s.Store, Shard: s.Shard}
	for day, ordinals := range p.byDay {
		p.byDay[day] = idset.Sort(ordinals)
		for chunk, ordinals := range idset.Sorted(p.byDay[day]).Chunks() {
			if err := batch.Add(ctx, store.Append, s.key(chunk, day, byUpload), idset.AppendDelta(nil, ordinals)); err != nil {
				return err
			}
		}
	}
	return batch.Flush(ctx)
}

// expireSends deletes the sends that no cap can reach back to.
func (v *Service) expireSends(ctx context.Context, ch *channel) ([]store.Range, error) {
	// A zone's day is within one of UTC's. The sweep lists every key, so it runs once a week.
	before := (v.Now().Unix()/period.DaySeconds - MaxCapDays - 1) / 7 * 7
	return nil, v.SweepUpTo(ctx, ch.Incarnation, before, func() error {
		batch := store.Batch{Store: v.Store, Shard: v.Shard, Write: store.Write{Frees: true}}
		all := store.Range{Group: ch.Group(sendsKeys), Limit: 500, NamesOnly: true}
		return store.EachPage(ctx, v.Store, v.Shard, all, func(page []store.Entry) error {
			for _, entry := range page {
				day := entry.Key.Name[min(catalog.ChunkNameBytes, len(entry.Key.Name)):]
				if day < catalog.Numbered(before) {
					batch.Write.Add(store.Delete, entry.Key, nil)
				}
			}
			return batch.Flush(ctx)
		})
	})
}
