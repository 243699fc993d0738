package dedup

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/files"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/memory/spill"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// tinyBytes forces two levels of spilling on a few thousand ids, as the sieve's own test shows.
const tinyBytes = 12 << 10

func piped(text string) []input.Input {
	return []input.Input{{Name: "pipe", Reader: strings.NewReader(text)}}
}

func run(t *testing.T, seed uint64, job Job) (string, Summary) {
	t.Helper()
	job.Read.Temp, job.Read.Threads, job.Read.ChunkBytes = spill.New(t.TempDir()), 1+int(seed%3), 1<<(8+seed%9)
	job.TableBytes = []int64{tinyBytes, 1 << 28}[seed%2]
	defer job.Read.Temp.Close()
	var out bytes.Buffer
	summary, err := Run(t.Context(), job, &out)
	if spilled := job.Read.Temp.Size() > 0; err != nil || spilled != (job.TableBytes == tinyBytes) {
		t.Fatalf("seed %d: %v; spilled: %v", seed, err, spilled)
	}
	return out.String(), summary
}

func TestAgreesWithMaps(t *testing.T) {
	for seed := range uint64(16) {
		random := rand.New(rand.NewPCG(seed, 0))
		idOf := func() string {
			n := random.IntN(8000)
			return fmt.Sprintf([]string{"%d", "u%d", "%08x-0000-4000-8000-00000000000a", "person.%d@example.com"}[n%4], n)
		}
		list := func(n int) (map[string]bool, []input.Input) {
			ids, text := map[string]bool{}, "id\n"
			for range n {
				id := idOf()
				ids[id], text = true, text+id+"\n"
			}
			return ids, piped(text)
		}
		job := Job{Work: files.Work{ID: input.ID{Fields: []string{"id"}}}, Sort: seed&2 != 0}
		var blocked, allowed map[string]bool
		if seed&4 != 0 {
			blocked, job.Lists.NotIn = list(2000)
		}
		if seed&8 != 0 {
			allowed, job.Lists.In = list(5000)
		}
		var file strings.Builder
		var kept [][2]string
		var want Summary
		seen := map[string]bool{}
		for i := range 15_000 {
			id := idOf()
			if i%100 == 0 {
				id = ""
				want.NoID++
			}
			text := fmt.Sprintf([]string{"%s,%d\n", "\"%s\",\"a\n%d\"\r\n", " %s ,%d\n"}[i%3], id, i)
			file.WriteString(text)
			switch want.Read++; {
			case blocked[id] || allowed != nil && !allowed[id]:
				want.Blocked++
			case seen[id]:
				want.Repeats++
			default:
				kept, seen[id], want.Kept = append(kept, [2]string{id, text}), id != "", want.Kept+1
			}
		}
		if job.Sort {
			slices.SortStableFunc(kept, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
		}
		wantText := []byte("id,n\n")
		for _, k := range kept {
			wantText = append(wantText, k[1]...)
		}
		job.Inputs = piped("id,n\n" + file.String())
		if got, summary := run(t, seed, job); got != string(wantText) || fmt.Sprint(summary) != fmt.Sprint(want) {
			t.Errorf("seed %d: same text: %v; %+v, want %+v", seed, got == string(wantText), summary, want)
		}
	}
}

func TestRawSortEqualsSortU(t *testing.T) {
	program := testkit.Program(t, "sort")
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := []byte("\ufeffid\n")
		for range 100_000 {
			text = append(text, "\n\nab1 \t\r\x00\xff,\""[random.IntN(12)])
		}
		peer := exec.Command(program, "-u")
		peer.Env, peer.Stdin = []string{"LC_ALL=C"}, bytes.NewReader(text)
		want, err := peer.Output()
		if got, _ := run(t, seed, Job{Work: files.Work{Inputs: piped(string(text)), Read: input.Options{Raw: true}}, Sort: true}); err != nil || got != string(want) {
			t.Errorf("seed %d: the output differs (%v)", seed, err)
		}
	}
}

func TestInt64(t *testing.T) {
	for seed := range uint64(16) {
		random := rand.New(rand.NewPCG(seed, 0))
		// The first value starts as gzip does.
		values := []int64{0x1f8b0800_00088b1f, 5, -1, 0, -1, math.MinInt64, math.MaxInt64, 5}
		for range 20_000 {
			values = append(values, random.Int64N(9000)-4500)
		}
		job := Job{Sort: seed&2 != 0, Work: files.Work{Read: input.Options{Format: input.Int64BE}}}
		var order binary.ByteOrder = binary.BigEndian
		if seed&4 != 0 {
			order, job.Read.Format = binary.LittleEndian, input.Int64LE
		}
		seen := map[int64]bool{}
		if seed&8 != 0 {
			job.Lists.NotIn, seen[0], seen[-1], seen[math.MinInt64] = piped("0\n-1\n05\n-9223372036854775808\n"), true, true, true
		}
		var kept []int64
		for _, value := range values {
			if !seen[value] {
				kept, seen[value] = append(kept, value), true
			}
		}
		if job.Sort {
			slices.Sort(kept)
		}
		text, _ := binary.Append(nil, order, values)
		want, _ := binary.Append(nil, order, kept)
		job.Inputs = piped(string(text))
		if got, _ := run(t, seed, job); got != string(want) {
			t.Errorf("seed %d: the output differs", seed)
		}
	}
}
