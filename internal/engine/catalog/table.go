package catalog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
)

// MaxNameBytes bounds a resource's name.
const MaxNameBytes = 200

// Kind describes one kind of resource. State is what is stored under a resource's name: its settings, and
// whatever else a write may have to be guarded on.
type Kind[State any] struct {
	// Noun is what messages and references call the kind, such as "seen filter".
	Noun string
	// Records is where the records are: Shared or ByName, and a letter that no other kind has. A Shared kind can
	// refer to others. A ByName kind is spread over the shards, each record together with its own ByName keys.
	Records Family
	// RawNames allows names that are not UTF-8.
	RawNames bool
	// FreesAtOnce has the next sweep delete a deleted resource's data, without waiting for reads to end.
	FreesAtOnce bool

	// Groups returns the groups that go when a resource is deleted. It may be nil, as may those below.
	Groups func(*Record[State]) []string
	// Refers reports whether a resource refers to another, which then cannot be deleted.
	Refers func(state State, noun, name string) bool
	// Expire is called by each sweep. It returns the ranges that have expired, or deletes expired data itself.
	Expire func(context.Context, *Record[State]) ([]store.Range, error)
}

// Record is a resource as it was at one moment. It is shared, and must not be changed.
type Record[State any] struct {
	Name, Incarnation string
	State             State
	Key               store.Key
	Shard             int

	stored []byte // nil until it is first stored
}

// storedRecord is a record's JSON, in a TagSettings frame under its name.
type storedRecord[State any] struct {
	Incarnation []byte `json:"incarnation"`
	State       State  `json:"state"`
}

// IsNew reports whether the resource has yet to be made.
func (r *Record[State]) IsNew() bool { return r.stored == nil }

// Group returns one of the resource's groups.
func (r *Record[State]) Group(family Family) string { return family.Group(r.Incarnation) }

// Guard makes a write fail if the resource has changed.
func (r *Record[State]) Guard(w *store.Write) { w.Expect(r.Key, r.stored) }

// Set makes a write store a new state, unless the resource has changed.
func (r *Record[State]) Set(w *store.Write, state State) {
	r.Guard(w)
	w.Add(store.Put, r.Key, Encode(store.TagSettings, storedRecord[State]{[]byte(r.Incarnation), state}))
}

// GroupsOf returns a [Kind.Groups] for resources that have one group of each family.
func GroupsOf[State any](families ...Family) func(*Record[State]) []string {
	return func(r *Record[State]) (groups []string) {
		for _, family := range families {
			groups = append(groups, r.Group(family))
		}
		return groups
	}
}

// Table is the resources of one kind.
type Table[State any] struct {
	*Catalog
	kind    Kind[State]
	group   string
	decoded sync.Map // name -> *Record[State]
}

// anyTable is what the catalog asks of a table, whatever its kind.
type anyTable interface {
	checkUnused(ctx context.Context, noun, name string) error
	expire(ctx context.Context) ([]store.Range, error)
	addOwners(ctx context.Context, o *Owners) error
}

// NewTable adds a kind to a catalog. All kinds must be added before the catalog is used.
func NewTable[State any](c *Catalog, kind Kind[State]) *Table[State] {
	t := &Table[State]{Catalog: c, kind: kind, group: kind.Records.Group(SettingsOwner)}
	c.tables = append(c.tables, t)
	return t
}

func (t *Table[State]) isSpread() bool { return t.kind.Records.Place() == ByName }

func (t *Table[State]) locate(name string) (key store.Key, shard int) {
	key = store.Key{Group: t.group, Name: name}
	if t.isSpread() {
		return key, nameShard(t.Info, nameHash(name))
	}
	return key, t.Shard
}

func (t *Table[State]) decode(name string, value []byte) (*Record[State], error) {
	if known, ok := t.decoded.Load(name); ok && bytes.Equal(known.(*Record[State]).stored, value) {
		return known.(*Record[State]), nil
	}
	key, shard := t.locate(name)
	s, err := Decode[storedRecord[State]](key, value, store.TagSettings)
	if err != nil || len(s.Incarnation) != incarnationBytes {
		return nil, cmp.Or(err, store.Damaged(key, store.ErrPayload))
	}
	r := &Record[State]{Name: name, Incarnation: string(s.Incarnation), State: s.State, Key: key, Shard: shard, stored: bytes.Clone(value)}
	t.decoded.Store(name, r)
	return r, nil
}

// Get reads a resource. While that stays as it is, Get gives the same record again.
func (t *Table[State]) Get(ctx context.Context, name string) (r *Record[State], err error) {
	key, shard := t.locate(name)
	err = t.Store.Read(ctx, shard, []store.Key{key}, func(_ int, value []byte) (err error) {
		r, err = t.decode(name, value)
		return err
	})
	if err == nil && r == nil {
		t.decoded.Delete(name)
		return nil, api.NotFound(t.kind.Noun, name)
	}
	return r, err
}

// Require is Get for a resource that another's settings name, where a missing one is the caller's mistake.
func (t *Table[State]) Require(ctx context.Context, name string) (*Record[State], error) {
	r, err := t.Get(ctx, name)
	if errors.Is(err, api.ErrNotFound) {
		return nil, api.Invalid("%v; make it first", err)
	}
	return r, err
}

// GetOrNew reads a resource, or returns a new one that is not stored until it is set.
func (t *Table[State]) GetOrNew(ctx context.Context, name string) (*Record[State], error) {
	if name == "" || len(name) > MaxNameBytes || !t.kind.RawNames && !utf8.ValidString(name) {
		return nil, api.Invalid("a %s's name is 1 to %d bytes of UTF-8", t.kind.Noun, MaxNameBytes)
	}
	r, err := t.Get(ctx, name)
	if errors.Is(err, api.ErrNotFound) {
		key, shard := t.locate(name)
		return &Record[State]{Name: name, Incarnation: Incarnation(name, RandomID()), Key: key, Shard: shard}, nil
	}
	return r, err
}

// All returns the resources in the order of their names. If some are damaged, it returns the others and an error.
func (t *Table[State]) All(ctx context.Context) (all []*Record[State], damage error) {
	for shard := range t.Info.Shards {
		if !t.isSpread() && shard != t.Shard {
			continue
		}
		err := store.Walk(ctx, t.Store, shard, store.Range{Group: t.group}, func(name, value []byte) error {
			r, err := t.decode(string(name), value)
			if err == nil {
				all = append(all, r)
			}
			damage = cmp.Or(damage, err)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(all, func(a, b *Record[State]) int { return cmp.Compare(a.Name, b.Name) })
	return all, damage
}

// ShowOne returns what show makes of a resource.
func ShowOne[State, Reply any](ctx context.Context, t *Table[State], name string, show func(*Record[State]) Reply) (reply Reply, err error) {
	r, err := t.Get(ctx, name)
	if err != nil {
		return reply, err
	}
	return show(r), nil
}

// ShowAll returns what show makes of each resource of a table.
func ShowAll[State, Reply any](ctx context.Context, t *Table[State], show func(*Record[State]) Reply) ([]Reply, error) {
	all, err := t.All(ctx)
	replies := make([]Reply, len(all))
	for i, r := range all {
		replies[i] = show(r)
	}
	return replies, err
}
