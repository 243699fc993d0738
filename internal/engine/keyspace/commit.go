package keyspace

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
)

// group is the changes that go to the store in one write. Its heads and pages stay in the cache until it is done.
type group struct {
	number  uint64
	heads   []*head
	pages   []*page
	others  store.Write
	fed     fedKeys
	bytes   int  // roughly
	adds    bool // it is not made only of commands that free space
	waiters int  // sessions

	done chan struct{}
	err  error // set before done is closed
}

// largeGroupBytes is worth a write even where nobody waits for it. Encoding that much holds the lock for about a millisecond.
const largeGroupBytes = 1 << 20

func newGroup(number uint64) *group { return &group{number: number, done: make(chan struct{})} }

func (g *group) isEmpty() bool { return g.bytes == 0 && len(g.others.Changes) == 0 }

func (g *group) isDue(syncEverySecond bool) bool {
	return !g.isEmpty() && (!syncEverySecond || g.bytes > largeGroupBytes)
}

func (g *group) isDone() bool {
	select {
	case <-g.done:
		return true
	default:
		return false
	}
}

// groupOf returns nil for a group that has been written.
func (k *Keyspace) groupOf(number uint64) *group {
	if number == k.open.number {
		return k.open
	}
	if k.writing != nil && number == k.writing.number {
		return k.writing
	}
	return nil
}

// hurry has the open group written as soon as can be.
func (k *Keyspace) hurry() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

func (k *Keyspace) commitUntil(ctx context.Context) {
	second := time.NewTicker(time.Second)
	defer second.Stop()
	unsynced := false
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-k.wake:
			unsynced = k.options.SyncEverySecond
			if !unsynced {
				k.gather()
			}
			err = k.commit(ctx, !unsynced)
		case <-second.C:
			err = k.commit(ctx, true)
			if unsynced && err == nil {
				unsynced, err = false, k.store.Write(ctx, 0, &store.Write{})
			}
			k.probe(ctx)
		}
		if err != nil && ctx.Err() == nil {
			k.options.Report(err)
		}
	}
}

// gather waits a moment for the clients that the last write has released. Most send their next command at once.
// Without this they would split into two halves that take turns, and each would wait for two syncs.
func (k *Keyspace) gather() {
	const longest = 3 * time.Millisecond
	deadline := k.lastWrite.endedAt.Add(min(k.lastWrite.usual, longest))
	var timeout <-chan time.Time
	for {
		k.mu.Lock()
		isWhole := k.open.waiters >= k.lastWrite.clients || k.open.bytes > largeGroupBytes
		k.mu.Unlock()
		if isWhole || time.Now().After(deadline) {
			return
		}
		if timeout == nil {
			timeout = time.After(time.Until(deadline))
		}
		select {
		case <-k.wake:
		case <-timeout:
			return
		}
	}
}

// writeTiming is what a write tells of the next.
type writeTiming struct {
	endedAt time.Time
	usual   time.Duration // a moving average of how long writes take
	clients int           // that waited for it, or for the next, as it ended
}

// commit writes the open group. It tries again after a failure until ctx ends.
func (k *Keyspace) commit(ctx context.Context, sync bool) error {
	k.mu.Lock()
	g := k.open
	if g.isEmpty() {
		k.mu.Unlock()
		return nil
	}
	w := k.encode(g)
	k.open, k.writing = newGroup(g.number+1), g
	k.mu.Unlock()

	w.Lazy, w.Frees = !sync, !g.adds
	began := time.Now()
	g.err = k.write(ctx, w, g.fed.all)

	k.mu.Lock()
	k.lastWrite = writeTiming{time.Now(), (7*k.lastWrite.usual + time.Since(began)) / 8, g.waiters + k.open.waiters}
	k.writing = nil
	k.trimHeads(math.MaxInt)
	k.trimPages(math.MaxInt)
	k.mu.Unlock()
	g.heads, g.pages, g.fed = nil, nil, fedKeys{} // a session may hold on to the group
	close(g.done)
	return g.err
}

// write must not give up, since the cache already has the changes and later ones rest on them.
// While it fails, commands that add are refused.
func (k *Keyspace) write(ctx context.Context, w *store.Write, fed []*Fed) error {
	for {
		var err error
		if len(fed) > 0 {
			err = k.options.Feeder.Write(context.WithoutCancel(ctx), w, fed)
		} else {
			err = k.store.Write(context.WithoutCancel(ctx), 0, w)
		}
		if err == nil || !k.HoldsKeys() {
			return err
		}
		k.refuse(err)
		if errors.Is(err, api.ErrFull) && !w.Frees {
			w.Frees = true // what has been taken may use the store's reserve
			continue
		}
		k.options.Report(err)
		select {
		case <-ctx.Done():
			return err
		case <-time.After(time.Second):
		}
	}
}

func (k *Keyspace) refuse(cause error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.refusal = cause
}

// probe ends a refusal once the store takes writes again.
func (k *Keyspace) probe(ctx context.Context) {
	if k.refusal == nil { // only this goroutine sets it
		return
	}
	w := store.Write{Lazy: true}
	w.Add(store.Delete, databaseKey(Databases), nil) // there is no such key
	k.refuse(k.store.Write(ctx, 0, &w))
}

// encoder makes a write's values in one buffer.
type encoder struct {
	write           *store.Write
	values, payload []byte
}

// add adds a change whose value is a frame of the payload.
func (e *encoder) add(action store.Action, key store.Key) {
	start := len(e.values)
	e.values = store.AppendFrame(e.values, store.TagKeyspace, e.payload)
	e.write.Add(action, key, e.values[start:len(e.values):len(e.values)])
}

func (k *Keyspace) encode(g *group) *store.Write {
	changes := make([]store.Change, 0, len(g.others.Changes)+len(g.heads)+len(g.pages)+1)
	e := encoder{write: &store.Write{Changes: append(changes, g.others.Changes...)}, values: make([]byte, 0, g.bytes)}
	for _, h := range g.heads {
		e.addExpiry(h)
		e.addHead(h)
	}
	for _, p := range g.pages {
		e.addPage(p)
	}
	for _, db := range k.databases {
		if db.changed {
			e.write.Add(store.Put, databaseKey(db.number), db.encode())
			db.changed = false
		}
	}
	return e.write
}

func (e *encoder) addHead(h *head) {
	key := store.Key{Group: h.db.headGroup, Name: h.name}
	if h.kind == absent {
		e.write.Add(store.Delete, key, nil)
		return
	}
	e.payload = h.appendPayload(e.payload[:0])
	e.add(store.Put, key)
}

// addExpiry sees to it that the sweep comes to a key no later than it expires.
func (e *encoder) addExpiry(h *head) {
	isEarlyEnough := h.indexedAt != 0 && h.indexedAt < h.expiresAt && !h.reindex
	h.reindex = false
	if isEarlyEnough || h.indexedAt == h.expiresAt {
		return
	}
	if h.indexedAt != 0 {
		e.write.Add(store.Delete, store.Key{Group: h.db.expiryGroup, Name: bigEndian(uint64(h.indexedAt)) + h.key()}, nil)
	}
	h.indexedAt = h.expiresAt
	if h.indexedAt != 0 {
		e.write.Add(store.Put, store.Key{Group: h.db.expiryGroup, Name: bigEndian(uint64(h.indexedAt)) + h.key()}, mark())
	}
}

func (e *encoder) addPage(p *page) {
	key := store.Key{Group: p.db.pageGroup, Name: p.id.name()}
	p.deltaSum += len(p.delta) + changeBytes
	switch {
	case p.content == nil:
		e.write.Add(store.Delete, key, nil)
	case p.rewrite || p.deltaSum > p.baseBytes:
		e.payload = p.content.appendBase(e.payload[:0])
		e.add(store.Put, key)
		p.baseBytes, p.deltaSum = len(e.payload), 0
	default:
		e.payload = append(append(e.payload[:0], formDelta), p.delta...)
		e.add(store.Append, key)
	}
	p.rewrite, p.delta = false, p.delta[:0]
	if cap(p.delta) > changeBytes {
		p.delta = nil
	}
}
