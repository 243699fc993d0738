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
	"github.com/uniques-dev/uniques/internal/memory/inflight"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

// MaxSendRows bounds an upload of past sends, which is held in memory until it has all been read.
const MaxSendRows = 20_000_000

// rowBytes is a row's memory until then, with the spare room of the slice that it is in.
const rowBytes = 12

// AddSends records past sends. With a date, all are of that day. Nothing is recorded unless the whole file can be read.
func (v *Service) AddSends(ctx context.Context, name, date string, file upload.File) (reply api.UploadReply, err error) {
	ch, err := v.channels.Get(ctx, name)
	if err != nil {
		return reply, err
	}
	caps, err := v.rulesOf(ch)
	if err != nil {
		return reply, err
	}
	past := pastSends{days: caps.calendar, now: v.Now(), byDay: map[int64][]uint64{}, timed: map[dayChunk][]uint64{}}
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
	ctx, release, err := v.dictionary.Hold(ctx)
	defer release()
	if err != nil {
		return reply, err
	}
	past.ctx = ctx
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
		return answer, past.write(ctx, v.sendsOf(current, past.days))
	})
	return api.UploadReply(first), err
}

type pastSends struct {
	ctx   context.Context // of the upload
	days  calendar
	now   time.Time
	date  time.Time             // of all rows, if they have no times
	byDay map[int64][]uint64    // the ordinals of the sends whose time of day is not known
	timed map[dayChunk][]uint64 // the others, as they are stored
	rows  int
}

type dayChunk struct {
	day   int64
	chunk uint64
}

func (p *pastSends) take(ordinals []uint64, times []int64) error {
	p.rows += len(ordinals)
	if p.rows > MaxSendRows {
		return api.Errorf(api.ErrTooLarge, "the file has more than %d sends; upload it in parts", MaxSendRows)
	}
	if err := inflight.Charge(p.ctx, len(ordinals)*rowBytes); err != nil {
		return err
	}
	today, day := p.days.dayOf(p.now.UnixMilli()), p.date.Unix()/period.DaySeconds
	var start, end int64 // of that day, in seconds
	for i, ordinal := range ordinals {
		if times != nil && (times[i] < start || times[i] >= end) {
			day = p.days.dayOf(times[i] * second)
			start, end = p.days.startOf(day)/second, p.days.startOf(day+1)/second
		}
		if day > today+1 {
			return api.Invalid("a send is dated %s, which is after tomorrow; nothing was changed", time.Unix(day*period.DaySeconds, 0).UTC().Format(time.DateOnly))
		}
		switch {
		case day < today-MaxCapDays:
		case times == nil || times[i] <= start: // a date with no time is read as the day's first second
			p.byDay[day] = append(p.byDay[day], ordinal)
		default:
			at := dayChunk{day, ordinal >> idset.ChunkBits}
			p.timed[at] = append(p.timed[at], uint64(idset.Offset(ordinal))<<secondBits|uint64(times[i]-start))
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
	for at, numbers := range p.timed {
		p.timed[at] = idset.Sort(numbers)
		if err := batch.Add(ctx, store.Append, s.key(at.chunk, at.day, byTimedUpload), encodeNumbers(p.timed[at])); err != nil {
			return err
		}
	}
	return batch.Flush(ctx)
}
