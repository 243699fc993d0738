package count

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/inorder"
	"github.com/uniques-dev/uniques/internal/memory"
)

// exactCellBytes is a cellCount on the heap, with room to grow and its garbage.
const exactCellBytes = 3 * 16

type cellCount struct{ events, uniques int64 }

// exactGroups checks pairs of a cell's number and an id: each pair that passes is
// one more unique in its cell. Two things go to the visit log in place of that:
// cells that came after the dictionary was full, and rolling windows, which must
// see all the periods of an id together.
type exactGroups struct {
	cells   *cells
	pairs   *distinct.Set
	rolling bool

	gate    inorder.Gate // guards the fields below it
	counts  []cellCount
	backlog *distinct.Backlog
	visits  *visitLog
}

func newExactGroups(q *Query, c *cells, sets *memory.Budget) *exactGroups {
	pairs := distinct.NewSet(q.setConfig(sets))
	return &exactGroups{
		cells: c, pairs: pairs, rolling: q.Rolling > 1, backlog: pairs.NewBacklog(),
		visits: &visitLog{sorter: distinct.NewSorter(q.share(1), q.Read.Temp, q.Read.Threads)},
	}
}

// pairWorker is one worker's batch of pairs. Where an id has a number, its pair
// is a single word. Those of the other ids are text, and come after them.
type pairWorker struct {
	*exactGroups
	keys  *distinct.Keys
	words []int64
	texts [][]byte
	text  []byte
}

func (g *exactGroups) newWorker() groupWorker {
	return &pairWorker{exactGroups: g, keys: g.pairs.NewKeys()}
}

func (w *pairWorker) add(ctx context.Context, batch *input.Batch, cells *distinct.Lookup, idNumbers []uint32) error {
	// Locals, because the workers' structs may share a cache line.
	words, texts, text := w.words[:0], w.texts[:0], w.text[:0]
	for i, id := range batch.IDs[0] {
		switch cell := cells.Numbers[i]; {
		case id == nil || cell == distinct.NoNumber:
		case idNumbers[i] != distinct.NoNumber:
			words = append(words, int64(cell)<<32|int64(idNumbers[i]))
		default:
			at := len(text)
			text = appendPair(text, cell, id, distinct.NoNumber)
			texts = append(texts, text[at:])
		}
	}
	w.words, w.texts, w.text = words, texts, text
	w.keys.Reset()
	w.keys.AddInts(w.words)
	w.keys.AddAll(w.texts)
	if err := w.pairs.Check(ctx, batch.Seq, w.keys); err != nil {
		return err
	}
	if len(words) == batch.Len && batch.Len > 0 && !w.rolling && !slices.Max(w.keys.Verdicts).IsDeferred() {
		highest := slices.Max(cells.Numbers)
		return w.gate.Do(ctx, batch.Seq, func() error { w.notePlain(cells.Numbers, highest); return nil })
	}
	return w.gate.Do(ctx, batch.Seq, func() error { return w.note(batch.IDs[0], cells, idNumbers) })
}

// appendPair writes: cell (uvarint) | the id's stand-in.
func appendPair(dst []byte, cell uint32, id []byte, number uint32) []byte {
	return appendStandIn(binary.AppendUvarint(dst, uint64(cell)), id, number)
}

// appendStandIn writes 0 and an id's number, or 1 and the id. The first byte also keeps a pair from reading as a decimal word.
func appendStandIn(dst, id []byte, number uint32) []byte {
	if number == distinct.NoNumber {
		return append(append(dst, 1), id...)
	}
	return binary.LittleEndian.AppendUint32(append(dst, 0), number)
}

// notePlain is note for the usual batch, in which each record has a pair of one word and nothing went to disk.
func (w *pairWorker) notePlain(cells []uint32, highest uint32) {
	w.counts = distinct.Cover(w.counts, highest)
	counts, verdicts := w.counts, w.keys.Verdicts[:len(cells)]
	for i, cell := range cells {
		count := &counts[cell]
		count.events++
		count.uniques += int64(distinct.Repeat - verdicts[i]) // 1 for Pass
	}
}

func (w *pairWorker) note(ids [][]byte, cells *distinct.Lookup, idNumbers []uint32) error {
	for i, cell := range cells.Numbers {
		if cell != distinct.NoNumber {
			w.counts = distinct.Cover(w.counts, cell)
			w.counts[cell].events++
			continue
		}
		var standIn []byte
		if ids[i] != nil {
			at := len(w.text)
			w.text = appendStandIn(w.text, ids[i], idNumbers[i])
			standIn = w.text[at:]
		}
		start, group := w.cells.split(cells.Keys[i])
		if err := w.visits.add(group, standIn, start, 1); err != nil {
			return err
		}
	}
	var buffer [16]byte
	for i, verdict := range w.keys.Verdicts {
		var pair []byte
		switch {
		case i >= len(w.words):
			pair = w.texts[i-len(w.words)]
		case verdict.IsDeferred() || w.rolling:
			pair = appendPair(buffer[:0], uint32(w.words[i]>>32), nil, uint32(w.words[i]))
		default:
			var passed int64
			if verdict == distinct.Pass {
				passed = 1 // compiles to no branch
			}
			w.counts[uint32(w.words[i]>>32)].uniques += passed
			continue
		}
		if err := w.noteOrDefer(verdict, pair); err != nil {
			return err
		}
	}
	return nil
}

func (g *exactGroups) noteOrDefer(verdict distinct.Verdict, pair []byte) error {
	if verdict.IsDeferred() {
		return g.backlog.Push(verdict, pair)
	}
	return g.notePair(verdict, pair)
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
		if count.events == 0 {
			continue // no cell has this number
		}
		start, group := g.cells.split(g.cells.dictionary.Key(uint32(cell)))
		if g.rolling {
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
