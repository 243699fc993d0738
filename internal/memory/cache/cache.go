// Package cache holds values up to a number of bytes. To make room it drops some at random.
package cache

import "sync"

// Cache is safe for concurrent use.
type Cache[Key comparable, Value any] struct {
	mu      sync.RWMutex
	entries map[Key]entry[Value]
	room    int
}

type entry[Value any] struct {
	value Value
	bytes int
}

// overheadBytes is about what an entry takes beside what it points to.
const overheadBytes = 200

// New returns an empty cache.
func New[Key comparable, Value any](bytes int) *Cache[Key, Value] {
	return &Cache[Key, Value]{entries: map[Key]entry[Value]{}, room: bytes}
}

// Get returns the zero value for a key that is not there.
func (c *Cache[Key, Value]) Get(key Key) Value {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.entries[key].value
}

// Set adds a value. The bytes are those that it and its key point to.
func (c *Cache[Key, Value]) Set(key Key, value Value, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(key)
	c.room -= bytes + overheadBytes
	for other := range c.entries {
		if c.room >= 0 {
			break
		}
		c.drop(other)
	}
	c.entries[key] = entry[Value]{value, bytes + overheadBytes}
}

// Drop removes a key, if it is there.
func (c *Cache[Key, Value]) Drop(key Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(key)
}

func (c *Cache[Key, Value]) drop(key Key) {
	c.room += c.entries[key].bytes
	delete(c.entries, key)
}
