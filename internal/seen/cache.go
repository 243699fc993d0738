package seen

import "sync"

const cacheBytes = 64 << 20

// pageCache has pages of the subjects that have several, since one call needs most of them.
// A page never changes and its id is random, so what is here holds whatever other servers do.
type pageCache struct {
	mu    sync.RWMutex
	runs  map[string]*run
	bytes int
}

func (c *pageCache) get(name string) *run {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.runs[name]
}

// set adds a page, or with nil drops it. To make room it drops others, at random.
func (c *pageCache) set(name string, r *run) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.drop(name); r == nil {
		return
	}
	c.bytes += r.bytes() + len(name)
	for other := range c.runs {
		if c.bytes <= cacheBytes {
			break
		}
		c.drop(other)
	}
	c.runs[name] = r
}

func (c *pageCache) drop(name string) {
	if r := c.runs[name]; r != nil {
		c.bytes -= r.bytes() + len(name)
		delete(c.runs, name)
	}
}

func (r *run) bytes() int {
	const overhead = 200 // of the map and the run
	return len(r.index) + len(r.body) + overhead
}
