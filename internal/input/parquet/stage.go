package parquet

import (
	"context"

	"github.com/uniques-dev/uniques/internal/memory/spill"
)

// stager is for row groups whose columns do not fit in memory side by side. It copies them
// one after another to the temporary file, in small pages and with no dictionary.
type stager struct {
	pages  *spill.Buffer // of the current group
	loader *loader       // has the room of one large page
	out    columnWriter
}

// stage returns the plan for a copy of a row group.
func (s *scanner) stage(ctx context.Context, g *groupPlan) (*groupPlan, error) {
	if s.stager == nil {
		const shares = 32 // most of the memory is for the page that is being copied
		s.stager = &stager{pages: s.options.Temp.NewBuffer(), loader: newLoader(1, 1, s.file.limit)}
		s.stager.out.pageBytes = int(min(max(s.file.limit/shares/int64(len(s.cursors)), 1<<10), maxPageBytes))
	}
	if s.current == nil || !s.current.isStaged {
		s.loader.moveSpare(nil)
	}
	pages := s.stager.pages
	pages.Reset()
	staged := &groupPlan{rowGroup: g.rowGroup, firstRow: g.firstRow, isStaged: true}
	g.dictionaries = nil // each goes with its column's pages
	for i := range s.cursors {
		column := s.cursors[i].column
		copied := chunk{start: pages.Size(), slots: g.chunks[column.first].slots}
		if err := s.copyColumn(ctx, column, g.pages[i], g.rows); err != nil {
			return nil, err
		}
		copied.end = pages.Size()
		if err := staged.addColumn(pages, copied, column, s.file.limit); err != nil {
			return nil, s.at(column, s.row, err)
		}
	}
	return staged, nil
}

func (s *scanner) copyColumn(ctx context.Context, column *node, pages []*page, rows int64) error {
	out := &s.stager.out
	out.column = column
	one := s.file.newScanner([]field{{node: column}}, ScanOptions{BlockBytes: out.pageBytes})
	one.loader = s.stager.loader
	one.loader.moveSpare(column)
	defer one.leavePage(&one.cursors[0])
	one.unplanned, one.row = nil, s.row
	g := &groupPlan{rowGroup: rowGroup{rows: rows}, pages: [][]*page{pages}}
	if dictionary := dictionaryOf(pages); dictionary != nil {
		g.dictionaries = []*page{dictionary}
	}
	if err := one.enter(g); err != nil {
		return err
	}
	var cell []byte
	for one.rowsLeft > 0 {
		b, err := one.cut()
		if err != nil {
			return err
		}
		slots := newSlotReader(b.spans[0])
		for range b.rows {
			cell = slots.appendCell(cell[:0])
			out.add(cell)
		}
		b.release()
		if one.rowsLeft == 0 {
			out.endPage()
		}
		if err := out.writePages(s.stager.pages); err != nil {
			return err
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
	}
	return nil
}
