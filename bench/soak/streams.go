package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/uniques-dev/uniques/client"
)

const (
	streamKeepDays = 3
	day            = 24 * time.Hour
)

type cell struct {
	events int64
	ids    map[string]bool
}

// streamModel has a cell for each day and page.
type streamModel struct {
	mu   sync.Mutex
	days map[string]map[string]*cell
}

func (m *streamModel) add(date, page, id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.days[date] == nil {
		m.days[date] = map[string]*cell{}
	}
	if m.days[date][page] == nil {
		m.days[date][page] = &cell{ids: map[string]bool{}}
	}
	m.days[date][page].events++
	m.days[date][page].ids[id] = true
}

type streamLoad struct {
	caller
	model *streamModel
}

func (l *streamLoad) start(ctx context.Context) error {
	keep := client.Keep{Hour: "12h", Day: fmt.Sprint(streamKeepDays, "d"), Month: "7d"}
	_, err := ask(ctx, l.target, func() (client.StreamSettings, error) {
		return l.PutStream(ctx, l.name, client.StreamSettings{Mode: l.name, By: []string{"page"}, Keep: keep})
	})
	return err
}

func (l *streamLoad) step(ctx context.Context) error {
	events, key := make([]client.Event, 1+l.random.IntN(100)), l.newKey()
	for i := range events {
		late := time.Duration(l.random.Int64N(int64(clockStep)))
		if l.random.IntN(50) == 0 {
			late *= 4 // past the hours that are kept
		}
		at, page := l.now().Add(-late), fmt.Sprint("/", min(int(2*l.random.ExpFloat64()), 11))
		events[i] = client.Event{"id": l.someID(20_000), "page": page, "time": at.Format(time.RFC3339)}
		l.model.add(at.Format(time.DateOnly), page, events[i]["id"])
	}
	reply, err := ask(ctx, l.target, func() (client.EventsReply, error) { return l.Send(ctx, l.name, key, events...) })
	l.count("batches of events")
	if err == nil && reply.Accepted != int64(len(events)) {
		err = fmt.Errorf("stream %s: sent %d events, and got %+v", l.name, len(events), reply)
	}
	return err
}

// agrees allows an estimate six standard errors.
func (l *streamLoad) agrees(got client.Count, want *cell) bool {
	off := math.Abs(float64(got.Uniques - int64(len(want.ids))))
	return *got.Events == want.events && (off == 0 || l.name == client.ModeApprox && !got.Exact && off < 0.05*float64(len(want.ids)))
}

func (l *streamLoad) check(ctx context.Context) error {
	first := l.now().Add(-streamKeepDays * day).Format(time.DateOnly)
	maps.DeleteFunc(l.model.days, func(date string, _ map[string]*cell) bool { return date < first })
	kept := client.Selection{From: first, To: "today"}
	reply, err := ask(ctx, l.target, func() (client.CountReply, error) {
		return l.Count(ctx, l.name, client.CountQuery{Selection: kept, By: "page", Per: "day"})
	})
	if err != nil {
		return err
	}
	total, cells := &cell{ids: map[string]bool{}}, 0
	for _, pages := range l.model.days {
		for _, c := range pages {
			total.events, cells = total.events+c.events, cells+1
			maps.Copy(total.ids, c.ids)
		}
	}
	if len(reply.Rows) != cells || !l.agrees(reply.Total, total) {
		return fmt.Errorf("stream %s: %d rows, %d events and %d uniques; want %d, %d and %d",
			l.name, len(reply.Rows), *reply.Total.Events, reply.Total.Uniques, cells, total.events, len(total.ids))
	}
	for _, row := range reply.Rows {
		if want := l.model.days[row.Period][row.By["page"]]; want == nil || !l.agrees(row.Count, want) {
			return fmt.Errorf("stream %s: %s %v has %d events and %d uniques, unlike the model", l.name, row.Period, row.By, *row.Events, row.Uniques)
		}
	}
	if l.name == client.ModeApprox {
		return nil
	}
	page, err := ask(ctx, l.target, func() (client.MembersPage, error) {
		return l.Members(ctx, client.Set{Stream: l.name, Selection: kept}, client.Page{Limit: 100_000})
	})
	if slices.Sort(page.IDs); err == nil && !slices.Equal(page.IDs, slices.Sorted(maps.Keys(total.ids))) {
		err = fmt.Errorf("stream %s: its %d members are not the model's %d", l.name, len(page.IDs), len(total.ids))
	}
	return err
}
