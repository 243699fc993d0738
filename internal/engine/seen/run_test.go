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

// Whatever a run's bytes are, searching it agrees with decoding it, as long as its ordinals rise.
func FuzzRun(f *testing.F) {
	var marks []mark
	for n := range int64(70) {
		marks = append(marks, mark{uint64(n * n * n), 20_000 - n%9})
	}
	f.Add(appendRun(nil, marks), uint64(27))
	f.Add(appendRun(nil, marks[:1]), uint64(1))
	f.Fuzz(func(t *testing.T, payload []byte, ordinal uint64) {
		r := readRun(&store.Fields{Rest: payload})
		day, found := r.dayOf(ordinal)
		marks, ok := r.appendMarks(nil)
		want := int64(unmarked)
		for i, m := range marks {
			if ok = ok && (i == 0 || marks[i-1].ordinal < m.ordinal); m.ordinal == ordinal {
				want = m.day
			}
		}
		if ok && (!found || day != want) {
			t.Errorf("%d has the day %d (%t), want %d", ordinal, day, found, want)
		}
	})
}
