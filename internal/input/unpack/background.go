package unpack

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

// blockBytes is the unit in which bytes are kept for later. It is enough for inflate to run at full speed.
const blockBytes = 256 << 10

type block [blockBytes]byte

var spareBlocks = sync.Pool{New: func() any { return new(block) }}

// A slot is the right to decompress one thing in the background, with a share of
// the memory: half for the output, and a quarter each for the window and the
// packed bytes. Nobody waits for a slot. Without one, the work is done in its turn.

// takeSlot reports whether a slot was free.
func (w *Walker) takeSlot() bool {
	select {
	case w.slots <- struct{}{}:
		return true
	default:
		return false
	}
}

func (w *Walker) returnSlot() { <-w.slots }

// shareBytes is a slot's share of memory. There are under two slots for each thread, and a third is left for garbage.
func (w *Walker) shareBytes() int64 { return w.options.MemoryBytes / int64(3*w.options.Threads) }

// isLight reports whether the file's windows leave the memory free for work in the background.
func (f *File) isLight() bool {
	return f.walker.options.MemoryBytes-f.spareBytes <= f.walker.shareBytes()/4
}

// readAhead starts to decompress a file whose turn has not come, if there is room.
func (f *File) readAhead() {
	if f.layers == 0 || !f.isLight() || !f.walker.takeSlot() {
		return
	}
	f.isAhead.Store(true)
	f.background = f.walker.readInBackground(f.source.r, f.aheadBytes)
	f.source.r = f.background
}

// backgroundReader reads the start of its source on a goroutine of its own. Once
// that has been used up, it reads the rest straight from the source, with no copy.
type backgroundReader struct {
	source     io.Reader
	blocks     chan []byte
	err        error // set before blocks is closed
	stopped    atomic.Bool
	returnSlot func()

	block  *block // being used up
	unread []byte // of block
}

// readInBackground reads up to maxBytes ahead. The caller has taken a slot for it.
func (w *Walker) readInBackground(source io.Reader, maxBytes int64) *backgroundReader {
	blocks := max(min(maxBytes, w.shareBytes()/2)/blockBytes, 1)
	b := &backgroundReader{source: source, blocks: make(chan []byte, blocks), returnSlot: sync.OnceFunc(w.returnSlot)}
	go func() {
		defer close(b.blocks)
		for ; blocks > 0 && b.err == nil && !b.stopped.Load() && w.ctx.Err() == nil; blocks-- {
			b.blocks <- b.fill(spareBlocks.Get().(*block)[:])
		}
	}()
	return b
}

// fill stops a little short of the end of a block, where a decompressor has no room to be fast.
func (b *backgroundReader) fill(into []byte) []byte {
	filled := 0
	for len(into)-filled > blockBytes/64 && b.err == nil {
		var n int
		n, b.err = b.source.Read(into[filled:])
		filled += n
	}
	return into[:filled]
}

func (b *backgroundReader) Read(p []byte) (int, error) {
	for len(b.unread) == 0 {
		if b.block != nil {
			spareBlocks.Put(b.block)
			b.block = nil
		}
		next, ok := <-b.blocks
		if !ok {
			b.returnSlot()
			if b.err != nil {
				return 0, b.err
			}
			return b.source.Read(p)
		}
		b.block, b.unread = (*block)(next[:blockBytes]), next
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

// stop returns once the goroutine has left the source alone.
func (b *backgroundReader) stop() {
	b.stopped.Store(true)
	for range b.blocks {
	}
	b.returnSlot()
}

// A part is a piece of a compressed stream that needs no other: some zstd frames, or an xz block.
type part struct {
	io.Reader
	// isLoaded means that it has its packed bytes in memory. Otherwise it takes
	// them from the stream, so the next part cannot be found until it has been read.
	isLoaded bool
}

// partsReader reads the parts of a stream in order, and decompresses several at once where it can.
type partsReader struct {
	layer *layer
	// next returns the next part, or io.EOF. It loads one whose window and packed bytes are each within loadBytes.
	next func(loadBytes int64) (part, error)

	queue []part
	err   error // of next
}

func (r *partsReader) Read(p []byte) (int, error) {
	for {
		r.fillQueue()
		if len(r.queue) == 0 {
			return 0, r.err
		}
		n, err := r.queue[0].Read(p)
		if errors.Is(err, io.EOF) {
			r.queue[0] = part{}
			r.queue, err = r.queue[1:], nil
		}
		if n > 0 || err != nil {
			return n, err
		}
	}
}

func (r *partsReader) fillQueue() {
	// Tools that write parts make them of some tens of MiB at most, before packing.
	const maxLoadBytes = 16 << 20
	file, w := r.layer.file, r.layer.file.walker
	for r.err == nil && len(r.queue) < w.options.Threads {
		if len(r.queue) > 0 && !r.queue[len(r.queue)-1].isLoaded {
			return
		}
		var loadBytes int64
		hasSlot := w.options.Threads > 1 && r.layer.isOutermost && !file.isAhead.Load() && w.takeSlot()
		if hasSlot {
			loadBytes = min(w.shareBytes()/4, maxLoadBytes)
		} else if len(r.queue) > 0 {
			return
		}
		var next part
		next, r.err = r.next(loadBytes)
		if next.isLoaded {
			next.Reader = w.readInBackground(next.Reader, r.layer.codec.aheadBytes)
		} else if hasSlot {
			w.returnSlot()
		}
		if r.err == nil {
			r.queue = append(r.queue, next)
		}
	}
}
