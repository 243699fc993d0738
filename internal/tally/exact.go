package tally

import (
	"context"
	"encoding/binary"

	"github.com/uniques-dev/uniques/internal/distinct"
	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/record"
	"github.com/uniques-dev/uniques/internal/turn"
)

// exactCellBytes is a cellCount on the heap, with room to grow and its garbage.
const exactCellBytes = 3 * 16

type cellCount struct{ events, uniques int64 }

// exactGroups sifts pairs of a cell's number and an id: each pair that passes is
// one more unique in its cell. Two things go to the visit log in place of that:
// cells that came after the dictionary was full, and rolling windows, which must
// see all the periods of an id together.
type exactGroups struct {
	cells   *cells
	pairs   *distinct.Sieve
	rolling bool

	gate    turn.Gate // guards the fields below it
	counts  []cellCount
	backlog *distinct.Backlog
	visits  *visitLog
}

func newExactGroups(q *Query, c *cells, sets *memory.Budget) *exactGroups {
	pairs := distinct.NewSieve(q.sieveConfig(sets))
	return &exactGroups{
		cells: c, pairs: pairs, rolling: q.Rolling > 1, backlog: pairs.NewBacklog(),
		visits: &visitLog{sorter: distinct.NewSorter(q.share(1), q.Read.Temp, q.Read.Threads)},
	}
}

func (g *exactGroups) newWorker() func(context.Context, *record.Batch, *distinct.Lookup) error {
	keys := g.pairs.NewKeys()
	var text []byte
	var pairs [][]byte
	return func(ctx context.Context, batch *record.Batch, cells *distinct.Lookup) error {
		text, pairs = text[:0], pairs[:0]
		for i, id := range batch.IDs[0] {
			if cell := cells.Numbers[i]; id != nil && cell != distinct.NoNumber {
				at := len(text)
				text = append(binary.AppendUvarint(text, uint64(cell)), id...)
				pairs = append(pairs, text[at:])
			}
		}
		keys.Reset()
		keys.AddAll(pairs)
		if err := g.pairs.Sift(ctx, batch.Turn, keys); err != nil {
			return err
		}
		return g.gate.Do(ctx, batch.Turn, func() error { return g.note(batch.IDs[0], cells, pairs, keys.Verdicts) })
	}
}

func (g *exactGroups) note(ids [][]byte, cells *distinct.Lookup, pairs [][]byte, verdicts []distinct.Verdict) (err error) {
	next := 0
	for i := 0; i < len(ids) && err == nil; i++ {
		cell := cells.Numbers[i]
		if cell == distinct.NoNumber {
			start, group := g.cells.split(cells.Keys[i])
			err = g.visits.add(group, ids[i], start, 1)
			continue
		}
		for int(cell) >= len(g.counts) {
			g.counts = append(g.counts, cellCount{})
		}
		if g.counts[cell].events++; ids[i] == nil {
			continue
		}
		switch verdict := verdicts[next]; {
		case verdict.IsDeferred():
			err = g.backlog.Push(verdict, pairs[next])
		case g.rolling:
			err = g.notePair(verdict, pairs[next])
		case verdict == distinct.Pass:
			g.counts[cell].uniques++
		}
		next++
	}
	return err
}

func (g *exactGroups) notePair(verdict distinct.Verdict, pair []byte) error {
	if verdict != distinct.Pass {
		return nil
	}
	cell, n := binary.Uvarint(pair)
	if !g.rolling {
		g.counts[cell].uniques++
		return nil
	}
	start, group := g.cells.split(g.cells.dictionary.Key(uint32(cell)))
	return g.visits.add(group, pair[n:], start, 0)
}

func (g *exactGroups) finish(ctx context.Context, rows *rowSorter) error {
	err := g.backlog.Replay(ctx, g.notePair)
	for cell := 0; cell < len(g.counts) && err == nil; cell++ {
		count := g.counts[cell]
		if start, group := g.cells.split(g.cells.dictionary.Key(uint32(cell))); g.rolling {
			err = g.visits.add(group, nil, start, count.events)
		} else {
			err = rows.add(rows.indexOf(start), group, count.events, exactly(count.uniques))
		}
	}
	if err != nil {
		return err
	}
	return g.visits.count(ctx, rows)
}

func (g *exactGroups) close() {
	g.pairs.Close()
	g.visits.sorter.Close()
}
