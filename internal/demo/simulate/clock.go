package simulate

import (
	"context"
	"math"
	"time"

	"github.com/uniques-dev/uniques/internal/period"
)

const (
	batchEvents = 10_000
	liveTick    = 100 * time.Millisecond

	launchEveryDays = 45
	launchBoost     = 1.6 // the extra traffic on a launch's first day; it halves each day
)

// History sends the events of a span, in order of time.
func (s *Site) History(ctx context.Context, span period.Span, send Sink) error {
	hours, batch := period.Calendar{Grain: period.Hour, Zone: s.zone}, make([]Event, 0, batchEvents)
	for start := span.Start; start < span.End; {
		end := min(hours.At(start).End, span.End)
		perSecond, launchShare := s.busyness(start)
		// Events come as a Poisson process, so the wait for the next can start afresh each hour.
		for after := s.random.ExpFloat64() / perSecond; after < float64(end-start); after += s.random.ExpFloat64() / perSecond {
			batch = append(batch, s.next(start+int64(after), launchShare))
			if len(batch) < batchEvents {
				continue
			}
			if err := sendBatch(ctx, batch, send); err != nil {
				return err
			}
			batch = batch[:0]
		}
		start = end
	}
	return sendBatch(ctx, batch, send)
}

func sendBatch(ctx context.Context, batch []Event, send Sink) error {
	if err := ctx.Err(); err != nil || len(batch) == 0 {
		return err
	}
	return send(ctx, batch)
}

// busyness returns the events a second in the hour of a moment, and the share of them that a launch has drawn.
func (s *Site) busyness(moment int64) (perSecond, launchShare float64) {
	local := time.Unix(moment, 0).In(s.zone)
	_, offset := local.Zone()
	day := uint32((moment + int64(offset)) / period.DaySeconds)
	// Quietest before dawn, with one peak before noon and one in the evening.
	hourly := [24]float64{.55, .38, .27, .22, .21, .27, .42, .68, 1, 1.3, 1.48, 1.5, 1.35, 1.35, 1.42, 1.42, 1.35, 1.25, 1.2, 1.3, 1.45, 1.5, 1.25, .88}
	fromSunday := [7]float64{.76, 1.08, 1.14, 1.14, 1.12, 1.04, .72}
	noise := 0.93 + 0.14*s.fraction(dayFact, day)
	launch := math.Ldexp(launchBoost, -int((uint64(day)+s.seed%launchEveryDays)%launchEveryDays))
	return s.eventsPerDay / period.DaySeconds * hourly[local.Hour()] * fromSunday[local.Weekday()] * noise * (1 + launch), launch / (1 + launch)
}

// Live sends events as they happen, so many a second, until ctx ends or, if limit is not 0, for that long.
// If the sink is too slow for the rate, events come as fast as it takes them.
func (s *Site) Live(ctx context.Context, perSecond float64, limit time.Duration, send Sink) error {
	ticker := time.NewTicker(liveTick)
	defer ticker.Stop()
	var batch []Event
	for start, made := time.Now(), int64(0); ; {
		now := time.Now()
		elapsed := now.Sub(start)
		if limit > 0 {
			elapsed = min(elapsed, limit)
		}
		due := int64(math.Round(elapsed.Seconds() * perSecond))
		for batch = batch[:0]; made < due && len(batch) < batchEvents; made++ {
			batch = append(batch, s.next(now.Unix(), 0))
		}
		// The last tick may have several batches, but a slow sink does not get to catch up.
		isOver := limit > 0 && elapsed == limit && (made == due || now.Sub(start) > limit+time.Second)
		if err := sendBatch(ctx, batch, send); err != nil || isOver {
			return err
		}
		if made == due {
			select {
			case <-ctx.Done():
			case <-ticker.C:
			}
		}
	}
}
