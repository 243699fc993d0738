package distinct

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/memory/spill"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func tempFile(t *testing.T) *spill.File {
	temp := spill.New(t.TempDir())
	t.Cleanup(temp.Close)
	return temp
}

// idOf gives ids of every kind.
func idOf(n int) []byte {
	format := []string{"%d", "-%d", "0%d", "u%d", "%08x-0000-4000-8000-00000000000a", "%08X-0000-4000-8000-00000000000A", "%032x", "someone.%d@example.com"}[n%8]
	return fmt.Appendf(nil, format, n/8)
}

func FuzzPack(f *testing.F) {
	for _, pair := range [][2]string{
		{"7", "07"}, {"0", "-0"}, {"a", "a\x00"}, {"", "\x00"}, {"9223372036854775807", "9223372036854775808"},
		{"-9223372036854775808", "-9223372036854775809"}, {"18446744073709551617", "1"}, {"123456789012345:", "1234567890123460"},
		{"123e4567-e89b-42d3-a456-426614174000", "123e4567-e89b-42d3-a456-42661417400g"},
		{"123e4567-e89b-42d3-a456-426614174000", "123E4567-e89b-42d3-a456-426614174000"},
		{"00000000-0000-0000-0000-000000000000", "00000000000000000000000000000000"},
	} {
		f.Add([]byte(pair[0]), []byte(pair[1]))
	}
	f.Fuzz(func(t *testing.T, x, y []byte) {
		kindX, aX, bX := pack(x)
		kindY, aY, bY := pack(y)
		if kindX != kindText && ((kindX == kindY && aX == aY && bX == bY) != bytes.Equal(x, y) || aX|bX == 0) {
			t.Errorf("%q and %q pack to %v %x %x and %v %x %x", x, y, kindX, aX, bX, kindY, aY, bY)
		}
		for _, id := range [][]byte{x, y, x[:len(x)/2]} {
			kind, a, b := pack(id)
			n, err := strconv.ParseInt(string(id), 10, 64)
			isInt := err == nil && n != 0 && strconv.FormatInt(n, 10) == string(id)
			if tight, tightA, tightB := pack(slices.Clip(id)); isInt != (kind == kindInt) || isInt && a != uint64(n) || tight != kind || tightA != a || tightB != b {
				t.Errorf("%q packs to %v %x", id, kind, a)
			}
		}
	})
}

// TestRunsPackAsSingleIDsDo puts every byte in every place of an id of each kind.
func TestRunsPackAsSingleIDsDo(t *testing.T) {
	for _, model := range []string{
		"7", "12345678", "1234567890123", "1234567890123456", "12345678901234567", "-12", "u", "user-1234567890",
		"01234567-89ab-cdef-0123-456789abcdef", "01234567-89AB-CDEF-0123-456789ABCDEF", "0123456789abcdef0123456789abcdef",
		"00000000-0000-0000-0000-000000000001", "somebody.or.other@mail.example.c",
	} {
		var ids [][]byte
		for i := range len(model) * 256 {
			id := append(make([]byte, 0, len(model)+i%2*16), model...)
			id[i/256] = byte(i)
			ids = append(ids, []byte(model), []byte(model), id)
		}
		var keys Keys
		keys.AddAll(ids)
		for i, id := range ids {
			kind, a, b := pack(id)
			if keys.kinds[i] != kind || kind != kindText && keys.packed[i] != (words{a, b}) {
				t.Fatalf("%q packs to %v %x, want %v %x %x", id, keys.kinds[i], keys.packed[i], kind, a, b)
			}
		}
		kind, _, _ := pack([]byte(model))
		for i := 2; i < len(ids) && kind == kindHex; i += 3 {
			if isHex := strings.Trim(string(ids[i]), "0123456789abcdef") == ""; isHex != (keys.kinds[i] == kindHex) {
				t.Fatalf("%q is of kind %v", ids[i], keys.kinds[i])
			}
		}
	}
}

// TestTextsWithOneHashAreComparedByTheirBytes gives texts that differ in one byte, or in length, the same hash.
func TestTextsWithOneHashAreComparedByTheirBytes(t *testing.T) {
	for n := 16; n < 140; n++ {
		s := NewSet(Config{Remember: true, Budget: memory.NewBudget(1 << 20)})
		texts := [][]byte{bytes.Repeat([]byte("x"), n), bytes.Repeat([]byte("x"), n+1)}
		for i := range n {
			texts = append(texts, slices.Replace(bytes.Clone(texts[0]), i, i+1, 'y'))
		}
		keys := s.NewKeys()
		for seq, want := range []int{len(texts), 0} {
			keys.Reset()
			keys.AddAll(texts)
			if slices.Contains(keys.packed[1:], keys.packed[0]) {
				t.Fatalf("a byte of %d does not count towards the hash", n)
			}
			clear(keys.packed)
			testkit.Must(t, s.Check(t.Context(), int64(seq), keys))
			if got := bytes.Count(memory.Bytes(keys.Verdicts), []byte{byte(Pass)}); got != want {
				t.Fatalf("%d of the texts of %d bytes pass, want %d", got, n, want)
			}
		}
		s.Close()
	}
}

// TestNumbersSurviveGrowth has enough keys for the shards to grow side by side.
func TestNumbersSurviveGrowth(t *testing.T) {
	d := NewDictionary(memory.NewBudget(1<<30), 0, 2)
	defer d.Close()
	var l Lookup
	for seq := range int64(40) {
		l.Keys = l.Keys[:0]
		for i := range 8000 {
			l.Keys = append(l.Keys, strconv.AppendInt([]byte("u"), seq%30*8000+int64(i), 10))
		}
		testkit.Must(t, d.Number(t.Context(), seq, &l))
		for i, number := range l.Numbers {
			if !bytes.Equal(d.Key(number), l.Keys[i]) {
				t.Fatalf("%q has the number of %q", l.Keys[i], d.Key(number))
			}
		}
	}
	if d.set.Passed() != 30*8000 {
		t.Errorf("%d keys, want %d", d.set.Passed(), 30*8000)
	}
}

func TestSetAgreesWithMaps(t *testing.T) {
	for seed := range uint64(16) {
		random := rand.New(rand.NewPCG(seed, 0))
		config := Config{
			Remember: seed&1 == 0, HasLists: seed&3 != 0, OnlyAllowed: seed&2 != 0,
			Budget: memory.NewBudget([]int64{12 << 10, 1 << 30, 200 << 10, 12 << 10}[seed>>2]), Temp: tempFile(t), Threads: 2,
		}
		s := NewSet(config)
		keys, backlog := s.NewKeys(), s.NewBacklog()
		fill := func(ids [][]byte) [][]byte {
			for i := range ids {
				ids[i] = idOf(random.IntN(8000))
			}
			if seed>>2 == 3 {
				ids[7] = bytes.Repeat([]byte("larger than the budget "), 15_000)
			}
			keys.Reset()
			keys.AddAll(ids)
			return ids
		}
		blocked, allowed, seen := map[string]bool{}, map[string]bool{}, map[string]bool{}
		if config.HasLists {
			for _, id := range fill(make([][]byte, 2000)) {
				blocked[string(id)] = true
			}
			testkit.Must(t, s.Block(t.Context(), 0, keys))
			s.Rewind()
		}
		if config.OnlyAllowed {
			for _, id := range fill(make([][]byte, 6000)) {
				allowed[string(id)] = true
			}
			testkit.Must(t, s.Allow(t.Context(), 0, keys))
			s.Rewind()
		}
		var want, got []Verdict
		var passed int64
		for seq := range int64(6) {
			ids := fill(make([][]byte, 3000))
			testkit.Must(t, s.Check(t.Context(), seq, keys))
			for i, id := range ids {
				testkit.Must(t, backlog.Push(keys.Verdicts[i], nil))
				switch {
				case blocked[string(id)] || config.OnlyAllowed && !allowed[string(id)]:
					want = append(want, Blocked)
				case seen[string(id)]:
					want = append(want, Repeat)
				default:
					want, seen[string(id)], passed = append(want, Pass), config.Remember, passed+1
				}
			}
		}
		testkit.Must(t, backlog.Replay(t.Context(), func(v Verdict, _ []byte) error { got = append(got, v); return nil }))
		if !slices.Equal(got, want) || s.Passed() != passed || config.Budget.Limit() == 12<<10 && s.Levels() < 2 {
			t.Errorf("seed %d: verdicts equal: %v; passed %d, want %d; %d levels", seed, slices.Equal(got, want), s.Passed(), passed, s.Levels())
		}
		if !config.Budget.Take(config.Budget.Limit()) {
			t.Errorf("seed %d: memory was not given back", seed)
		}
	}
}

func TestCheckingKnownKeysDoesNotAllocate(t *testing.T) {
	s := NewSet(Config{Remember: true, Budget: memory.NewBudget(1 << 30)})
	defer s.Close()
	var ids [][]byte
	for n := range 4000 {
		ids = append(ids, idOf(n))
	}
	keys, seq := s.NewKeys(), int64(0)
	check := func() {
		keys.Reset()
		keys.AddAll(ids)
		testkit.Must(t, s.Check(t.Context(), seq, keys))
		seq++
	}
	check() // a table that this fills grows with the next batch
	if allocs := testing.AllocsPerRun(5, check); allocs > 0 {
		t.Errorf("%v allocations for a batch", allocs)
	}
}

func TestSorterIsAStableSort(t *testing.T) {
	for _, budget := range []int64{100, 64 << 10, 1 << 30} {
		random := rand.New(rand.NewPCG(1, 1))
		s := NewSorter(memory.NewBudget(budget), tempFile(t), 2)
		var want, got [][2]string
		for i := range min(30_000, int(budget)*3) {
			key := strings.Repeat("\x00a\xff"[i%3:i%3+1], random.IntN(20)) + strconv.Itoa(random.IntN(10)) + "\x00\x00"[:random.IntN(3)]
			if i%2 == 0 {
				key = string(idOf(random.IntN(9000)))
			}
			want = append(want, [2]string{key, strconv.Itoa(i)})
			testkit.Must(t, s.Add([]byte(key), []byte(strconv.Itoa(i))))
		}
		slices.SortStableFunc(want, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
		testkit.Must(t, s.Drain(t.Context(), func(key, value []byte) error { got = append(got, [2]string{string(key), string(value)}); return nil }))
		if !slices.Equal(got, want) {
			t.Errorf("budget %d: the order differs", budget)
		}
	}
}

func TestIntSorter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, value := range map[string]func(i int) int64{
		"random":    func(int) int64 { return int64(random.Uint64()) },
		"small":     func(int) int64 { return random.Int64N(1000) - 500 },
		"rising":    func(i int) int64 { return int64(i) },
		"all sizes": func(int) int64 { return int64(random.Uint64()) >> random.IntN(64) },
		"one":       func(int) int64 { return -1 },
	} {
		for _, budget := range []int64{32 << 10, 1 << 20, 1 << 28} {
			values := []int64{5, -1, 0, -1, math.MinInt64, math.MaxInt64, 5}
			for i := range 100_000 {
				values = append(values, value(i))
			}
			s := NewIntSorter(memory.NewBudget(budget), tempFile(t), 2)
			a, b := s.NewWriter(), s.NewWriter()
			testkit.Must(t, a.Add(values[:60_000]))
			testkit.Must(t, b.Add(values[50_000:]))
			var got []int64
			testkit.Must(t, s.Drain(t.Context(), func(sorted []int64) error { got = append(got, sorted...); return nil }))
			s.Close()
			if slices.Sort(values); !slices.Equal(got, slices.Compact(values)) {
				t.Errorf("%s at %d bytes: the values differ", name, budget)
			}
		}
	}
}
