package catalog

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

type beforeListing struct {
	store.Store
	group string
	do    func()
}

func (b beforeListing) List(ctx context.Context, shard int, r store.Range, visit func(name, value []byte) error) error {
	if r.Group == b.group {
		b.do()
	}
	return b.Store.List(ctx, shard, r, visit)
}

func TestCopiedSettingsLackTheGraveOfAKeptStage(t *testing.T) {
	ctx, s := t.Context(), storetest.NewMemory(2)
	table := NewTable[string](NewCatalog(s, time.Now), 'l', "list")
	stage, err := table.NewStage(ctx, 'l')
	if err != nil {
		t.Fatal(err)
	}
	keep := sync.OnceFunc(func() {
		if _, err := table.Put(ctx, "l", func(_ *Record[string], w *store.Write) (string, error) { stage.Keep(w); return "kept", nil }); err != nil {
			t.Fatal(err)
		}
	})
	values, err := CopySettings(ctx, beforeListing{s, table.group, keep}, func() ([]string, error) { return []string{graveGroup, table.group}, nil })
	if err != nil || values[stage.key] != nil || values[store.Key{Group: table.group, Name: "l"}] == nil {
		t.Errorf("got %q, %v", values, err)
	}
}
