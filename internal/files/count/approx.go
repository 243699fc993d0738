package count

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/memory"
)

// approxCellBytes is a sketchCell on the heap, with room to grow and its garbage.
const approxCellBytes = 3 * 80

var errSketchesTooLarge = errors.New("the groups' sketches do not fit in --memory; raise it, or drop --approx, since an exact count can spill to disk")

type sketchCell struct {
	sketch hll.Sketch
	events int64
	start  int64
	group  []byte // set once the input is read
}

// approxGroups has a sketch for each cell.
type approxGroups struct {
	cells  *cells
	budget *memory.Budget

	mu       sync.Mutex
	sketches []sketchCell
}

type sketchWorker struct {
	*approxGroups
	hashes []uint64
}

func (g *approxGroups) newWorker() groupWorker { return &sketchWorker{approxGroups: g} }

func (w *sketchWorker) add(_ context.Context, batch *input.Batch, cells *distinct.Lookup, _ []uint32) error {
	w.hashes = w.hashes[:0]
	for _, id := range batch.IDs[0] {
		w.hashes = append(w.hashes, hll.Hash(id))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for i, number := range cells.Numbers {
		if number == distinct.NoNumber {
			return errSketchesTooLarge
		}
		w.sketches = distinct.Cover(w.sketches, number)
		cell := &w.sketches[number]
		cell.events++
		if batch.IDs[0][i] == nil {
			continue
		}
		before := cell.sketch.MemoryBytes()
		cell.sketch.AddHash(w.hashes[i])
		// Twice the growth, since the old registers are garbage for a while.
		if grown := cell.sketch.MemoryBytes() - before; grown > 0 && !w.budget.Take(2*int64(grown)) {
			return errSketchesTooLarge
		}
	}
	return nil
}

func (g *approxGroups) finish(ctx context.Context, rows *rowSorter) error {
	all := g.sketches[:0]
	for number, cell := range g.sketches {
		if cell.events > 0 {
			cell.start, cell.group = g.cells.split(g.cells.dictionary.Key(uint32(number)))
			all = append(all, cell)
		}
	}
	slices.SortFunc(all, func(a, b sketchCell) int {
		return cmp.Or(bytes.Compare(a.group, b.group), cmp.Compare(a.start, b.start))
	})
	// Each cell is the newest of the windows from its own period up to the group's next cell.
	for newest := range all {
		group, first := all[newest].group, rows.indexOf(all[newest].start)
		end := min(first+rows.query.Rolling, len(rows.starts))
		if newest+1 < len(all) && bytes.Equal(all[newest+1].group, group) {
			end = min(end, rows.indexOf(all[newest+1].start))
		}
		for index := first; index < end; index++ {
			var union hll.Sketch
			var events int64
			since := rows.starts[max(index-rows.query.Rolling+1, 0)]
			for i := newest; i >= 0 && all[i].start >= since && bytes.Equal(all[i].group, group); i-- {
				union.Merge(&all[i].sketch)
				events += all[i].events
			}
			if err := cmp.Or(rows.add(index, group, events, union.Estimate().AtMost(events)), context.Cause(ctx)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *approxGroups) close() { g.sketches = nil }
