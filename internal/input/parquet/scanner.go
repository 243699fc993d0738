package parquet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/memory/spill"
)

// ScanOptions says what reading a table may use.
type ScanOptions struct {
	Threads    int
	BlockBytes int         // about how much the values of a block come to
	Temp       *spill.File // for a row group that does not fit in memory
	// Explain puts a fault in the words of the caller.
	Explain func(error) error
}

// scanner cuts a file into blocks of rows, in order. Meanwhile other goroutines load the pages
// that come next, of this row group and of later ones. It serves one goroutine at a time.
type scanner struct {
	file    *File
	options ScanOptions
	places  []int // for each of the file's columns, its place among the cursors, if it is read
	cursors []cursor
	loader  *loader
	stager  *stager // nil until a row group does not fit

	unplanned []rowGroup
	planned   []*groupPlan
	current   *groupPlan
	rowsLeft  int64 // in the current group
	row       int64
}

// groupPlan is the pages of the wanted columns in a row group.
type groupPlan struct {
	rowGroup
	firstRow     int64
	pages        [][]*page // for each cursor
	dictionaries []*page
	memory       int64 // to hold the largest page of each column, and its dictionary
	isStaged     bool  // its pages are copies, see stager
	err          error
}

// cursor is how far one column has been cut into blocks.
type cursor struct {
	column      *node
	rest        []*page
	page        *page
	slot, value int
	rows        int // that start in the rest of the page
}

// block is some rows, in the pages that hold them. Those stay in memory until it is released.
type block struct {
	first int64 // the number of rows before it
	rows  int

	scanner *scanner
	spans   [][]span // for each cursor: one, unless a list goes on in the next page
}

// span is a range of a page's slots.
type span struct {
	*page
	from, to   int
	firstValue int
}

func (b *block) spansOf(column int) []span { return b.spans[b.scanner.places[column]] }

// release lets the block's pages be used again.
func (b *block) release() {
	for _, spans := range b.spans {
		for _, s := range spans {
			b.scanner.loader.release(s.page)
		}
	}
	b.spans = nil
}

// newScanner returns a scanner of the columns that the fields need.
func (f *File) newScanner(fields []field, options ScanOptions) *scanner {
	wanted := make([]bool, len(f.columns))
	for _, each := range fields {
		for i := each.node.first; i < each.node.end; i++ {
			wanted[i] = true
		}
	}
	s := &scanner{file: f, options: options, places: make([]int, len(f.columns)), unplanned: f.groups}
	for i, column := range f.columns {
		if wanted[i] {
			s.places[i] = len(s.cursors)
			s.cursors = append(s.cursors, cursor{column: column})
		}
	}
	s.loader = newLoader(options.Threads, len(s.cursors), f.limit)
	return s
}

// next returns the next block, or io.EOF.
func (s *scanner) next(ctx context.Context) (*block, error) {
	for s.rowsLeft == 0 {
		if err := s.nextGroup(ctx); err != nil {
			return nil, err
		}
	}
	return s.cut()
}

// cut takes a block from the current group. It ends no later than the first of the columns' pages does.
func (s *scanner) cut() (*block, error) {
	rows, rowBytes := int(min(s.rowsLeft, record.MaxChunkRecords)), 1
	for i := range s.cursors {
		c := &s.cursors[i]
		if c.rows == 0 {
			if err := s.nextPage(c); err != nil {
				return nil, err
			}
		}
		if c.rows == 0 || c.column.maxRep > 0 && c.page.reps[c.slot] != 0 {
			return nil, s.at(c.column, s.row, damaged("a list has no start"))
		}
		rows = min(rows, c.rows)
		rowBytes += (c.page.valueBytes + 4) * int(c.page.slots) / c.page.rows
	}
	rows = min(rows, max(s.options.BlockBytes/rowBytes, 1))
	b := &block{first: s.row, rows: rows, scanner: s, spans: make([][]span, len(s.cursors))}
	for i := range s.cursors {
		c := &s.cursors[i]
		var err error
		if b.spans[i], err = s.take(c, rows); err != nil {
			return nil, err
		}
		if int64(rows) == s.rowsLeft && (c.rows > 0 || len(c.rest) > 0) {
			return nil, s.at(c.column, s.row, damaged("the column has more rows than its row group"))
		}
	}
	s.row += int64(rows)
	s.rowsLeft -= int64(rows)
	return b, nil
}

// take moves a cursor past some rows, which all start in its page.
func (s *scanner) take(c *cursor, rows int) ([]span, error) {
	c.rows -= rows
	if c.column.maxRep == 0 {
		return []span{c.advance(c.slot + rows)}, nil
	}
	end := c.slot
	for range rows {
		end = c.page.rowEnd(end + 1)
	}
	spans := []span{c.advance(end)}
	var memory int64
	for c.slot == int(c.page.slots) && len(c.rest) > 0 {
		if memory > s.file.limit {
			return nil, s.at(c.column, s.row, &MemoryError{"a list", 2 * memory})
		}
		if err := s.nextPage(c); err != nil {
			return nil, err
		}
		if c.page.reps[0] != 0 {
			spans = append(spans, c.advance(c.page.rowEnd(0)))
			memory += c.page.memory()
		}
	}
	return spans, nil
}

// rowEnd returns the first slot from a given one on that starts a row, or else the page's end.
func (p *page) rowEnd(slot int) int {
	if n := bytes.IndexByte(p.reps[slot:], 0); n >= 0 {
		return slot + n
	}
	return len(p.reps)
}

func (c *cursor) advance(to int) span {
	passed := span{page: c.page, from: c.slot, to: to, firstValue: c.value}
	c.page.holders.Add(1)
	c.value += c.page.countValues(c.slot, to)
	c.slot = to
	return passed
}

func (s *scanner) nextPage(c *cursor) error {
	if len(c.rest) == 0 {
		return s.at(c.column, s.row, damaged("the column has fewer rows than its row group"))
	}
	s.leavePage(c)
	p := c.rest[0]
	c.rest[0], c.rest = nil, c.rest[1:]
	if err := s.need(p); err != nil {
		return err
	}
	if p.dictionary != nil {
		p.valueBytes = p.dictionary.valueBytes
	}
	c.page, c.slot, c.value, c.rows = p, 0, 0, p.rows
	return nil
}

func (s *scanner) leavePage(c *cursor) {
	if c.page != nil {
		s.loader.release(c.page)
		c.page = nil
	}
}

// need loads a page, or waits for that, after setting others to work on those that follow.
func (s *scanner) need(p *page) error {
	s.loader.claim(p)
	for s.loader.startAhead(s.file.limit/2-2*s.current.memory) && s.canPlanAhead() {
		s.planNext()
	}
	if err := s.loader.load(p); err != nil {
		return s.at(p.column, s.row, err)
	}
	return nil
}

// at says where a fault is.
func (s *scanner) at(column *node, row int64, err error) error {
	if errors.Is(err, errDamaged) || errors.Is(err, errEncrypted) {
		return fmt.Errorf("%w (in the column %.100q, from row %d)", err, column.path, row+1)
	}
	return err
}

func (s *scanner) canPlanAhead() bool {
	last := s.current
	if len(s.planned) > 0 {
		last = s.planned[len(s.planned)-1]
	}
	return len(s.unplanned) > 0 && last.err == nil && s.fits(last) && !last.isStaged
}

// fits reports whether a group's columns can be read side by side. Workers may still hold one page
// of each while the scanner holds the next, and half of the limit is left for the heap's garbage.
func (s *scanner) fits(g *groupPlan) bool { return 2*g.memory <= s.file.limit/2 }

// planNext lists the pages of one more row group. A fault waits until the scanner gets there.
func (s *scanner) planNext() {
	g := &groupPlan{rowGroup: s.unplanned[0]}
	if len(s.planned) > 0 {
		before := s.planned[len(s.planned)-1]
		g.firstRow = before.firstRow + before.rows
	} else {
		g.firstRow = s.row + s.rowsLeft
	}
	s.unplanned, s.planned = s.unplanned[1:], append(s.planned, g)
	for i := 0; i < len(s.cursors) && g.err == nil; i++ {
		column := s.cursors[i].column
		if err := g.addColumn(s.file.r, g.chunks[column.first], column, s.file.limit); err != nil {
			g.err = s.at(column, g.firstRow, err)
		}
	}
	if g.err == nil && s.fits(g) {
		s.loader.enqueue(g.inOrderOfNeed())
	}
}

func (g *groupPlan) addColumn(r io.ReaderAt, c chunk, column *node, limit int64) error {
	if c.encrypted {
		return errEncrypted
	}
	if c.codec == codecLZO || c.codec > codecLZ4 {
		return errCodec
	}
	pages, err := listPages(r, c, column, limit)
	if err != nil {
		return err
	}
	memory := memoryOf(pages)
	if memory > limit {
		return &MemoryError{fmt.Sprintf("a page in the column %.100q", column.path), memory}
	}
	if dictionary := dictionaryOf(pages); dictionary != nil {
		g.dictionaries = append(g.dictionaries, dictionary)
	}
	g.pages, g.memory = append(g.pages, pages), g.memory+memory
	return nil
}

func dictionaryOf(pages []*page) *page {
	for _, p := range pages {
		if p.dictionary != nil {
			return p.dictionary
		}
	}
	return nil
}

// memoryOf returns what it takes to read a chunk one page at a time.
func memoryOf(pages []*page) (memory int64) {
	for _, p := range pages {
		memory = max(memory, p.memory())
	}
	if dictionary := dictionaryOf(pages); dictionary != nil {
		memory += dictionary.memory()
	}
	return memory
}

func (g *groupPlan) inOrderOfNeed() []*page {
	pages := slices.Concat(g.dictionaries, slices.Concat(g.pages...))
	slices.SortStableFunc(pages, func(a, b *page) int { return cmp.Compare(a.progress, b.progress) })
	return pages
}

func (s *scanner) nextGroup(ctx context.Context) error {
	for i := range s.cursors {
		s.leavePage(&s.cursors[i])
	}
	if len(s.planned) == 0 {
		if len(s.unplanned) == 0 {
			return io.EOF
		}
		s.planNext()
	}
	g := s.planned[0]
	s.planned[0], s.planned = nil, s.planned[1:]
	if g.err != nil {
		return g.err
	}
	if !s.fits(g) {
		var err error
		if g, err = s.stage(ctx, g); err != nil {
			return err
		}
		s.loader.enqueue(g.inOrderOfNeed())
	}
	return s.enter(g)
}

// close returns once nothing is being read, and gives the temporary space back.
func (s *scanner) close() {
	s.loader.running.Wait()
	if s.stager != nil {
		s.stager.pages.Release()
	}
}

func (s *scanner) enter(g *groupPlan) error {
	s.current, s.rowsLeft = g, g.rows
	for i := range s.cursors {
		s.cursors[i].rest = g.pages[i]
	}
	for _, dictionary := range g.dictionaries {
		if err := s.need(dictionary); err != nil {
			return err
		}
	}
	return nil
}
