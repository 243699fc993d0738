package count

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/period"
)

// rowSorter puts rows in the reply's order, on disk if they are many.
//
//	key:   the periods after this one | uniques | events | group
//	value: low (8) | high (8), for an estimate
//
// The key's numbers are written so that the largest sorts first.
type rowSorter struct {
	query      *Query
	sorter     *distinct.Sorter
	starts     []int64 // of the periods; a single 0 without any
	firstShown int     // the periods before it only feed rolling windows
	key        []byte
	best       map[int][]int64 // by period: the highest uniques so far, in rising order
}

// newRowSorter takes the span of the periods that have events.
func newRowSorter(q *Query, data period.Span) (*rowSorter, error) {
	r := &rowSorter{query: q, sorter: distinct.NewSorter(q.share(1), q.Read.Temp, q.Read.Threads), starts: []int64{0}, best: map[int][]int64{}}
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
	if index < r.firstShown || !r.mayBeInTop(index, uniques.Count) {
		return nil
	}
	r.key = appendFalling(appendFalling(appendFalling(r.key[:0], int64(len(r.starts)-index)), uniques.Count), events)
	r.key = append(r.key, group...)
	if !r.query.Approx {
		return r.sorter.Add(r.key, nil)
	}
	var interval [16]byte
	binary.BigEndian.PutUint64(interval[:], uint64(uniques.Low))
	binary.BigEndian.PutUint64(interval[8:], uint64(uniques.High))
	return r.sorter.Add(r.key, interval[:])
}

// mayBeInTop spares the sorter the rows that enough others of their period have beaten already.
func (r *rowSorter) mayBeInTop(index int, uniques int64) bool {
	const maxKept = 100_000 // which keeps best small
	top := r.query.Top
	if top == 0 || top > 1000 || top*len(r.starts) > maxKept {
		return true
	}
	best := r.best[index]
	if len(best) == top && uniques <= best[0] {
		return uniques == best[0]
	}
	if len(best) == top {
		best = slices.Delete(best, 0, 1)
	}
	at, _ := slices.BinarySearch(best, uniques)
	r.best[index] = slices.Insert(best, at, uniques)
	return true
}

// A number below shortNumbers is one byte. A larger one is that plus its length, and then its bytes.
const shortNumbers = 0xf0

// appendFalling writes a number that is not negative, with all its bits flipped.
func appendFalling(dst []byte, n int64) []byte {
	if n < shortNumbers {
		return append(dst, ^byte(n))
	}
	length := (bits.Len64(uint64(n)) + 7) / 8
	dst = append(dst, ^byte(shortNumbers+length))
	for i := length - 1; i >= 0; i-- {
		dst = append(dst, ^byte(n>>(8*i)))
	}
	return dst
}

func cutFalling(key []byte) (n int64, rest []byte) {
	if ^key[0] < shortNumbers {
		return int64(^key[0]), key[1:]
	}
	end := 1 + int(^key[0]-shortNumbers)
	for _, c := range key[1:end] {
		n = n<<8 | int64(^c)
	}
	return n, key[end:]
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
		current, inPeriod = index, 0
		if q.Per != "" && index < len(r.starts) {
			label = q.calendar().Label(r.starts[index])
		}
		return nil
	}
	row := api.Row{Count: newCount(0, exactly(0), true)}
	if len(q.By) > 0 {
		row.By = map[string]string{}
	}
	err := r.sorter.Drain(ctx, func(key, value []byte) error {
		later, key := cutFalling(key)
		if index := len(r.starts) - int(later); index != current {
			if err := moveTo(index); err != nil {
				return err
			}
		}
		inPeriod++
		if q.Top > 0 && inPeriod > q.Top {
			return nil
		}
		count, key := cutFalling(key)
		events, group := cutFalling(key)
		uniques := exactly(count)
		if q.Approx {
			uniques.Low, uniques.High = int64(binary.BigEndian.Uint64(value)), int64(binary.BigEndian.Uint64(value[8:]))
		}
		row.Period, *row.Events, *row.High = label, events, uniques.High
		row.Uniques, row.Low, row.Exact = count, uniques.Low, !q.Approx || count == 0
		if len(q.By) == 1 {
			row.By[q.By[0]] = string(group)
		} else if len(q.By) > 1 {
			for i, part := range input.Split(string(group), len(q.By)) {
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
