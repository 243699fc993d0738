package idset

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

func FuzzRoaring(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, containers := range []int{1, 3, 4, 9, 16} {
		for kinds := range 3 {
			bitmap := roaring.New()
			for key := range containers {
				switch (key + kinds) % (kinds + 1) {
				case 0:
					for range 1 + random.IntN(30) {
						bitmap.Add(uint32(key<<16 + random.IntN(1<<16)))
					}
				case 1:
					bitmap.AddRange(uint64(key<<16+random.IntN(100)), uint64((key+1)<<16-random.IntN(2)))
				default:
					for range 6000 {
						bitmap.Add(uint32(key<<16 + random.IntN(1<<16)))
					}
				}
			}
			bitmap.RunOptimize()
			data, _ := bitmap.ToBytes()
			if c := new(Chunk); c.addRoaring(data) != nil || c.addRoaring(data[:len(data)-1]) == nil {
				f.Errorf("%d containers: a valid bitmap is refused, or a cut one taken", containers)
			}
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c := NewChunk()
		defer c.Release()
		if c.addRoaring(data) != nil {
			return
		}
		theirs := roaring.New()
		if err := theirs.UnmarshalBinary(data); err != nil || !slices.Equal(slices.Collect(c.From(0)), theirs.ToArray()) || c.Count() != int64(theirs.GetCardinality()) {
			t.Errorf("the library reads it otherwise: %v", err)
		}
	})
}

func TestInvalidRoaringIsRefused(t *testing.T) {
	valid, _ := roaring.BitmapOf(1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 99).ToBytes()
	outside, _ := roaring.BitmapOf(1 << ChunkBits).ToBytes()
	for at := len(valid) - 38; at < len(valid); at += 2 {
		repeated := slices.Clone(valid)
		if repeated[at] = repeated[at-2]; new(Chunk).addRoaring(repeated) == nil {
			t.Errorf("took a repeat at byte %d", at)
		}
	}
	if new(Chunk).addRoaring(outside) == nil {
		t.Error("took a member beyond the chunk")
	}
}

func FuzzGaps(f *testing.F) {
	f.Add([]byte{3, 0, 255, 40})
	f.Add(append(bytes.Repeat([]byte{255}, 4112), 15))
	f.Add(append(bytes.Repeat([]byte{255}, 4112), 16))
	f.Fuzz(func(t *testing.T, gaps []byte) {
		var want []uint32
		next := uint32(0)
		for _, gap := range gaps {
			if next += uint32(gap); gap != 255 {
				want, next = append(want, next), next+1
			}
		}
		c := new(Chunk)
		if err := c.addGaps(gaps); (err != nil) != (next > 1<<20) || err == nil && !slices.Equal(slices.Collect(c.From(0)), want) {
			t.Errorf("got %v and %d members, want %d up to %d", err, c.Count(), len(want), next)
		}
		if c.Clear(); *c != (Chunk{}) {
			t.Error("Clear leaves members behind")
		}
	})
}

func TestChunksTakeTheShorterForm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		oneIn, mostBytes int
		tag              store.Tag
	}{{1, 300, store.TagRoaring}, {4, 132_000, store.TagRoaring}, {20, 54_000, store.TagGaps}, {100, 11_800, store.TagGaps}, {2000, 1300, store.TagRoaring}} {
		var ordinals []uint64
		for offset := range uint64(1 << ChunkBits) {
			if random.IntN(c.oneIn) == 0 || offset == offsetMask {
				ordinals = append(ordinals, 7<<ChunkBits+offset)
			}
		}
		repeated := slices.Concat(ordinals[len(ordinals)/2:], ordinals)
		stored, read := AppendDelta(nil, repeated), new(Chunk)
		err := read.AddStored(store.Key{}, stored)
		same := slices.EqualFunc(slices.Collect(read.From(0)), ordinals, func(offset uint32, ordinal uint64) bool { return offset == Offset(ordinal) })
		if err != nil || !same || store.Tag(stored[0]) != c.tag || len(stored) > c.mostBytes {
			t.Errorf("1 in %d: %v, the same members: %t, tag %#x, %d bytes", c.oneIn, err, same, stored[0], len(stored))
		}
	}
}

func TestWritersAgreeOnOrdinals(t *testing.T) {
	s := storetest.NewMemory(3)
	var ids [][]byte
	for i := range 600 {
		ids = append(ids, fmt.Appendf(nil, []string{"%08x-0000-4000-8000-00000000000a", "0%d", "%d", "+86%d"}[i%4], i))
	}
	got := make([][]uint64, 8)
	var writers sync.WaitGroup
	var d *Dictionary
	for w := range got {
		if w%2 == 0 {
			d = NewDictionary(catalog.New(s, time.Now)) // another process
		}
		writers.Go(func(d *Dictionary) func() {
			return func() {
				for batch := range slices.Chunk(ids, 7+w) {
					ordinals, err := d.Ordinals(t.Context(), batch)
					if got[w] = append(got[w], ordinals...); err != nil {
						t.Error(err)
					}
				}
			}
		}(d))
	}
	writers.Wait()
	sorted := slices.Sorted(slices.Values(got[0]))
	names, err := NewDictionary(catalog.New(s, time.Now)).IDs(t.Context(), sorted)
	if err != nil || slices.ContainsFunc(got, func(ordinals []uint64) bool { return !slices.Equal(ordinals, got[0]) }) {
		t.Fatalf("the writers differ, or %v", err)
	}
	for i, id := range ids {
		if name := names[slices.Index(sorted, got[0][i])]; name != string(id) {
			t.Errorf("%s came back as %s", id, name)
		}
	}
}

func TestTurnoverKernelAgreesWithItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, fill := range []func() uint64{random.Uint64, func() uint64 { return 1<<64 - 1 }, func() uint64 { return 1 << random.IntN(64) }} {
		var got [3]part
		for i := range 3 * partWords {
			got[i%3][i/3] = fill()
		}
		want := got
		if turnOver(&got[0], &got[1], &got[2]) != turnOverPortably(&want[0], &want[1], &want[2]) || got != want {
			t.Error("they differ")
		}
	}
}
