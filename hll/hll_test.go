package hll_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func sketchOf(prefix string, from, to int) *hll.Sketch {
	var s hll.Sketch
	for i := from; i < to; i++ {
		s.AddString(prefix + strconv.Itoa(i))
	}
	return &s
}

func encode(s *hll.Sketch) []byte {
	data, _ := s.MarshalBinary()
	return data
}

func Example() {
	var monday, tuesday hll.Sketch
	for i := range 6000 {
		monday.AddString(fmt.Sprint("user:", i))
		tuesday.AddString(fmt.Sprint("user:", i+4000))
	}
	monday.Merge(&tuesday)
	fmt.Println(monday.Estimate().Count)
	// Output: 10089
}

func TestKnownBytes(t *testing.T) {
	if got := hll.Hash([]byte("user:0")); got != 0x72acd4e5acf77455 {
		t.Errorf("hash = %#x", got)
	}
	for n, want := range []string{"\x7f\xff", "\x74\x54\x80\x4b\xa9"} {
		if got := encode(sketchOf("user:", 0, n))[16:]; string(got) != want {
			t.Errorf("%d ids: body = %x, want %x", n, got, want)
		}
	}
}

func TestRecordedPFCOUNT(t *testing.T) {
	table, err := os.ReadFile("testdata/pfcount.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		fields := strings.Split(line, "\t")
		n, _ := strconv.Atoi(fields[1])
		s := sketchOf(fields[0], 0, n)
		if got := fmt.Sprint(s.Estimate().Count, " ", []string{"dense", "sparse"}[encode(s)[4]]); got != fields[2]+" "+fields[3] {
			t.Errorf("%q: got %s", line, got)
		}
	}
}

func TestEqualsRedis(t *testing.T) {
	ctx, db := t.Context(), redis.NewClient(&redis.Options{Addr: testkit.Redis(t)})
	defer func() { _ = db.Close() }()
	random := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 7, 300, 1024, 1600, 1800, 20_000, 200_000} {
		var ours hll.Sketch
		args := []any{"PFADD", "theirs"}
		for range n {
			id := make([]byte, random.IntN(40))
			for i := range id {
				id[i] = byte(random.Uint32())
			}
			ours.Add(id)
			args = append(args, id)
		}
		if err := errors.Join(db.FlushAll(ctx).Err(), db.Do(ctx, args...).Err()); err != nil {
			t.Fatal(err)
		}
		var theirs hll.Sketch
		if err := theirs.UnmarshalBinary([]byte(db.Get(ctx, "theirs").Val())); err != nil || !theirs.Equal(&ours) {
			t.Fatalf("%d ids: registers differ: %v", n, err)
		}
		db.Set(ctx, "ours", encode(&ours), 0)
		db.Set(ctx, "dense", ours.AppendDense(nil), 0)
		for _, keys := range [][]string{{"theirs"}, {"ours"}, {"dense"}, {"theirs", "ours", "dense"}} {
			if got, err := db.PFCount(ctx, keys...).Result(); err != nil || got != ours.Estimate().Count {
				t.Errorf("%d ids: PFCOUNT %v = %d, %v; ours is %d", n, keys, got, err, ours.Estimate().Count)
			}
		}
	}
}

func TestMergeEqualsAdding(t *testing.T) {
	sizes := []int{0, 3, 900, 1100, 50_000}
	for _, a := range sizes {
		for _, b := range sizes {
			left := sketchOf("", 0, a)
			merged := left.Clone()
			merged.Merge(sketchOf("", a/2, a/2+b))
			if !bytes.Equal(encode(merged), encode(sketchOf("", 0, max(a, a/2+b)))) || !left.Equal(sketchOf("", 0, a)) {
				t.Errorf("%d and %d ids", a, b)
			}
		}
	}
}

func TestIntervalHoldsTheTruth(t *testing.T) {
	const trials = 1000
	sizes := []int{2000, 10_000, 40_000, 80_000}
	held, bias := make([]int, len(sizes)), make([]float64, len(sizes))
	random := rand.New(rand.NewPCG(2, 2))
	for range trials {
		var s hll.Sketch
		added := 0
		for i, n := range sizes {
			for ; added < n; added++ {
				s.AddHash(random.Uint64())
			}
			e := s.Estimate()
			if bias[i] += (float64(e.Count)/float64(n) - 1) / trials; e.Low <= int64(n) && int64(n) <= e.High {
				held[i]++
			}
		}
	}
	for i, n := range sizes {
		if held[i] < 930 || held[i] > 970 || math.Abs(bias[i]) > 0.001 {
			t.Errorf("%d ids: held %d of %d, bias %.4f", n, held[i], trials, bias[i])
		}
	}
	if low, high := hll.StandardError(3000), hll.StandardError(1e9); math.Abs(low-0.0057) > 0.0002 || math.Abs(high-0.0081) > 0.0001 {
		t.Errorf("standard errors %v and %v", low, high)
	}
}

func TestDamageIsRefused(t *testing.T) {
	sparse, dense := string(encode(sketchOf("", 0, 5))), string(encode(sketchOf("", 0, 9000)))
	for name, data := range map[string]string{
		"empty": "", "magic": "X" + sparse[1:], "encoding": "HYLL\x02" + sparse[5:], "header alone": sparse[:16],
		"sparse cut": sparse[:len(sparse)-1], "sparse long": sparse + "\x00",
		"dense cut": dense[:len(dense)-1], "dense long": dense + "\x00", "rank 63": dense[:16] + "\x3f" + dense[17:],
	} {
		s := sketchOf("", 0, 3)
		if err := s.UnmarshalBinary([]byte(data)); !errors.Is(err, hll.ErrCorrupt) || s.Estimate().Count != 3 {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	f.Add(encode(sketchOf("", 0, 5)))
	f.Add(encode(sketchOf("", 0, 9000)))
	f.Add([]byte("HYLL" + strings.Repeat("\x00", 12) + strings.Repeat("\xf3\x3c\xcf", 4096))) // every register full
	f.Fuzz(func(t *testing.T, data []byte) {
		var s, again hll.Sketch
		if s.UnmarshalBinary(data) != nil {
			return
		}
		if e := s.Estimate(); again.UnmarshalBinary(encode(&s)) != nil || !again.Equal(&s) || e.Low < 0 || e.Low > e.Count || e.Count > e.High {
			t.Errorf("no round trip, or a bad estimate %v", e)
		}
	})
}
