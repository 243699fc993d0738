package count

import (
	"context"
	"errors"
	"fmt"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/period"
)

// totalWorker counts one worker's part of the total.
type totalWorker struct {
	*counter
	keys    *distinct.Keys
	sketch  *hll.Sketch
	inRange [][]byte
	numbers []uint32
}

func (w *totalWorker) add(ctx context.Context, batch *input.Batch) error {
	if batch.Source.Sketch != nil {
		return w.addSketch(batch.Source)
	}
	ids := batch.IDs[0]
	if w.looksBack() {
		w.inRange = w.inRange[:0]
		for i, id := range ids {
			if w.Span.Contains(batch.Times[i]) {
				w.inRange = append(w.inRange, id)
			}
		}
		ids = w.inRange
	}
	w.events.Add(int64(len(ids) + len(batch.Ints) + batch.Repeats))
	var withID int
	if w.Approx || w.WantSketch {
		withID = w.addToSketch(ids)
	}
	if w.ids == nil {
		w.noID.Add(int64(len(ids) - withID))
		return nil
	}
	w.keys.Reset()
	w.keys.AddAll(ids)
	w.noID.Add(int64(len(ids) - w.keys.Len()))
	w.keys.AddInts(batch.Ints)
	return w.ids.Check(ctx, batch.Seq, w.keys)
}

// addToSketch returns how many of the ids are not nil.
func (w *totalWorker) addToSketch(ids [][]byte) (added int) {
	for _, id := range ids {
		if id != nil {
			w.sketch.Add(id)
			added++
		}
	}
	return added
}

// idNumbers returns a number for each record of the batch that was just added.
func (w *totalWorker) idNumbers(batch *input.Batch) []uint32 {
	numbered := w.ids != nil && w.ids.Numbered
	if numbered && len(w.keys.Numbers) == batch.Len {
		return w.keys.Numbers
	}
	w.numbers = w.numbers[:0]
	next := 0
	for _, id := range batch.IDs[0] {
		number := distinct.NoNumber
		if numbered && id != nil {
			number, next = w.keys.Numbers[next], next+1
		}
		w.numbers = append(w.numbers, number)
	}
	return w.numbers
}

var errSketchHasNoIDs = errors.New("a sketch has no ids, fields or times, so it cannot be filtered or grouped")

func (w *totalWorker) addSketch(source *input.Source) error {
	switch {
	case w.hasRows() || len(w.Where) > 0 || w.Span != period.Always || !w.Lists.IsEmpty():
		return fmt.Errorf("%s: %w", source.Name, errSketchHasNoIDs)
	case !w.Approx:
		return fmt.Errorf("%s: a sketch cannot be part of an exact count; pass --approx", source.Name)
	}
	w.readSketch.Store(true)
	w.sketch.Merge(source.Sketch)
	return nil
}
