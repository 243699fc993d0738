package parquet

import (
	"maps"
	"slices"
	"sync"
)

// loader loads pages for a scanner, ahead of their use as far as threads and memory allow.
// Only load and release may be called from other goroutines than the scanner's.
type loader struct {
	limit int64
	idle  chan *decompressor // one for each thread

	queue      []*page // in the order that they will be needed
	aheadBytes int64
	aheadPages int // not counting dictionaries
	mostAhead  int
	running    sync.WaitGroup

	mu    sync.Mutex
	spare map[*node][]*content // by column, since a column's pages are of about one size
}

func newLoader(threads, columns int, limit int64) *loader {
	l := &loader{limit: limit, idle: make(chan *decompressor, max(threads, 1)), spare: map[*node][]*content{}}
	for range cap(l.idle) {
		l.idle <- new(decompressor)
	}
	if threads > 1 {
		l.mostAhead = columns + threads - 1
	}
	return l
}

func (l *loader) enqueue(pages []*page) {
	if l.mostAhead > 0 {
		l.queue = append(l.queue, pages...)
	}
}

func (p *page) dataPages() int {
	if p.kind == pageDictionary {
		return 0
	}
	return 1
}

// claim marks a page as the scanner's, until it releases it.
func (l *loader) claim(p *page) {
	p.holders.Add(1)
	p.isClaimed = true
	if p.isAhead {
		l.aheadBytes -= p.memory()
		l.aheadPages -= p.dataPages()
	}
}

// startAhead starts on pages that fit in so many bytes, and reports whether it ran out of pages.
func (l *loader) startAhead(room int64) (wantsMore bool) {
	for ; len(l.queue) > 0; l.queue[0], l.queue = nil, l.queue[1:] {
		p := l.queue[0]
		if p.isClaimed {
			continue
		}
		if l.aheadPages >= l.mostAhead || l.aheadBytes+p.memory() > room {
			return false
		}
		p.isAhead = true
		l.aheadBytes += p.memory()
		l.aheadPages += p.dataPages()
		l.running.Go(func() { _ = l.load(p) }) // the page keeps the error
	}
	return l.aheadPages < l.mostAhead
}

// load returns when the page is loaded, by this call or by another.
func (l *loader) load(p *page) error {
	p.loading.Do(func() {
		d := <-l.idle
		p.content = l.contentFor(p)
		p.err = p.load(d, l.limit/2)
		l.idle <- d
	})
	return p.err
}

func (l *loader) contentFor(p *page) *content {
	l.mu.Lock()
	defer l.mu.Unlock()
	spare := l.spare[p.column]
	if len(spare) == 0 || p.kind == pageDictionary {
		return new(content)
	}
	l.spare[p.column] = spare[:len(spare)-1]
	return spare[len(spare)-1]
}

func (l *loader) release(p *page) {
	if p.holders.Add(-1) > 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spare[p.column] = append(l.spare[p.column], p.content)
}

// moveSpare leaves the room of all released pages to one column, or with nil lets it go.
func (l *loader) moveSpare(to *node) {
	l.mu.Lock()
	defer l.mu.Unlock()
	spare := slices.Concat(slices.Collect(maps.Values(l.spare))...)
	clear(l.spare)
	if to != nil {
		l.spare[to] = spare
	}
}
