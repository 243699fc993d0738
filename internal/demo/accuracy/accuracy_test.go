package accuracy

import (
	"context"
	"errors"
	"reflect"
	"runtime"
	"testing"
)

func run(t *testing.T, s Study) []Row {
	t.Helper()
	result, err := Run(t.Context(), s)
	if err != nil || len(result.Rows) != len(s.Sizes) {
		t.Fatal(result, err)
	}
	return result.Rows
}

func TestOnlyTheSeedDecides(t *testing.T) {
	s := Study{Sizes: []int64{3000, 50}, Trials: 20, Seed: 1}
	want := run(t, s)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	s.Union = 4 // merging loses nothing, so the same ids give the same rows
	if got := run(t, s); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if s.Seed++; reflect.DeepEqual(run(t, s), want) {
		t.Error("another seed gave the same rows")
	}
}

func TestAnInterruptEndsALongTrial(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	newSource(1, 1, false).hash(ctx, 1e12)
	if _, err := Run(ctx, Study{Trials: 1000}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
