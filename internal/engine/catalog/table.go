package catalog

import (
	"bytes"
	"context"
	"errors"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
)

// MaxNameBytes bounds a resource's name.
const MaxNameBytes = 200

// Record is a resource as it was at one moment. It is shared, and must not be changed.
type Record[State any] struct {
	Name, Incarnation string
	State             State

	key    store.Key
	stored []byte // nil until it is first stored
}

// stored is a record's JSON, in a TagSettings frame under its name.
type stored[State any] struct {
	Incarnation []byte `json:"incarnation"`
	State       State  `json:"state"`
}

// IsNew reports whether the resource has yet to be made.
func (r *Record[State]) IsNew() bool { return r.stored == nil }

// Group returns one of the resource's groups.
func (r *Record[State]) Group(place Place, kind byte) string {
	return Group(r.Incarnation, place, kind)
}

// Guard makes a write fail if the resource has changed.
func (r *Record[State]) Guard(w *store.Write) { w.Expect(r.key, r.stored) }

// Set makes a write store a new state, unless the resource has changed.
func (r *Record[State]) Set(w *store.Write, state State) {
	r.Guard(w)
	w.Add(store.Put, r.key, Encode(store.TagSettings, stored[State]{[]byte(r.Incarnation), state}))
}

// Table is the resources of one kind.
type Table[State any] struct {
	*Catalog
	noun, group string
	decoded     sync.Map // name -> *Record[State]
}

// NewTable returns the table of a kind, which errors call by the noun.
func NewTable[State any](c *Catalog, kind byte, noun string) *Table[State] {
	return &Table[State]{Catalog: c, noun: noun, group: Group(settingsOwner, Shared, kind)}
}

func (t *Table[State]) decode(name string, value []byte) (*Record[State], error) {
	if known, ok := t.decoded.Load(name); ok && bytes.Equal(known.(*Record[State]).stored, value) {
		return known.(*Record[State]), nil
	}
	key := store.Key{Group: t.group, Name: name}
	s, err := Decode[stored[State]](key, value, store.TagSettings)
	if err != nil || len(s.Incarnation) != incarnationBytes {
		return nil, store.Damaged(key, store.ErrPayload)
	}
	r := &Record[State]{Name: name, Incarnation: string(s.Incarnation), State: s.State, key: key, stored: bytes.Clone(value)}
	t.decoded.Store(name, r)
	return r, nil
}

// Get reads a resource.
func (t *Table[State]) Get(ctx context.Context, name string) (r *Record[State], err error) {
	err = t.Store.Read(ctx, t.Shard, []store.Key{{Group: t.group, Name: name}}, func(_ int, value []byte) (err error) {
		r, err = t.decode(name, value)
		return err
	})
	if err == nil && r == nil {
		t.decoded.Delete(name)
		return nil, api.NotFound(t.noun, name)
	}
	return r, err
}

// Named is Get for a resource that another's settings name, where a missing one is the caller's mistake.
func (t *Table[State]) Named(ctx context.Context, name string) (*Record[State], error) {
	r, err := t.Get(ctx, name)
	if errors.Is(err, api.ErrNotFound) {
		return nil, api.Invalid("%v; make it first", err)
	}
	return r, err
}

// GetOrNew reads a resource, or returns a new one that is not stored until it is set.
func (t *Table[State]) GetOrNew(ctx context.Context, name string) (*Record[State], error) {
	if name == "" || len(name) > MaxNameBytes || !utf8.ValidString(name) {
		return nil, api.Invalid("a %s's name is 1 to %d bytes of UTF-8", t.noun, MaxNameBytes)
	}
	r, err := t.Get(ctx, name)
	if errors.Is(err, api.ErrNotFound) {
		return &Record[State]{Name: name, Incarnation: NewIncarnation(), key: store.Key{Group: t.group, Name: name}}, nil
	}
	return r, err
}

// All returns the resources in the order of their names.
func (t *Table[State]) All(ctx context.Context) (all []*Record[State], err error) {
	err = store.Walk(ctx, t.Store, t.Shard, store.Range{Group: t.group}, func(name, value []byte) error {
		r, err := t.decode(string(name), value)
		all = append(all, r)
		return err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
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

// editionKey counts the changes to settings. Each is guarded on it, so that no
// resource is deleted while another comes to name it.
var editionKey = store.Key{Group: Group(settingsOwner, Shared, 'e')}

func (t *Table[State]) edit(ctx context.Context, build func(w *store.Write) error) error {
	return t.Update(ctx, t.Shard, func(w *store.Write) error {
		edition, err := Load[int64](ctx, t.Catalog, editionKey, store.TagSettings, w)
		if err != nil {
			return err
		}
		w.Add(store.Put, editionKey, Encode(store.TagSettings, edition+1))
		return build(w)
	})
}

// Put stores the state that change returns for a resource, which may be new. The resources
// that change reads are not deleted meanwhile. It returns the name and that state.
func (t *Table[State]) Put(ctx context.Context, name string, change func(old *Record[State], w *store.Write) (State, error)) (*Record[State], error) {
	result := &Record[State]{Name: name}
	return result, t.edit(ctx, func(w *store.Write) error {
		old, err := t.GetOrNew(ctx, name)
		if err == nil {
			result.State, err = change(old, w)
		}
		if err == nil {
			old.Set(w, result.State)
		}
		return err
	})
}

// Users returns words such as `the deck "near"` for a resource that names another, or "" if none does.
type Users func(ctx context.Context, name string) (string, error)

// UsersBy returns the Users among a table's resources.
func (t *Table[State]) UsersBy(uses func(state State, name string) bool) Users {
	return func(ctx context.Context, name string) (string, error) {
		all, err := t.All(ctx)
		for _, r := range all {
			if uses(r.State, name) {
				return "the " + t.noun + " " + strconv.Quote(r.Name), nil
			}
		}
		return "", err
	}
}

// Delete removes a resource that has no users. The sweeper later deletes its groups.
func (t *Table[State]) Delete(ctx context.Context, name string, groups func(*Record[State]) []string, users ...Users) error {
	return t.edit(ctx, func(w *store.Write) error {
		r, err := t.Get(ctx, name)
		if err != nil {
			return err
		}
		for _, find := range users {
			if user, err := find(ctx, name); err != nil {
				return err
			} else if user != "" {
				return api.Errorf(api.ErrConflict, "the %s %q is in use by %s", t.noun, name, user)
			}
		}
		r.Guard(w)
		w.Add(store.Delete, r.key, nil)
		w.Frees = true
		t.Discard(w, append(groups(r), r.Group(Shared, sweptKind))...)
		return nil
	})
}
