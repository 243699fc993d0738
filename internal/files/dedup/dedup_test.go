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

// tinyBytes forces two levels of spilling on a few thousand ids, as the set's own test shows.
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
	for seed := range uint64(32) {
		random := rand.New(rand.NewPCG(seed, 0))
		idOf := func() string {
			n := random.IntN(4000)
			return fmt.Sprintf([]string{"%d", "u%d", "%08x-0000-4000-8000-00000000000a", "person.%d@example.com"}[n%4], n)
		}
		list := func(n int) (map[string]bool, []input.Input) {
			ids, text := map[string]bool{}, []byte("id\n")
			for range n {
				id := idOf()
				ids[id], text = true, append(text, id+"\n"...)
			}
			return ids, piped(string(text))
		}
		job := Job{Work: files.Work{ID: input.ID{Fields: []string{"id"}}}, Sort: seed&2 != 0}
		if seed&16 != 0 {
			job.KeepLast, job.Only = random.IntN(2) == 0, []Only{"", Repeated, Single}[seed%3]
			job.Count = !job.NeedsCounts() || random.IntN(2) == 0
		}
		var dropped bytes.Buffer
		if random.IntN(3) > 0 {
			job.Dropped = &dropped
		}
		var blocked, allowed map[string]bool
		if seed&4 != 0 {
			blocked, job.Lists.NotIn = list(1000)
		}
		if seed&8 != 0 {
			allowed, job.Lists.In = list(2500)
		}
		type row struct{ id, text string }
		var rows, kept []row
		file, places := []byte("id,n\n"), map[string][]int{}
		for i := range 7500 {
			id := idOf()
			if i%100 == 0 {
				id = ""
			}
			text := fmt.Sprintf([]string{"%s,%d\n", "\"%s\",\"a\n%d\"\r\n", " %s ,%d\n"}[i%3], id, i)
			rows, file, places[id] = append(rows, row{id, text}), append(file, text...), append(places[id], i)
		}
		want := Summary{Read: int64(len(rows)), NoID: int64(len(places[""]))}
		wantKept, wantDropped := []byte("id,n\n"), []byte("id,n\n")
		if job.Count {
			wantKept = []byte("id,n,count\n")
		}
		for i, r := range rows {
			own := places[r.id]
			if r.id == "" {
				own = []int{i}
			}
			switch {
			case blocked[r.id] || allowed != nil && !allowed[r.id] || job.Only == Repeated && len(own) == 1:
				want.Blocked++
			case job.Only == Single && len(own) > 1, job.KeepLast && i != own[len(own)-1], !job.KeepLast && i != own[0]:
				want.Repeats++
			default:
				if line := strings.TrimRight(r.text, "\r\n"); job.Count {
					r.text = fmt.Sprint(line, ",", len(own), r.text[len(line):])
				}
				kept, want.Kept = append(kept, r), want.Kept+1
				continue
			}
			wantDropped = append(wantDropped, r.text...)
		}
		if job.Sort {
			slices.SortStableFunc(kept, func(a, b row) int { return strings.Compare(a.id, b.id) })
		}
		for _, r := range kept {
			wantKept = append(wantKept, r.text...)
		}
		job.Inputs = piped(string(file))
		if got, summary := run(t, seed, job); got != string(wantKept) || fmt.Sprint(summary) != fmt.Sprint(want) {
			t.Errorf("seed %d: same text: %v; %+v, want %+v", seed, got == string(wantKept), summary, want)
		}
		if job.Dropped != nil && dropped.String() != string(wantDropped) {
			t.Errorf("seed %d: the dropped records differ", seed)
		}
	}
}

func TestCountInEachFormat(t *testing.T) {
	const fields = "#Fields: date time c-ip"
	for _, c := range []struct{ id, text, want string }{
		{"", "a\r\nb\r\na", "a\t2\r\nb\t1\r\n"},
		{"id", "id\n1\n1\n", "id\tcount\n1\t2\n"},
		{"id", "Report\nid;x;y\n1;\"a;b\";c\n2;a\n3;a;b;\n1;a;b\n", "Report\nid;x;y;count\n1;\"a;b\";c;2\n2;a;;1\n3;a;b;1\n"},
		{"id", "id,count\n1,5\n", "id,count,count_2\n1,5,1\n"},
		{"1", "1\t5\n1\t6\n", "1\t5\t2\n"},
		{"id", "{\"id\":1} \n{\"id\":1}\n{ }\n", "{\"id\":1,\"count\":2}\n{\"count\":1}\n"},
		{"id", "[{\"id\":1,\"a\":{}\n},{\"id\":1}]", "[\n{\"id\":1,\"a\":{},\"count\":2}\n]\n"},
		{"", "[7,\"a]\",7]", "[\n{\"value\":7,\"count\":2},\n{\"value\":\"a]\",\"count\":1}\n]\n"},
		{
			"ip", fields + "\n2026-07-01 10:00:00 192.0.2.1\n" + fields + " s\n2026-07-01 10:00:00 192.0.2.1 a\n2026-07-01 10:00:00 192.0.2.2 a\n",
			fields + " count\n2026-07-01 10:00:00 192.0.2.1 2\n" + fields + " s count\n2026-07-01 10:00:00 192.0.2.2 a 1\n",
		},
	} {
		job := Job{Count: true, Work: files.Work{Inputs: piped(c.text), ID: input.ID{Fields: strings.Fields(c.id)}}}
		if got, _ := run(t, 1, job); got != c.want {
			t.Errorf("%q gives %q, want %q", c.text, got, c.want)
		}
	}
}

func TestIDsLargerThanTheMemory(t *testing.T) {
	a, b := strings.Repeat("a", 4*tinyBytes)+"\n", strings.Repeat("b", 4*tinyBytes)+"\n"
	if got, _ := run(t, 0, Job{KeepLast: true, Work: files.Work{Inputs: piped(a + b + "\n" + a), Read: input.Options{Raw: true}}}); got != b+"\n"+a {
		t.Errorf("got %d bytes that start with %.1q", len(got), got)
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
		job.KeepLast = seed%3 == 0
		inOrder := slices.Clone(values)
		if job.KeepLast {
			slices.Reverse(inOrder)
		}
		var kept []int64
		for _, value := range inOrder {
			if !seen[value] {
				kept, seen[value] = append(kept, value), true
			}
		}
		if job.KeepLast {
			slices.Reverse(kept)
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
