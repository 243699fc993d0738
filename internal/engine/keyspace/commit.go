package keyspace

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
)

// group is the changes that go to the store in one write. That write is either a checkpoint, which stores the heads and
// pages that have changed, or only an addition to the journal. The next group then takes those heads and pages over.
type group struct {
	number  uint64
	changes int // calls that have noted a change to a head or a page
	others  store.Write
	fed     fedKeys
	adds    bool // it is not made only of commands that free space

	journal   []byte
	journaled int // the changes that the journal describes

	unstored

	done chan struct{}
	err  error // set before done is closed
}

// unstored is what has changed since the last checkpoint. It stays in the cache until the next one is written.
type unstored struct {
	since        uint64 // the number of the first group that it covers
	heads        []*head
	pages        []*page
	bytes        int // roughly
	journalBytes int
}

// largeGroupBytes is worth a checkpoint even where nobody waits for it. Encoding that much holds the lock for about a millisecond.
const largeGroupBytes = 1 << 20

func newGroup(number uint64) *group {
	return &group{number: number, unstored: unstored{since: number}, done: make(chan struct{})}
}

func (g *group) isEmpty() bool {
	return g.changes == 0 && len(g.others.Changes) == 0 && len(g.fed.all) == 0
}

// isDue reports whether the open group should be written now.
func (k *Keyspace) isDue() bool {
	return !k.open.isEmpty() && (!k.options.SyncEverySecond || k.isLarge())
}

// isLarge reports whether what is unstored is worth a checkpoint, or crowds the cache.
func (k *Keyspace) isLarge() bool {
	const mostOverflow, maxJournalBytes = 4 << 20, 8 << 20
	return k.open.bytes > largeGroupBytes || k.open.journalBytes > maxJournalBytes || k.pageRoom < -mostOverflow
}

// isStored reports whether a checkpoint has the changes of a group.
func (k *Keyspace) isStored(number uint64) bool {
	return number < k.open.since && (k.writing == nil || number < k.writing.since)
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
			err = k.commit(ctx, false)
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

// commit writes the open group, and with whole it leaves nothing unstored or unsynced. It tries again after a failure until ctx ends.
func (k *Keyspace) commit(ctx context.Context, whole bool) error {
	k.mu.Lock()
	g := k.open
	if g.isEmpty() && (!whole || g.journalBytes == 0) {
		k.mu.Unlock()
		return nil
	}
	isCheckpoint := whole || g.journaled < g.changes || len(g.others.Changes) > 0 || k.isLarge()
	next := newGroup(g.number + 1)
	var w *store.Write
	if isCheckpoint {
		w = k.encode(g)
	} else {
		w = g.journalWrite()
		next.unstored, g.unstored = g.unstored, unstored{since: g.since}
	}
	k.open, k.writing = next, g
	k.mu.Unlock()

	w.Lazy, w.Frees = !whole && k.options.SyncEverySecond, !g.adds
	g.err = k.write(ctx, w, g.fed.all)

	k.mu.Lock()
	k.writing = nil
	if isCheckpoint {
		k.trimHeads(math.MaxInt)
		k.trimPages(math.MaxInt)
	}
	k.mu.Unlock()
	g.unstored, g.journal, g.fed = unstored{}, nil, fedKeys{} // a session may hold on to the group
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
	if g.journalBytes > len(g.journal) {
		e.write.Add(store.Delete, journalKey, nil)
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
