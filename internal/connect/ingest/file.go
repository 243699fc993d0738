package ingest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input"
)

// SendFile sends what has not been counted of a file. Each file of an archive has
// marks of its own, so one that was sent before it was archived is known.
func (j *Job) SendFile(ctx context.Context, path string) error {
	walk := j.Read
	walk.Notify = j.Warn
	isArchive, err := input.EachEntry(ctx, input.Input{Name: path}, walk, func(name string, content *io.SectionReader) error {
		entry := rereadable{name: name, content: content, size: content.Size, options: j.Read}
		entry.options.Entries, entry.options.Progress = nil, nil // the walk has seen to both
		return j.sendOpenFile(ctx, entry, entry.fromStart)
	})
	if isArchive || err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // only read
	whole := newRereadable(file, j.Read)
	return j.sendOpenFile(ctx, whole, whole.fromStart)
}

// rereadable is a file, or an entry of an archive, that can be read again from its start.
type rereadable struct {
	name    string
	content io.ReaderAt
	size    func() int64
	options input.Options
}

func newRereadable(file *os.File, options input.Options) rereadable {
	size := func() int64 {
		info, err := file.Stat()
		if err != nil {
			return math.MaxInt64 // reading finds the end, or the error
		}
		return info.Size()
	}
	return rereadable{name: file.Name(), content: file, size: size, options: options}
}

// fromStart reads as much as there is now.
func (r rereadable) fromStart() io.Reader { return io.NewSectionReader(r.content, 0, r.size()) }

// sendOpenFile starts again whenever another ingest of the same file has got ahead.
func (j *Job) sendOpenFile(ctx context.Context, file rereadable, read func() io.Reader) error {
	for {
		p, err := j.open(ctx, input.Input{Name: file.name, Reader: read()}, file.options)
		if err != nil {
			return err
		}
		if err = p.loadLists(); err == nil {
			err = p.sendMarked(ctx, file)
			// What was read before a failure still counts.
			err = cmp.Or(p.flush(ctx), err)
		}
		if err == nil {
			// One bad file does not stop the following of those after it.
			if err = p.cursor.Check(); err != nil && file.options.Live {
				j.Warn(err.Error())
				err = nil
			}
		}
		p.close()
		if !errors.Is(err, api.ErrConflict) {
			return err
		}
	}
}

// prefixHash hashes a file's text as it goes by.
type prefixHash struct {
	hasher xxh3.Hasher
	offset int64
}

func newPrefixHash(source *input.Source) *prefixHash {
	h := &prefixHash{}
	h.hasher.Reset()
	if source != nil {
		h.advance(source.Header, 0)
	}
	return h
}

// advance takes in what is new of a chunk that starts at an offset.
func (h *prefixHash) advance(text []byte, start int64) {
	h.advanceTo(text, start, start+int64(len(text)))
}

// advanceTo is advance, but no further than another offset.
func (h *prefixHash) advanceTo(text []byte, start, to int64) {
	to = min(to, start+int64(len(text)))
	if to > h.offset {
		_, _ = h.hasher.Write(text[h.offset-start : to-start]) // it never fails
		h.offset = to
	}
}

func (h *prefixHash) mark() api.FileMark {
	sum := h.hasher.Sum128().Bytes()
	return api.FileMark{Offset: h.offset, Hash: hex.EncodeToString(sum[:])}
}

var errChanged = errors.New("the file was rewritten while it was being read; run the command again")

func (p *pass) sendMarked(ctx context.Context, file rereadable) error {
	hash := newPrefixHash(p.reader.First())
	var step *api.FileStep
	var known int64
	for {
		text, start, err := p.cursor.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if step == nil {
			if first := p.cursor.FirstRecord(0); first != nil {
				var isOldCopy bool
				if step, isOldCopy, err = p.findPlace(ctx, file, first); err != nil || isOldCopy {
					return err
				}
				if step.From != nil {
					known = step.From.Offset
				}
			}
		}
		// findPlace read the file by itself. Hashing the known part again proves that this reading skips the same bytes.
		hash.advanceTo(text, start, known)
		if hash.offset == known && known > start && hash.mark().Hash != step.From.Hash {
			return errChanged
		}
		if step != nil && start+int64(len(text)) > known {
			batch, end, err := p.cursor.Parse(known)
			if err != nil {
				return err
			}
			if end > 0 {
				hash.advanceTo(text, start, end)
				step.To = hash.mark()
				step.To.Ended = p.cursor.IsAtEnd()
				if err := p.send(ctx, batch, step); err != nil {
					return err
				}
				step.From = new(step.To)
			}
		}
		hash.advance(text, start)
	}
}

// findPlace returns the first step, which is from the furthest mark that the file has.
// An older copy of a known file has nothing to send.
func (p *pass) findPlace(ctx context.Context, file rereadable, firstRecord []byte) (step *api.FileStep, isOldCopy bool, err error) {
	name := sha256.Sum256(firstRecord)
	step = &api.FileStep{File: hex.EncodeToString(name[:16])}
	marks, err := p.API.FileMarks(ctx, p.Stream, step.File)
	step.Version = marks.Version
	if err != nil || len(marks.Marks) == 0 {
		return step, false, err
	}
	slices.SortFunc(marks.Marks, func(a, b api.FileMark) int { return cmp.Compare(a.Offset, b.Offset) })
	matched, endsThere, err := p.matchMarks(ctx, file, marks.Marks)
	var known int64
	for _, mark := range matched {
		if !mark.Passed {
			step.From, known = &mark, mark.Offset
		}
	}
	isOldCopy = endsThere && matched[len(matched)-1].Offset > known
	if isOldCopy {
		known = matched[len(matched)-1].Offset
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.summary.KnownBytes += known
	return step, isOldCopy, err
}

// matchMarks reads the file a second time. It returns the marks that the file has,
// and whether it certainly has no record after the last of those.
func (p *pass) matchMarks(ctx context.Context, file rereadable, marks []api.FileMark) (matched []api.FileMark, endsThere bool, err error) {
	quiet := &Job{Settings: p.Settings, Warn: func(string) {}}
	options := file.options
	options.Live, options.Progress = false, nil
	again, err := quiet.open(ctx, input.Input{Name: file.name, Reader: file.fromStart()}, options)
	if err != nil {
		return nil, false, err
	}
	defer again.close()
	hash := newPrefixHash(again.reader.First())
	for len(marks) > 0 || endsThere {
		text, start, err := again.cursor.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, false, err
		}
		for ; len(marks) > 0 && marks[0].Offset <= start+int64(len(text)); marks = marks[1:] {
			hash.advanceTo(text, start, marks[0].Offset)
			if hash.offset == marks[0].Offset && hash.mark().Hash == marks[0].Hash {
				matched, endsThere = append(matched, marks[0]), true
			}
		}
		hash.advance(text, start)
		endsThere = endsThere && again.cursor.FirstRecord(matched[len(matched)-1].Offset) == nil
	}
	return matched, endsThere, nil
}
