package catalog

import (
	"context"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
)

// The revision counts the deletions, and the changes to Shared records. Each of those is guarded on it, so that
// no resource is deleted while another comes to refer to it.
//
// A spread record may be in another shard than the revision, so its deletion takes two writes. The first is
// guarded on the revision, and stores a deletion under deletingKey. The second deletes the record. Every edit and
// sweep first makes that second write if it is still missing, so the deletion is certain once the first is made.
const revisionGroup = SettingsOwner + string(Shared) + "e"

var revisionKey, deletingKey = store.Key{Group: revisionGroup}, store.Key{Group: revisionGroup, Name: "deleting"}

// deletion names a record that is to go. It is JSON in a TagSettings frame.
type deletion struct {
	Group       []byte `json:"group"`
	Name        []byte `json:"name"`
	Incarnation []byte `json:"incarnation"`
}

// edit makes a write to the Shared shard, during which no other edit happens.
func (c *Catalog) edit(ctx context.Context, build func(w *store.Write) error) error {
	return c.Update(ctx, c.Shard, func(w *store.Write) error {
		revision, err := Load[int64](ctx, c, revisionKey, store.TagSettings, w)
		if err != nil {
			return err
		}
		if err := c.finishDeletion(ctx); err != nil {
			return err
		}
		w.Add(store.Put, revisionKey, Encode(store.TagSettings, revision+1))
		return build(w)
	})
}

func (c *Catalog) finishDeletion(ctx context.Context) error {
	return store.Retry(ctx, func() error {
		done := store.Write{Frees: true}
		d, err := Load[*deletion](ctx, c, deletingKey, store.TagSettings, &done)
		if err != nil || d == nil {
			return err
		}
		key := store.Key{Group: string(d.Group), Name: string(d.Name)}
		shard, _ := ShardOf(c.Info, key)
		value, err := store.ReadOne(ctx, c.Store, shard, key)
		if err != nil {
			return err
		}
		// The write is made even if the record has gone, since that must be stored for good before the deletion is forgotten.
		w := store.Write{Frees: true}
		r, _ := Decode[storedRecord[struct{}]](key, value, store.TagSettings) // a damaged record is left alone
		if value != nil && string(r.Incarnation) == string(d.Incarnation) {
			w.Expect(key, value)
			w.Add(store.Delete, key, nil)
		}
		if err := c.Store.Write(ctx, shard, &w); err != nil {
			return err
		}
		done.Add(store.Delete, deletingKey, nil)
		return c.Store.Write(ctx, c.Shard, &done)
	})
}

// Put stores the state that change returns for a resource, which may be new, and returns the name with that state.
// If the kind is Shared, the resources that change reads are not deleted meanwhile.
func (t *Table[State]) Put(ctx context.Context, name string, change func(old *Record[State], w *store.Write) (State, error)) (*Record[State], error) {
	result := &Record[State]{Name: name}
	build := func(w *store.Write) error {
		old, err := t.GetOrNew(ctx, name)
		if err == nil {
			result.State, err = change(old, w)
		}
		if err == nil {
			old.Set(w, result.State)
		}
		return err
	}
	if !t.isSpread() {
		return result, t.edit(ctx, build)
	}
	if err := t.finishDeletion(ctx); err != nil {
		return result, err
	}
	_, shard := t.locate(name)
	return result, t.Update(ctx, shard, build)
}

// Delete removes a resource that no other refers to. A later sweep deletes its data.
func (t *Table[State]) Delete(ctx context.Context, name string) error {
	defer t.decoded.Delete(name)
	err := t.edit(ctx, func(w *store.Write) error {
		r, err := t.Get(ctx, name)
		for i := 0; i < len(t.tables) && err == nil; i++ {
			err = t.tables[i].checkUnused(ctx, t.kind.Noun, name)
		}
		if err != nil {
			return err
		}
		w.Frees = true
		if r.Shard == t.Shard {
			r.Guard(w)
			w.Add(store.Delete, r.Key, nil)
		} else {
			w.Add(store.Put, deletingKey, Encode(store.TagSettings, deletion{[]byte(r.Key.Group), []byte(name), []byte(r.Incarnation)}))
		}
		groups, delay := []string{r.Group(swept)}, ReadersGrace
		if t.kind.Groups != nil {
			groups = append(groups, t.kind.Groups(r)...)
		}
		if t.kind.FreesAtOnce {
			delay = 0
		}
		w.Add(store.Put, newTombstoneKey(), t.encodeTombstone(delay, groups...))
		return nil
	})
	if err != nil {
		return err
	}
	return t.finishDeletion(ctx)
}

// checkUnused returns a conflict if one of the table's resources refers to the given one.
func (t *Table[State]) checkUnused(ctx context.Context, noun, name string) error {
	if t.kind.Refers == nil {
		return nil
	}
	all, err := t.All(ctx)
	for _, r := range all {
		if t.kind.Refers(r.State, noun, name) {
			return api.Errorf(api.ErrConflict, "the %s %q is in use by the %s %q", noun, name, t.kind.Noun, r.Name)
		}
	}
	return err
}
