//go:build unix

package main

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/uniques-dev/uniques/api"
)

var eraseWorkloads = []workload{{name: "erase/ingest", run: (*bench).eraseBesideIngest}}

// eraseBesideIngest erases people from an exact stream with a long history, while today's events of others come in.
func (b *bench) eraseBesideIngest() error {
	const days, people, batchSize = 400, 1000, 1000
	settings := sets.settings()
	settings.Keep.Day = "forever"
	ours, err := b.startOurs(settings)
	if err != nil {
		return err
	}
	defer ours.remove()
	history, erased := b.recentVisits(b.scaled(4e6), days*day), map[string]bool{}
	var q api.EraseQuery
	for _, v := range history {
		if id := sets.id(v.user); len(erased) < people && !erased[id] {
			erased[id], q.IDs = true, append(q.IDs, id)
		}
	}
	others := slices.DeleteFunc(b.recentVisits(b.scaled(1e6), time.Since(daysAgo(0))), func(v visit) bool { return erased[sets.id(v.user)] })
	live := batches(others[:len(others)/batchSize*batchSize], batchSize, sets.events)
	if _, err := ours.send(2, slices.Concat(batches(history, 10_000, sets.events), live)); err != nil {
		return err
	}
	settle()
	before, beforeErr := ours.uniquesOf(days, 0)
	var took time.Duration
	alone, aloneErr := timeABatch(ours, live, func() error { time.Sleep(10 * time.Second); return nil })
	beside, besideErr := timeABatch(ours, live, func() error {
		start := time.Now()
		_, err := ours.Erase(background, q)
		took = time.Since(start)
		return err
	})
	after, afterErr := ours.uniquesOf(days, 0)
	if err := errors.Join(beforeErr, aloneErr, besideErr, afterErr, agree("the erased", before-after, int64(len(erased)))); err != nil {
		return err
	}
	work := fmt.Sprintf("ingest while %d ids are erased from 400 days and 1,000 pages, which takes %s", len(erased), duration(took))
	compare(work, amount{batchSize, "events"}, side{"uniques", beside, 0}, side{"uniques, with no erasure", alone, 0})
	return nil
}

// timeABatch sends batches over and over for as long as some other work takes, and returns the mean time of one.
func timeABatch(ours *ourServer, batches []message, other func() error) (time.Duration, error) {
	var sent atomic.Int64
	ended := make(chan error, 1)
	go func() { ended <- other() }()
	took, err := ours.drive(4, func() (message, bool) {
		if len(ended) > 0 {
			return message{}, false
		}
		return batches[int(sent.Add(1))%len(batches)], true
	})
	return took / time.Duration(max(sent.Load(), 1)), errors.Join(err, <-ended)
}
