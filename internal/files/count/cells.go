package count

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/period"
)

// cells numbers the pairs of a period and a group that have events. A cell's key is
//
//	the period's start (8 bytes, absent without periods) | the group
type cells struct {
	query      *Query
	dictionary *distinct.Dictionary
	numberers  []*numberer
}

func newCells(q *Query, budget *memory.Budget, cellBytes int64) *cells {
	return &cells{query: q, dictionary: distinct.NewDictionary(budget, cellBytes, q.Read.Threads)}
}

func (c *cells) split(key []byte) (start int64, group []byte) {
	if c.query.Per == "" {
		return 0, key
	}
	return int64(binary.LittleEndian.Uint64(key)), key[8:]
}

// span runs from the first period with events into the last.
func (c *cells) span() period.Span {
	all := period.Span{Start: math.MaxInt64, End: math.MinInt64}
	for _, n := range c.numberers {
		all = period.Span{Start: min(all.Start, n.first), End: max(all.End, n.last+1)}
	}
	return all
}

// numberer finds the cells of one worker's batches.
type numberer struct {
	*cells
	periods     period.Finder
	first, last int64
	lookup      distinct.Lookup
	keys        []byte
}

func (c *cells) newNumberer() *numberer {
	n := &numberer{cells: c, periods: period.Finder{Calendar: c.query.calendar()}, first: math.MaxInt64, last: math.MinInt64}
	c.numberers = append(c.numberers, n)
	return n
}

func (n *numberer) number(ctx context.Context, batch *input.Batch) (*distinct.Lookup, error) {
	keys, text := n.lookup.Keys[:0], n.keys[:0]
	if n.query.Per == "" {
		keys = append(keys, batch.Groups[0]...)
	} else {
		first, last := n.first, n.last
		for i, t := range batch.Times {
			start, at := n.periods.Start(t), len(text)
			first, last = min(first, start), max(last, start)
			text = binary.LittleEndian.AppendUint64(text, uint64(start))
			if len(batch.Groups) > 0 {
				text = append(text, batch.Groups[0][i]...)
			}
			keys = append(keys, text[at:])
		}
		n.first, n.last = first, last
	}
	n.lookup.Keys, n.keys = keys, text
	return &n.lookup, n.dictionary.Number(ctx, batch.Seq, &n.lookup)
}
