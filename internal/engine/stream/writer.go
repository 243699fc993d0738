package stream

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/uniques-dev/uniques/internal/memory/inflight"
	"github.com/uniques-dev/uniques/internal/store"
)

// writer queues this process's requests to one stream, and commits them in groups. Requests that arrive
// while one write is being synced share the next, so many small requests cost few syncs.
type writer struct {
	stream atomic.Pointer[stream]

	mu         sync.Mutex
	queue      []*request
	committing bool
	activity   Activity

	// These belong to the goroutine that is committing.
	admitted map[dayOfDimension]*admitted
	periods  *periodFinders
}

func (v *Service) enqueue(r *request) {
	f := v.writer(r.stream.Name)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.queue = append(f.queue, r)
	if !f.committing {
		f.committing = true
		go func() {
			for group := f.nextGroup(); len(group) > 0; group = f.nextGroup() {
				v.commitGroup(f, group)
			}
		}()
	}
}

// nextGroup takes the requests for one commit. One that shares an idempotency key, a file or a partition with an
// earlier one waits for the next, since it must see the receipt that the earlier one leaves.
func (f *writer) nextGroup() (group []*request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	taken, events := map[string]bool{}, 0
	f.queue = slices.DeleteFunc(f.queue, func(r *request) bool {
		var receipts []string
		if r.receipt != nil {
			receipts = append(receipts, r.receipt.Key)
		}
		if r.step != nil {
			receipts = append(receipts, r.step.File)
		}
		for i := range r.topic.steps {
			receipts = append(receipts, r.topic.name(i))
		}
		isFull := len(group) > 0 && (events+r.events.Len > maxGroupEvents || r.importing != nil || group[0].importing != nil)
		if isFull || slices.ContainsFunc(receipts, func(receipt string) bool { return taken[receipt] }) {
			return false
		}
		for _, receipt := range receipts {
			taken[receipt] = true
		}
		group, events = append(group, r), events+r.events.Len
		return true
	})
	f.committing = len(group) > 0
	return group
}

func (v *Service) commitGroup(f *writer, group []*request) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(group[0].ctx), commitTimeout)
	defer cancel()
	release, err := inflight.Await(ctx, commitBytes(group))
	if err == nil {
		err = v.commitUntilStored(ctx, f, group)
		release()
	}
	for _, r := range group {
		if err != nil {
			r.err = err
		}
		close(r.done)
	}
}

func (v *Service) commitUntilStored(ctx context.Context, f *writer, group []*request) error {
	name, load := group[0].stream.Name, v.cached
	return store.Retry(ctx, func() error {
		s, err := load(ctx, name)
		load = v.load
		c := &commit{Service: v, ctx: ctx, writer: f, s: s, now: v.now().Unix()}
		if err == nil {
			err = c.run(group)
		}
		if err != nil {
			f.admitted = nil // it may hold values that were not stored
			return err
		}
		f.noteCommit(c, group)
		return nil
	})
}
