package count

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/files"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/memory/spill"
)

func TestTimesAgreesWithAMap(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		text, counts := []byte("id,n\n,1\n"), map[string]int64{}
		for range 12_000 {
			n := random.IntN([]int{2, 300, 20_000}[random.IntN(3)])
			id := fmt.Sprintf([]string{"%d", "person.%d@example.com"}[n%2], n)
			text = append(text, id+",1\n"...)
			counts[id]++
		}
		work := files.Work{
			Inputs: []input.Input{{Name: "pipe", Reader: strings.NewReader(string(text))}}, ID: input.ID{Fields: []string{"id"}},
			Read: input.Options{Temp: spill.New(t.TempDir()), Threads: 2, ChunkBytes: 4096}, TableBytes: []int64{12 << 10, 1 << 28}[seed%2],
		}
		if seed >= 2 {
			work.Lists.NotIn = []input.Input{{Name: "list", Reader: strings.NewReader("2\n4\n")}}
			delete(counts, "2")
			delete(counts, "4")
		}
		var want []TimesRow
		for _, times := range counts {
			if slices.ContainsFunc(want, func(row TimesRow) bool { return row.Times == times }) {
				continue
			}
			row := TimesRow{Times: times}
			for _, other := range counts {
				if other >= times {
					row.AtLeast++
				}
				if other == times {
					row.Uniques++
				}
			}
			want = append(want, row)
		}
		slices.SortFunc(want, func(a, b TimesRow) int { return int(a.Times - b.Times) })
		got, err := Times(t.Context(), work)
		spilled := work.Read.Temp.Size() > 0
		work.Read.Temp.Close()
		if err != nil || !slices.Equal(got.Rows, want) || got.Total.Uniques != int64(len(counts)) || got.NoID != 1 || spilled != (seed%2 == 0) {
			t.Errorf("seed %d: %+v, %v, spilled: %v; want the rows %v", seed, got, err, spilled, want)
		}
	}
}
