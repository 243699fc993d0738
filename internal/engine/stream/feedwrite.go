package stream

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/keyspace"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/store"
)

// fedBatch is the ids of one feed that make one request: either events, or cells for periods other than the present.
type fedBatch struct {
	*feed
	events api.Columns
	cells  []api.Cell
	keys   []string // of each event or cell
	ids    int64

	outcome FeedOutcome
	// noteStored adds its joint commit to the stream's activity. It is nil if there was none.
	noteStored func()
}

// Write implements keyspace.Feeder. Calls must not overlap.
func (f *Feeds) Write(ctx context.Context, w *store.Write, fed []*keyspace.Fed) (err error) {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	batches, unreadable := f.sort(fed)
	if f.info.Remote {
		err = f.writeEach(ctx, batches)
	} else {
		err = store.Retry(ctx, func() error { return f.writeTogether(ctx, w, batches) })
	}
	if err != nil {
		return err
	}
	for _, b := range batches {
		f.note(b.outcome)
		if b.noteStored != nil {
			b.noteStored()
		}
	}
	for _, outcome := range unreadable {
		f.note(outcome)
	}
	return nil
}

func (f *Feeds) sort(fed []*keyspace.Fed) (batches []*fedBatch, unreadable []FeedOutcome) {
	for _, one := range fed {
		for _, m := range f.matchesOf(one.Key) {
			ids, err := m.idsOf(one)
			if err != nil {
				unreadable = append(unreadable, FeedOutcome{Rejected: int64(len(one.IDs) - len(ids)), Stream: m.stream.Name, Key: one.Key, Reason: err.Error()})
			}
			if len(ids) == 0 {
				continue
			}
			isNow := m.span.Start <= one.Time && one.Time < m.span.End
			at := slices.IndexFunc(batches, func(b *fedBatch) bool { return b.feed == m.feed && isNow == (b.cells == nil) })
			if at < 0 {
				at, batches = len(batches), append(batches, &fedBatch{feed: m.feed})
			}
			batches[at].add(m, one, ids, isNow)
		}
	}
	return batches, unreadable
}

// idsOf returns the ids that can be read, and why the first of the others cannot.
func (m match) idsOf(fed *keyspace.Fed) (ids [][]byte, first error) {
	if m.err != nil {
		return nil, m.err
	}
	serializer := rediskey.Serializer(m.stream.Settings.Serializer)
	if fed.AreOffsets {
		serializer = ""
	}
	ids = make([][]byte, 0, len(fed.IDs))
	for _, member := range fed.IDs {
		id, err := serializer.Unwrap(member)
		if err == nil && len(idrule.Trim(id)) == 0 {
			err = errors.New("the id is empty")
		}
		if err == nil {
			ids = append(ids, id)
		}
		first = cmp.Or(first, err)
	}
	return ids, first
}

func (b *fedBatch) add(m match, fed *keyspace.Fed, ids [][]byte, isNow bool) {
	b.ids += int64(len(ids))
	if !isNow {
		b.cells = append(b.cells, api.Cell{Period: m.label, Values: m.values, IDs: ids})
		b.keys = append(b.keys, fed.Key)
		return
	}
	c := &b.events
	if c.Fields == nil {
		c.Fields = append([]string{m.stream.Settings.ID[0]}, m.pattern.Fields...)
		c.Values = make([][][]byte, len(c.Fields))
	}
	c.Values[0] = append(c.Values[0], ids...)
	for range ids {
		for i, value := range m.values {
			c.Values[1+i] = append(c.Values[1+i], value)
		}
		c.Times, b.keys = append(c.Times, fed.Time), append(b.keys, fed.Key)
	}
}

// reject notes that some ids of an event or a cell are left out.
func (b *fedBatch) reject(at int, ids int64, cause error) {
	b.outcome.Accepted -= ids
	b.outcome.Rejected += ids
	b.outcome.Key, b.outcome.Reason = b.keys[at], cause.Error()
}

func (b *fedBatch) rejectAll(cause error) {
	b.outcome = FeedOutcome{Rejected: b.ids, Stream: b.stream.Name, Key: b.keys[0], Reason: cause.Error()}
}

// requestOf makes a batch's request for the stream as it is now, and sets the batch's outcome.
func (f *Feeds) requestOf(ctx context.Context, s *stream, b *fedBatch) (*request, error) {
	b.outcome = FeedOutcome{Accepted: b.ids, Stream: s.Name}
	if s.Incarnation != b.stream.Incarnation {
		return nil, api.NotFound(Noun, s.Name)
	}
	r := &request{stream: s, ctx: ctx, readAt: f.now()}
	if b.cells == nil {
		return r, f.read(ctx, r, func(reader *input.EventReader, now int64) error {
			reader.Begin(s.timeCheck(now), b.events.Len())
			reader.AddColumns(&b.events, now, func(line int, err error) { b.reject(line-1, 1, err) })
			return nil
		})
	}
	r.importing = &importing{Service: f.Service, ctx: ctx, s: s, held: f.newHeldCells(ctx, s)}
	if err := r.importing.bind(api.Import{By: strings.Join(b.pattern.Fields, ",")}); err != nil {
		return nil, err
	}
	for i := range b.cells {
		if err := r.importing.add(&b.cells[i]); errors.Is(err, api.ErrInvalid) {
			b.reject(i, int64(len(b.cells[i].IDs)), err)
		} else if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// writeEach is for a store that has no keys to write along with the events.
func (f *Feeds) writeEach(ctx context.Context, batches []*fedBatch) error {
	for _, b := range batches {
		_, err := f.submit(ctx, b.stream.Name, func(s *stream) (*request, error) { return f.requestOf(ctx, s, b) })
		if errors.Is(err, api.ErrNotFound) || errors.Is(err, api.ErrInvalid) {
			b.rejectAll(err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// writeTogether adds every batch's commit to the keys' write. It has writers of its own, as another process would.
func (f *Feeds) writeTogether(ctx context.Context, keys *store.Write, batches []*fedBatch) error {
	var joint jointWrite
	for _, b := range batches {
		b.noteStored = nil
		err := f.join(ctx, &joint, b)
		if store.IsGuardError(err) {
			f.writers = nil // they may hold values that were not stored
			return err
		}
		if err != nil { // a stream's trouble must not lose the keys
			b.rejectAll(err)
		}
	}
	w := *keys
	w.Guards, w.Changes = joint.guards, append(joint.changes, keys.Changes...)
	err := f.store.Write(ctx, 0, &w)
	if err != nil {
		f.writers = nil
	}
	return err
}

func (f *Feeds) join(ctx context.Context, joint *jointWrite, b *fedBatch) error {
	s, err := f.load(ctx, b.stream.Name)
	if err != nil {
		return err
	}
	r, err := f.requestOf(ctx, s, b)
	if err == nil {
		err = f.findMembers(ctx, r)
	}
	if err != nil {
		return err
	}
	if f.writers == nil {
		f.writers = map[string]*writer{}
	}
	if f.writers[s.Name] == nil {
		f.writers[s.Name] = &writer{}
	}
	c := commit{Service: f.Service, ctx: ctx, writer: f.writers[s.Name], s: s, now: f.now().Unix(), joint: joint}
	if err := c.run([]*request{r}); err != nil {
		return err
	}
	b.noteStored = func() { f.writer(s.Name).noteCommit(&c, []*request{r}) }
	return r.err
}

// jointWrite gathers several commits, each made as if the earlier ones had been stored, into one write.
type jointWrite struct {
	guards  []store.Guard
	changes []store.Change
	places  map[store.Key]int
}

func (j *jointWrite) add(w *store.Write) {
	if j.places == nil {
		j.places = make(map[store.Key]int, len(w.Changes))
	}
	for _, guard := range w.Guards {
		if _, isChanged := j.places[guard.Key]; !isChanged { // otherwise it rests on the earlier commit's own guard
			j.guards = append(j.guards, guard)
		}
	}
	for _, change := range w.Changes {
		at, isChanged := j.places[change.Key]
		switch {
		case !isChanged:
			j.places[change.Key] = len(j.changes)
			j.changes = append(j.changes, change)
		case change.Action == store.Append:
			j.changes[at].Value = slices.Concat(j.changes[at].Value, change.Value)
		default:
			j.changes[at] = change
		}
	}
}
