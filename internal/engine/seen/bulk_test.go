package seen_test

import (
	"context"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

// weighing adds up the bytes that are written to a store.
type weighing struct {
	store.Store
	bytes int
}

func (s *weighing) Write(ctx context.Context, shard int, w *store.Write) error {
	for _, change := range w.Changes {
		s.bytes += len(change.Value)
	}
	return s.Store.Write(ctx, shard, w)
}

func TestLargeWritesDoNotRewriteTheWholeHistory(t *testing.T) {
	const calls, items = 80, 3000
	s := &weighing{Store: storetest.NewMemory(1)}
	w := enginetest.New(t, s)
	enginetest.Must(w.PutSeenFilter(w.Ctx, "f", api.SeenSettings{}))
	scattered := rand.New(rand.NewPCG(1, 1)).Perm(calls * items)
	batch := make([]string, items)
	for call := range calls {
		for i := range batch {
			batch[i] = strconv.Itoa(1000 * scattered[call*items+i])
		}
		enginetest.Is(w, enginetest.Must(w.Mark(w.Ctx, "f", "", "u", batch...)), "3000")
	}
	// Rewriting every page each time takes about 90 bytes an item.
	if perItem := s.bytes / (calls * items); perItem > 40 {
		t.Errorf("it wrote %d bytes for each item", perItem)
	}
	enginetest.Is(w, enginetest.Must(w.Mark(w.Ctx, "f", "", "u", batch[0], "7")), "1")
	enginetest.Is(w, enginetest.Must(w.CountSeen(w.Ctx, "f", "u")), "240001")
}
