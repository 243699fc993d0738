package parquet

import (
	"context"
	"io"
)

// stage is for a row group whose columns do not fit in memory side by side. It copies them
// one after another to the temporary file, in small pages and with no dictionary.
func (s *scanner) stage(ctx context.Context, g *groupPlan) (*groupPlan, error) {
	const shares = 8 // a page is held both packed and unpacked, two at a time, with as many ahead
	pageBytes := min(max(s.file.limit/shares/int64(len(s.cursors)), 1<<10), maxPageBytes)
	staged := &groupPlan{rowGroup: g.rowGroup, firstRow: g.firstRow, staged: s.options.Temp.NewBuffer()}
	s.loader.dropSpare()
	g.dictionaries = nil // each goes with its column's pages
	for i := range s.cursors {
		column := s.cursors[i].column
		copied := chunk{start: staged.staged.Size(), slots: g.chunks[column.first].slots}
		out := columnWriter{column: column, pageBytes: int(pageBytes)}
		if err := s.copyColumn(ctx, g.pages[i], g.rows, &out, staged.staged); err != nil {
			return nil, err
		}
		copied.end = staged.staged.Size()
		if err := staged.addColumn(staged.staged, copied, column, s.file.limit); err != nil {
			return nil, s.at(column, s.row, err)
		}
	}
	return staged, nil
}

func (s *scanner) copyColumn(ctx context.Context, pages []*page, rows int64, out *columnWriter, w io.Writer) error {
	one := s.file.newScanner([]field{{node: out.column}}, ScanOptions{BlockBytes: out.pageBytes})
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
		if err := out.writePages(w); err != nil {
			return err
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
	}
	return nil
}
