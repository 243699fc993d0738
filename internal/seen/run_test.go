package seen

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/uniques-dev/uniques/internal/store"
)

func TestRunsHoldTheirMarks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 400 {
		var marks []mark
		days, widest := []int64{1, 2, 90, 20_001}[round%4], []uint64{2, 200, 40_000, 1 << 56}[round/4%4]
		for ordinal := uint64(0); len(marks) < round/4; {
			ordinal += 2 + random.Uint64N(widest)
			marks = append(marks, mark{ordinal, 20_000 - random.Int64N(days)})
		}
		f := store.Fields{Rest: appendRun(nil, marks)}
		r := readRun(&f)
		if got, ok := r.appendMarks(nil); f.Failed || !ok || !slices.Equal(got, marks) {
			t.Fatalf("got %v, want %v", got, marks)
		}
		for _, m := range marks {
			for ordinal, want := range map[uint64]int64{m.ordinal - 1: unmarked, m.ordinal: m.day, m.ordinal + 1: unmarked} {
				if day, ok := r.dayOf(ordinal); !ok || day != want {
					t.Fatalf("round %d: %d has the day %d, want %d", round, ordinal, day, want)
				}
			}
		}
	}
}
