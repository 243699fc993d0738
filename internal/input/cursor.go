package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/unpack"
	"github.com/uniques-dev/uniques/internal/input/weblog"
)

// Cursor steps through a reader's one input in order, for a caller that keeps its
// place in it. Offsets are in the decompressed and decoded text, and start again
// with each file of an archive. It serves one goroutine.
type Cursor struct {
	reader  *Reader
	batcher batcher
	job     job
	resumed bool
}

// NewCursor is in place of Scan.
func (r *Reader) NewCursor() *Cursor {
	r.hasCursor = true
	if table := r.first.asParquet(); table != nil {
		table.AddLines()
	}
	return &Cursor{reader: r, batcher: r.newBatcher()}
}

// Next moves to the next chunk, and returns its text and where that starts. After the last it returns io.EOF.
func (c *Cursor) Next() (text []byte, offset int64, err error) {
	if c.job.Release != nil {
		c.job.Release()
	}
	var ok bool
	if c.job, ok = c.reader.next(c.job.Buffer()); !ok {
		if err = c.reader.failure; err == nil {
			err = c.reader.ctx.Err()
		}
		if err == nil {
			err = io.EOF
		}
		return nil, 0, err
	}
	if c.job.source.Sketch != nil {
		return nil, 0, fmt.Errorf("%s: a sketch has no events", c.job.source.Name)
	}
	return c.job.Data, c.job.Offset, nil
}

// FirstRecord returns the chunk's first record, readable or not, that starts at an offset or later, or nil.
func (c *Cursor) FirstRecord(from int64) []byte {
	plan, data := c.job.source.plan, c.job.Data
	p, r := plan.newParser(), record.Row{Values: make([][]byte, len(plan.names))}
	p.Begin(c.job.Section)
	for at := 0; at < len(data); {
		n, err := p.Parse(data[at:], &r)
		if !errors.Is(err, record.ErrNoRecord) && c.job.Offset+int64(at) >= from {
			return append([]byte{}, idrule.Trim(data[at:at+n])...)
		}
		at += n
	}
	return nil
}

// IsAtEnd reports whether the input may end with this chunk, at least for now.
func (c *Cursor) IsAtEnd() bool {
	if table := c.job.source.asParquet(); table != nil {
		return table.IsAtEnd()
	}
	chunker := &c.job.source.chunker
	return chunker.live || chunker.atEOF && record.CountLines(chunker.unread) == 0 || !chunker.atEOF && len(chunker.unread) == 0
}

// Parse returns the chunk's records that start at an offset or later, and where
// the last whole one ends, or 0. A last line that is both unended and unreadable
// is not whole, since its writer may yet finish it.
func (c *Cursor) Parse(from int64) (_ *Batch, end int64, err error) {
	b, r := &c.batcher, c.reader
	b.skip, c.resumed = int(max(from-c.job.Offset, 0)), from > 0
	chunk := c.job.Chunk
	if chunk.Decode != nil {
		chunk = skipLines(chunk, b.skip)
	}
	if err := b.fill(c.job.source, chunk); err != nil {
		return nil, 0, fmt.Errorf("%s: %w", c.job.source.Name, err)
	}
	r.note(c.job, &b.notes)
	// The first few lines of a live input are no measure of it.
	const enough = 100
	notes, live := c.job.notes, c.job.source.chunker.live
	if r.options.Strict && b.notes.skipped > 0 || !c.resumed && notes.skipped > notes.read && (notes.skipped > enough || !live && b.end > 0) {
		_, err = summarize(r.files, nil, r.options.Strict)
	}
	if b.end > 0 {
		end = c.job.Offset + int64(b.end)
	}
	return &b.batch, end, err
}

// Check is for the end of the input. It fails if a field has never turned up, or if most of a whole file was unreadable.
func (c *Cursor) Check() error {
	hasRecords := slices.ContainsFunc(c.reader.files, func(f *fileNotes) bool { return f.read+f.skipped > 0 })
	if c.resumed || !hasRecords {
		return nil // a few new lines are no measure of the file
	}
	_, err := summarize(c.reader.files, nil, false)
	return cmp.Or(err, c.reader.MissingField())
}

// Summary reports on the records that were parsed.
func (c *Cursor) Summary() Summary {
	var files []*fileNotes
	for _, f := range c.reader.files {
		files = append(files, &fileNotes{read: f.skipped, skipped: f.skipped, problems: f.problems, remarks: f.remarks})
	}
	summary, _ := summarize(files, c.reader.warnings, false) // with no more skipped than read, it cannot fail
	return summary
}

// IsText reports whether a file's bytes are its records as they are, so that it can be followed as it grows.
func IsText(file io.ReaderAt) bool { return !unpack.IsPacked(file) && !startsLikeParquet(file) }

// IsWebLog reports whether the source has the web log's fields.
func (s *Source) IsWebLog() bool {
	_, ok := s.layout.(*weblog.Log)
	return ok
}
