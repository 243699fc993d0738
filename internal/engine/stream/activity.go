package stream

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/input"
)

// Activity is what this process has written to a stream since it started.
type Activity struct {
	Stream string
	// LastEvent is the Unix time at which an event was last stored, or 0.
	LastEvent int64
	Accepted  int64
	Rejected  int64
	NoID      int64 // accepted, with none of the stream's ids
	PastLimit int64 // values of accepted events that went to a dimension's other row
}

// Activities returns the activity of every stream. If the streams cannot be listed, it returns those that this process has used.
func (v *Service) Activities(ctx context.Context) ([]Activity, error) {
	v.mu.Lock()
	writers := maps.Clone(v.writers)
	v.mu.Unlock()
	records, err := v.table.All(ctx)
	var names []string
	for _, r := range records {
		names = append(names, r.Name)
	}
	if err != nil {
		names = slices.Collect(maps.Keys(writers))
	}
	all := make([]Activity, len(names))
	for i, name := range names {
		if f := writers[name]; f != nil {
			f.mu.Lock()
			all[i] = f.activity
			f.mu.Unlock()
		}
		all[i].Stream = name
	}
	return all, err
}

// noteCommit adds the requests that a commit has counted.
func (f *writer) noteCommit(c *commit, group []*request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.activity.PastLimit += c.pastLimit
	for _, r := range group {
		if r.err != nil || r.replayed {
			continue
		}
		f.activity.Accepted += int64(r.events.Len)
		f.activity.Rejected += r.counted.Rejected
		f.activity.NoID += r.noID
		if r.events.Len > 0 {
			f.activity.LastEvent = c.now
		}
	}
}

func (f *writer) noteRejected(count int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.activity.Rejected += int64(count)
}

// countNoID returns how many events have none of the stream's ids.
func countNoID(events *input.Batch) (count int64) {
	for i := range events.Len {
		if !slices.ContainsFunc(events.IDs, func(column [][]byte) bool { return column[i] != nil }) {
			count++
		}
	}
	return count
}

// warnings tells a sender who has misnamed the id's field, and would otherwise count nobody unawares.
func (r *request) warnings() []string {
	if 2*r.noID <= r.counted.Accepted {
		return nil
	}
	return []string{fmt.Sprintf(`%d of the %d events have no id, and so count as no unique; the stream takes its ids from "%s"`,
		r.noID, r.counted.Accepted, strings.Join(r.stream.Settings.ID, `" and "`))}
}
