package store_test

import (
	"fmt"
	"testing"

	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestManySmallValuesDoNotCrowdOutAFold(t *testing.T) {
	s := storetest.NewMemory(1)
	compactor, folds := store.NewCompactor(s), 0
	fold := func(store.Key, []byte) ([]byte, error) {
		folds++
		return store.AppendFrame(nil, store.TagHashes, nil), nil
	}
	delta := store.AppendFrame(nil, store.TagHashes, make([]byte, 200))
	var large, small store.Write
	for n := range 50 {
		large.Add(store.Append, store.Key{Group: "large", Name: fmt.Sprint(n)}, delta)
	}
	for range 2 {
		testkit.Must(t, s.Write(t.Context(), 0, &large))
		compactor.Appended(0, large.Changes, fold)
	}
	for n := range 200_000 {
		small.Add(store.Append, store.Key{Group: "small", Name: fmt.Sprint(n)}, delta[:1])
	}
	compactor.Appended(0, small.Changes, fold)
	if testkit.Must(t, compactor.Flush(t.Context())); folds != 50 {
		t.Errorf("%d of the 50 were folded", folds)
	}
}
