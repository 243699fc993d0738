package count

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/period"
)

// rowSorter puts rows in the reply's order, on disk if they are many.
//
//	key:   the period's index (4) | ^uniques (8) | ^events (8) | group
//	value: low (8) | high (8)
type rowSorter struct {
	query      *Query
	sorter     *distinct.Sorter
	starts     []int64 // of the periods; a single 0 without any
	firstShown int     // the periods before it only feed rolling windows
	key        []byte
}

// newRowSorter takes the span of the periods that have events.
func newRowSorter(q *Query, data period.Span) (*rowSorter, error) {
	r := &rowSorter{query: q, sorter: distinct.NewSorter(q.share(1), q.Read.Temp, q.Read.Threads), starts: []int64{0}}
	if q.Per == "" {
		return r, nil
	}
	shown := q.Span.Or(data)
	var err error
	if r.starts, err = q.calendar().Starts(period.Span{Start: min(shown.Start, data.Start), End: shown.End}, period.MaxCount); err != nil {
		return nil, fmt.Errorf("%w; narrow it with --from and --to", err)
	}
	if len(r.starts) > 0 {
		r.firstShown = r.indexOf(q.calendar().At(shown.Start).Start)
	}
	return r, nil
}

func (r *rowSorter) indexOf(start int64) int {
	index, _ := slices.BinarySearch(r.starts, start)
	return index
}

func (r *rowSorter) add(index int, group []byte, events int64, uniques hll.Estimate) error {
	if index < r.firstShown {
		return nil
	}
	be := binary.BigEndian
	r.key = be.AppendUint64(be.AppendUint64(be.AppendUint32(r.key[:0], uint32(index)), ^uint64(uniques.Count)), ^uint64(events))
	r.key = append(r.key, group...)
	var interval [16]byte
	be.PutUint64(interval[:], uint64(uniques.Low))
	be.PutUint64(interval[8:], uint64(uniques.High))
	return r.sorter.Add(r.key, interval[:])
}

func (r *rowSorter) each(ctx context.Context, visit func(api.Row) error) error {
	q := r.query
	current, inPeriod, label := r.firstShown-1, 0, ""
	// moveTo gives the periods that it passes over a row of zeros.
	moveTo := func(index int) error {
		for current++; current < index && len(q.By) == 0; current++ {
			if err := visit(api.Row{Period: q.calendar().Label(r.starts[current]), Count: newCount(0, exactly(0), true)}); err != nil {
				return err
			}
		}
		if current, inPeriod = index, 0; q.Per != "" && index < len(r.starts) {
			label = q.calendar().Label(r.starts[index])
		}
		return nil
	}
	err := r.sorter.Drain(ctx, func(key, value []byte) error {
		be := binary.BigEndian
		if index := int(be.Uint32(key)); index != current {
			if err := moveTo(index); err != nil {
				return err
			}
		}
		if inPeriod++; q.Top > 0 && inPeriod > q.Top {
			return nil
		}
		uniques := hll.Estimate{Count: int64(^be.Uint64(key[4:])), Low: int64(be.Uint64(value)), High: int64(be.Uint64(value[8:]))}
		row := api.Row{Period: label, Count: newCount(int64(^be.Uint64(key[12:])), uniques, !q.Approx)}
		if len(q.By) > 0 {
			row.By = make(map[string]string, len(q.By))
			for i, part := range input.Split(string(key[20:]), len(q.By)) {
				row.By[q.By[i]] = part
			}
		}
		return visit(row)
	})
	if err != nil {
		return err
	}
	return moveTo(len(r.starts))
}
