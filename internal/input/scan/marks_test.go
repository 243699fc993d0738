package scan

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// TestKernels compares the kernels, and their twins in Go, with a loop over the bytes.
func TestKernels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 600 {
		class := Class{Bits: []byte{0xff, 0xe0, 0xdf}[round%3]}
		class.Value = byte(random.IntN(256)) & class.Bits
		size, density := random.IntN(700), random.Float64()*1.1
		if round%100 == 0 {
			size = MaxWindowBytes
		}
		data := make([]byte, round%7+size)[round%7:]
		wantMarks, wantInside := make([]uint64, (size+63)/64), make([]uint64, (size+63)/64)
		wantOffsets := []uint16{7}
		for i := range data {
			data[i] = byte(random.IntN(256))
			if random.Float64() < density && (round%200 != 0 || i > size/2) { // a sparse start may choose another kernel
				data[i] = data[i]&^class.Bits | class.Value
			}
		}
		for i := range 64 * len(wantMarks) {
			if i < size && data[i]&class.Bits == class.Value {
				wantMarks[i/64] |= 1 << (i % 64)
				wantOffsets = append(wantOffsets, uint16(i))
			}
			wantInside[i/64] |= uint64(1-len(wantOffsets)%2) << (i % 64)
		}

		marks, twin := Mark(nil, data, class), make([]uint64, size/64)
		markInGo(twin, data, class)
		if !slices.Equal(marks, wantMarks) || !slices.Equal(twin, wantMarks[:len(twin)]) {
			t.Fatalf("round %d: marks %x and %x, want %x", round, marks, twin, wantMarks)
		}
		inside, twin := Between(nil, marks), make([]uint64, len(marks))
		prefixXORInGo(twin, marks)
		if !slices.Equal(inside, wantInside) || !slices.Equal(twin, wantInside) {
			t.Fatalf("round %d: inside %x and %x, want %x", round, inside, twin, wantInside)
		}
		offsets, plain := Positions([]uint16{7}, marks), make([]uint16, size)
		plain = plain[:positionsInGo(plain, marks)]
		if !slices.Equal(offsets, wantOffsets) || !slices.Equal(plain, wantOffsets[1:]) {
			t.Fatalf("round %d: offsets %v and %v, want %v", round, offsets, plain, wantOffsets)
		}
		if n := len(wantOffsets); n > 2 && Last(Before(marks, int(wantOffsets[n-1]))) != int(wantOffsets[n-2]) {
			t.Fatalf("round %d: the last mark but one is not at %d", round, wantOffsets[n-2])
		}
	}
}
