package storetest

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
)

// Memory is a store of plain maps, with any number of shards.
type Memory struct {
	mu     sync.RWMutex
	shards []map[string]map[string][]byte
}

// NewMemory returns an empty store.
func NewMemory(shards int) *Memory {
	m := &Memory{}
	for range shards {
		m.shards = append(m.shards, map[string]map[string][]byte{})
	}
	return m
}

// Info implements [store.Store].
func (m *Memory) Info() store.Info { return store.Info{Shards: len(m.shards)} }

// Read implements [store.Store].
func (m *Memory) Read(ctx context.Context, shard int, keys []store.Key, visit func(int, []byte) error) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	err := ctx.Err()
	for i := 0; i < len(keys) && err == nil; i++ {
		if value := m.shards[shard][keys[i].Group][keys[i].Name]; value != nil {
			err = visit(i, value)
		}
	}
	return err
}

// List implements [store.Store].
func (m *Memory) List(ctx context.Context, shard int, r store.Range, visit func(name, value []byte) error) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	group := m.shards[shard][r.Group]
	var names []string
	for name := range group {
		if inRange(r, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	if r.Reverse {
		slices.Reverse(names)
	}
	err := ctx.Err()
	for i := 0; i < len(names) && (r.Limit == 0 || i < r.Limit) && err == nil; i++ {
		value := group[names[i]]
		if r.NamesOnly {
			value = nil
		}
		err = visit([]byte(names[i]), value)
	}
	return err
}

// Scan implements [store.Store].
func (m *Memory) Scan(ctx context.Context, shard int, visit func(store.Key, []byte) error) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for group, values := range m.shards[shard] {
		for name, value := range values {
			if err := visit(store.Key{Group: group, Name: name}, value); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// Snapshot implements [store.Store].
func (m *Memory) Snapshot(ctx context.Context, passes ...store.Pass) error {
	var all []store.Entry
	m.mu.RLock()
	for _, groups := range m.shards {
		for group, values := range groups {
			for name, value := range values {
				all = append(all, store.Entry{Key: store.Key{Group: group, Name: name}, Value: slices.Clone(value)})
			}
		}
	}
	m.mu.RUnlock()
	for _, pass := range passes {
		for _, entry := range all {
			if pass.Skips(entry.Key.Group) {
				continue
			}
			if err := pass.Visit(entry.Key, entry.Value); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// Write implements [store.Store].
func (m *Memory) Write(ctx context.Context, shard int, w *store.Write) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	groups := m.shards[shard]
	for i, guard := range w.Guards {
		if !guard.Holds(groups[guard.Key.Group][guard.Key.Name]) {
			return store.GuardError{Index: i}
		}
	}
	for _, change := range w.Changes {
		if groups[change.Key.Group] == nil {
			groups[change.Key.Group] = map[string][]byte{}
		}
		group, name := groups[change.Key.Group], change.Key.Name
		group[name] = change.Apply(group[name])
		if len(group[name]) == 0 {
			delete(group, name)
		}
	}
	return nil
}

// Groups implements [store.Store].
func (m *Memory) Groups(ctx context.Context, shard int) (groups []string, err error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for group, values := range m.shards[shard] {
		if len(values) > 0 {
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	return groups, ctx.Err()
}

// DeleteRanges implements [store.Store].
func (m *Memory) DeleteRanges(ctx context.Context, shard int, ranges []store.Range) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range ranges {
		maps.DeleteFunc(m.shards[shard][r.Group], func(name string, _ []byte) bool { return inRange(r, name) })
	}
	return ctx.Err()
}

func inRange(r store.Range, name string) bool { return name >= r.From && (r.To == "" || name < r.To) }

// Close keeps the data, so that a test can go on as if after a restart.
func (*Memory) Close() error { return nil }

// Each visits every key, and may change the bytes of its value.
func (m *Memory) Each(visit func(key store.Key, value []byte)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, groups := range m.shards {
		for group, values := range groups {
			for name, value := range values {
				visit(store.Key{Group: group, Name: name}, value)
			}
		}
	}
}

// ErrInjected is the failure of a [Faulty] store.
var ErrInjected = api.Errorf(api.ErrUnavailable, "injected fault")

// Faulty is a store behind a bad network: of every so many writes, one is lost,
// one is applied but its reply is lost, and one is sent twice.
type Faulty struct {
	store.Store
	Every int

	mu     sync.Mutex
	Random *rand.Rand
}

// Info implements [store.Store].
func (f *Faulty) Info() store.Info { return store.Info{Shards: f.Store.Info().Shards, Resends: true} }

// Write implements [store.Store].
func (f *Faulty) Write(ctx context.Context, shard int, w *store.Write) error {
	f.mu.Lock()
	luck := f.Random.IntN(f.Every)
	f.mu.Unlock()
	switch luck {
	case 0:
		return ErrInjected
	case 1, 2:
		err := f.Store.Write(ctx, shard, w)
		if luck == 1 || err != nil && !store.IsGuardError(err) {
			return ErrInjected
		}
	}
	return f.Store.Write(ctx, shard, w)
}
