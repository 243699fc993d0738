// Package unpack takes the compression and the archives off inputs. Package
// input calls it before it looks at the format of what is inside.
//
// A [Walker] turns a list of inputs into a series of plain files: one for an
// input that is plain or compressed, and one for each entry of a zip or tar.
// The files always come in order. While one is being read, those after it may be
// decompressed in the background, which changes nothing but the time taken.
//
// An entry's name is only ever shown and matched. It is never used as a path.
package unpack

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/uniques-dev/uniques/internal/memory/spill"
)

const (
	// maxDepth is how many archives may lie one inside another.
	maxDepth = 3
	// maxThreads bounds the files that are open ahead of their turn.
	maxThreads = 16
)

// Options says how to unpack.
type Options struct {
	// Entries are patterns that choose among the files of an archive. See [CheckPatterns].
	Entries []string
	// Binary is for data whose first bytes may equal a magic number by chance.
	Binary bool
	// Live is for a pipe that may pause: no more of it is awaited than is needed.
	Live bool

	Threads     int
	MemoryBytes int64       // for decompressors, and what they have made ahead of its turn
	Temp        *spill.File // for [File.RandomAccess]

	// Pipe, if set, wraps each input that is not a regular file.
	Pipe func(io.Reader) io.Reader
	// Progress, if set, is told of each number of bytes read from an input, from any goroutine.
	Progress func(bytes int)
	// Warn is told, during Next, of what is passed over in the named file.
	Warn func(name, message string)
}

// Walker gives the plain files of some inputs, in order. It serves one goroutine at a time.
type Walker struct {
	ctx     context.Context
	options Options
	// levels has the list of inputs first, and then each archive that the walk is inside.
	levels []*level
	// slots has an element for each piece of work in the background.
	slots chan struct{}

	inputs  int
	entries int   // how many files have come out of archives
	noMatch error // about the first archive in which the patterns chose nothing
}

// An entry is a file that has been listed: an input, or a member of an archive.
type entry struct {
	name string
	open func(*File) error
	// isIndependent means that it can be read at any time, and not only until the next is listed.
	isIndependent bool
	// warning, if set, says why there is nothing to open.
	warning string

	file *File // once it is open
	err  error // of listing or opening it; io.EOF follows the last entry
}

// A level is a list of entries that is being walked.
type level struct {
	archive *File // nil for the list of inputs
	list    func() (entry, error)
	ahead   []entry // listed before their turn

	entriesBefore int      // the walker's count at the start
	passedOver    []string // the first few names that were not chosen
}

// NewWalker returns a walker that stops when ctx ends. It must be closed.
func NewWalker(ctx context.Context, inputs []Input, options Options) *Walker {
	options.Threads = min(max(options.Threads, 1), maxThreads)
	if options.Live {
		options.Threads = 1
	}
	w := &Walker{ctx: ctx, options: options, inputs: len(inputs)}
	// One file's parts may be on every core, and a later file on every core but one.
	w.slots = make(chan struct{}, 2*options.Threads-1)
	w.levels = []*level{{list: listInputs(inputs)}}
	return w
}

// Next returns the next file, or io.EOF. The caller must have finished with the
// last one's Content, and must close each. Other errors name the file, and end the walk.
func (w *Walker) Next() (*File, error) {
	for len(w.levels) > 0 {
		l := w.levels[len(w.levels)-1]
		e := w.take(l)
		switch {
		case errors.Is(e.err, io.EOF):
			w.leave(l)
		case e.err != nil:
			return nil, e.err
		case e.warning != "":
			w.options.Warn(l.nameOf(e), e.warning)
		default:
			file, err := w.visit(l, e)
			if file != nil || err != nil {
				return file, err
			}
		}
	}
	if w.entries == 0 && w.noMatch != nil {
		return nil, w.noMatch
	}
	return nil, io.EOF
}

// Close stops the work in the background, and releases all but the files that Next has returned.
func (w *Walker) Close() {
	for _, l := range w.levels {
		for _, e := range l.ahead {
			if e.file != nil {
				e.file.Close()
			}
		}
		if l.archive != nil {
			l.archive.Close()
		}
	}
	w.levels = nil
}

// take returns the level's next entry, opened.
func (w *Walker) take(l *level) entry {
	var e entry
	if len(l.ahead) > 0 {
		e, l.ahead = l.ahead[0], l.ahead[1:]
	} else {
		e = w.listChosen(l)
	}
	if e.file == nil && e.err == nil && e.open != nil {
		w.open(l, &e)
	}
	return e
}

// listChosen lists entries until one is chosen, or may hold one that is.
func (w *Walker) listChosen(l *level) entry {
	for {
		e, err := l.list()
		if err != nil {
			return entry{err: fmt.Errorf("%s: %w", l.name(), err)}
		}
		if l.archive == nil {
			return e
		}
		path := l.archive.pathOf(e.name)
		if isChosen(path, w.options.Entries) || isChosen(path, nil) && hasArchiveName(path) {
			return e
		}
		if len(l.passedOver) <= shownNames {
			l.passedOver = append(l.passedOver, printable(path))
		}
	}
}

// open opens an entry as far as its first layer of compression. It decompresses nothing yet.
func (w *Walker) open(l *level, e *entry) {
	file := w.newFile(l.archive, l.nameOf(*e), e.name)
	err := e.open(file)
	if err == nil && file.layers == 0 {
		_, err = file.decompressOnce()
	}
	if err != nil {
		file.Close()
		e.err = fmt.Errorf("%s: %w", file.Name, err)
		return
	}
	e.file = file
}

// visit returns an entry's file if it is a plain one to read. If it is an archive, the walk goes into it.
func (w *Walker) visit(l *level, e entry) (*File, error) {
	file := e.file
	file.isAhead.Store(false)
	if e.isIndependent && file.isLight() {
		w.lookAhead(l)
	}
	list, err := file.unpack()
	switch {
	case err != nil:
		file.Close()
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	case list != nil:
		w.levels = append(w.levels, &level{archive: file, list: list, entriesBefore: w.entries})
		return nil, nil
	case !file.IsEntry():
		return file, nil
	case !isChosen(file.path, w.options.Entries): // it only had an archive's name
		file.Close()
		return nil, nil
	}
	w.entries++
	return file, nil
}

// lookAhead starts to decompress the level's coming entries. It stops at the first that is not fit for that.
func (w *Walker) lookAhead(l *level) {
	for len(l.ahead) < w.options.Threads-1 {
		if len(l.ahead) > 0 {
			last := l.ahead[len(l.ahead)-1].file
			if last == nil || last.background == nil {
				return
			}
		}
		e := w.listChosen(l)
		if e.isIndependent {
			w.open(l, &e)
		}
		if e.file != nil {
			e.file.readAhead()
		}
		l.ahead = append(l.ahead, e)
	}
}

// leave ends a level. An input in which nothing was read must not pass in silence.
func (w *Walker) leave(l *level) {
	w.levels = w.levels[:len(w.levels)-1]
	if l.archive == nil {
		return
	}
	l.archive.Close()
	if l.archive.IsEntry() || w.entries > l.entriesBefore {
		return
	}
	message := describeNoMatch(w.options.Entries, l.passedOver)
	if len(w.options.Entries) > 0 && w.noMatch == nil {
		w.noMatch = fmt.Errorf("%s: %s", l.archive.Name, message)
	}
	if len(w.options.Entries) == 0 || w.inputs > 1 {
		w.options.Warn(l.archive.Name, message)
	}
}

func (l *level) name() string {
	if l.archive == nil {
		return "the inputs"
	}
	return l.archive.Name
}

// nameOf returns what messages call an entry.
func (l *level) nameOf(e entry) string {
	if l.archive == nil {
		return e.name
	}
	return l.archive.Name + "/" + printable(cleanPath(e.name))
}
