// Package count counts the events and uniques of files, in all and by period and group.
package count

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/files"
	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/period"
)

// Query is what to count.
type Query struct {
	files.Work

	By      []string
	Per     period.Grain
	Rolling int // each row covers this many periods
	Top     int // groups to keep in each period; 0 is all

	Approx     bool
	WantSketch bool
}

func (q *Query) hasRows() bool { return len(q.By) > 0 || q.Per != "" }

// looksBack reports whether the first rows reach back before the range.
func (q *Query) looksBack() bool { return q.Rolling > 1 && q.Span.Start != period.Always.Start }

func (q *Query) calendar() period.Calendar { return period.Calendar{Grain: q.Per, Zone: q.Read.Zone} }

// share returns a budget of so many eighths of the memory.
func (q *Query) share(eighths int64) *memory.Budget {
	return memory.NewBudget(q.TableBytes / 8 * eighths)
}

func (q *Query) setConfig(budget *memory.Budget) distinct.Config {
	return distinct.Config{Remember: true, Budget: budget, Temp: q.Read.Temp, Threads: q.Read.Threads}
}

func (q *Query) selection() input.Selection {
	selection := input.Selection{
		IDs: []input.ID{q.ID}, ClientByDefault: true, Where: q.Where,
		Times: q.Per != "" || q.Span != period.Always, Span: q.Span,
		Ints: !q.Approx && !q.WantSketch && q.Lists.IsEmpty(),
	}
	if len(q.By) > 0 {
		selection.Groups = [][]string{q.By}
	}
	if q.looksBack() {
		selection.Span.Start = q.calendar().Back(q.Span.Start, q.Rolling-1)
	}
	return selection
}

// Result is a finished count. It must be closed.
type Result struct {
	// Reply has all but the rows, which may be more than fit in memory.
	Reply  api.CountReply
	Sketch *hll.Sketch // if it was wanted
	rows   *rowSorter
}

// EachRow visits the rows in order. It can be called once. What a row points to is valid only during its visit.
func (r *Result) EachRow(ctx context.Context, visit func(api.Row) error) error {
	if r.rows == nil {
		return nil
	}
	return r.rows.each(ctx, visit)
}

// Close frees the rows.
func (r *Result) Close() {
	if r.rows != nil {
		r.rows.sorter.Close()
	}
}

// counter is the state of one count that its workers share.
type counter struct {
	Query
	ids    *distinct.Set // nil when estimating
	cells  *cells        // nil without rows
	groups groupCounter

	events, noID atomic.Int64
	sketches     []*hll.Sketch // one for each worker
	readSketch   atomic.Bool
}

// groupCounter counts the uniques of each cell, exactly or not.
type groupCounter interface {
	newWorker() groupWorker
	finish(ctx context.Context, rows *rowSorter) error
	close()
}

// groupWorker takes one worker's batches, with the numbers of their records' cells and ids.
type groupWorker interface {
	add(ctx context.Context, batch *input.Batch, cells *distinct.Lookup, idNumbers []uint32) error
}

// Count reads the inputs.
func Count(ctx context.Context, q Query) (*Result, error) {
	q.Span, q.Rolling, q.Read.Zone = cmp.Or(q.Span, period.Always), max(q.Rolling, 1), cmp.Or(q.Read.Zone, time.UTC)
	selection := q.selection()
	selection.Condense = !q.hasRows() && q.Lists.IsEmpty()
	reader, err := input.Open(ctx, q.Inputs, q.Read, selection)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	if first := reader.First(); first != nil && first.Sketch != nil {
		q.Approx = true
	}
	var lists *listFilter
	if !q.Lists.IsEmpty() {
		if lists, err = newListFilter(&q, reader); err != nil {
			return nil, err
		}
		defer lists.set.Close()
		q.TableBytes /= 2 // the lists have the other half
	}
	c := newCounter(q)
	defer c.close()
	var summary input.Summary
	if lists == nil {
		summary, err = reader.Scan(c.newConsumer)
	} else {
		summary, err = lists.scan(ctx, reader, c.newConsumer)
	}
	if err != nil {
		return nil, err
	}
	return c.finish(ctx, summary)
}

func newCounter(q Query) *counter {
	c := &counter{Query: q}
	sets := q.share(8)
	switch {
	case !q.hasRows():
	case q.Approx:
		budget := q.share(7)
		c.cells = newCells(&c.Query, budget, approxCellBytes)
		c.groups = &approxGroups{cells: c.cells, budget: budget}
	default:
		sets = q.share(4)
		c.cells = newCells(&c.Query, q.share(2), exactCellBytes)
		c.groups = newExactGroups(&c.Query, c.cells, sets)
	}
	if !q.Approx {
		config := q.setConfig(sets)
		// An id that is only seen before the range is not in the total, so it could have no number there.
		config.Numbered = q.hasRows() && !q.looksBack()
		c.ids = distinct.NewSet(config)
	}
	return c
}

func (c *counter) close() {
	if c.ids != nil {
		c.ids.Close()
	}
	if c.cells != nil {
		c.groups.close()
		c.cells.dictionary.Close()
	}
}

func (c *counter) newConsumer() input.Consumer {
	total := totalWorker{counter: c, sketch: new(hll.Sketch)}
	c.sketches = append(c.sketches, total.sketch)
	if c.ids != nil {
		total.keys = c.ids.NewKeys()
	}
	if c.cells == nil {
		return total.add
	}
	numberer, groups := c.cells.newNumberer(), c.groups.newWorker()
	return func(ctx context.Context, batch *input.Batch) error {
		if err := total.add(ctx, batch); err != nil {
			return err
		}
		cells, err := numberer.number(ctx, batch)
		if err != nil {
			return err
		}
		return groups.add(ctx, batch, cells, total.idNumbers(batch))
	}
}

func (c *counter) finish(ctx context.Context, summary input.Summary) (*Result, error) {
	result := &Result{Sketch: new(hll.Sketch), Reply: api.CountReply{
		TZ: c.Read.Zone.String(), NoID: c.noID.Load(), Skipped: summary.Skipped, Warnings: summary.Warnings,
	}}
	for _, sketch := range c.sketches {
		result.Sketch.Merge(sketch)
	}
	if c.ids != nil {
		c.ids.Close() // before the groups' own set takes the whole budget that they share
	}
	if c.cells != nil {
		c.cells.dictionary.DropTables()
		var err error
		if result.rows, err = newRowSorter(&c.Query, c.cells.span()); err != nil {
			return nil, err
		}
		if err := c.groups.finish(ctx, result.rows); err != nil {
			result.Close()
			return nil, err
		}
	}
	switch events := c.events.Load(); {
	case c.readSketch.Load():
		result.Reply.Total = newCount(0, result.Sketch.Estimate(), false)
		result.Reply.Total.Events = nil
	case c.Approx:
		result.Reply.Total = newCount(events, result.Sketch.Estimate().AtMost(events), false)
	default:
		if err := c.ids.Resolve(ctx); err != nil {
			result.Close()
			return nil, err
		}
		result.Reply.Total = newCount(events, exactly(c.ids.Passed()), true)
	}
	return result, nil
}

func exactly(n int64) hll.Estimate { return hll.Estimate{Count: n, Low: n, High: n} }

// newCount also calls an empty sketch exact, since any id would have set a register.
func newCount(events int64, uniques hll.Estimate, exact bool) api.Count {
	return api.Count{Events: &events, Uniques: uniques.Count, Exact: exact || uniques.Count == 0, Low: uniques.Low, High: &uniques.High}
}
