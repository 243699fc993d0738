package catalog

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func put(ctx context.Context, table *Table[string], name, state string) error {
	_, err := table.Put(ctx, name, func(*Record[string], *store.Write) (string, error) { return state, nil })
	return err
}

// stopping takes so many writes.
type stopping struct {
	store.Store
	writes int
}

func (s *stopping) Write(ctx context.Context, shard int, w *store.Write) error {
	s.writes--
	if s.writes < 0 {
		return storetest.ErrInjected
	}
	return s.Store.Write(ctx, shard, w)
}

// twoKinds returns a spread kind with data, and a kind whose state names one of those.
func twoKinds(s store.Store) (spread, users *Table[string]) {
	c := New(s, time.Now)
	spread = NewTable(c, Kind[string]{Noun: "thing", Records: ByName + "t", FreesAtOnce: true, Groups: GroupsOf[string](ByName + "d")})
	users = NewTable(c, Kind[string]{Noun: "user", Records: Shared + "u", Refers: func(state, noun, name string) bool { return noun == "thing" && name == state }})
	return spread, users
}

// Wherever a deletion stops, a resource is whole or gone, and nothing comes to refer to one that then goes.
func TestStoppedDeletion(t *testing.T) {
	ctx := t.Context()
	for _, name := range []string{"a", "b", "c", "d"} { // in the Shared shard or not
		for writes := range 4 {
			s := storetest.NewMemory(3)
			spread, users := twoKinds(s)
			testkit.Must(t, put(ctx, spread, name, ""))
			r, err := spread.Get(ctx, name)
			testkit.Must(t, err)
			data := store.Key{Group: r.Group(ByName + "d")}
			testkit.Must(t, s.Write(ctx, r.Shard, &store.Write{Changes: []store.Change{{Key: data, Value: []byte("x")}}}))

			stopped, _ := twoKinds(&stopping{s, writes})
			_ = stopped.Delete(ctx, name)
			_, referErr := users.Put(ctx, "u", func(*Record[string], *store.Write) (string, error) {
				_, err := spread.Require(ctx, name)
				return name, err
			})
			testkit.Must(t, spread.Sweep(ctx))
			_, getErr := spread.Get(ctx, name)
			value, _ := store.ReadOne(ctx, s, r.Shard, data)
			if isWhole := writes == 0; isWhole != (referErr == nil) || isWhole != (getErr == nil) || isWhole != (value != nil) {
				t.Errorf("%s after %d writes: referring gives %v, reading %v, and the data is %q", name, writes, referErr, getErr, value)
			}
			if err := spread.Delete(ctx, name); writes == 0 && !errors.Is(err, api.ErrConflict) {
				t.Errorf("deleting what is referred to: %v", err)
			}
		}
	}
}
