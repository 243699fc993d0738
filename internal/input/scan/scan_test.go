package scan

import (
	"slices"
	"strings"
	"testing"
)

func FuzzMarkBreaks(f *testing.F) {
	f.Add([]byte(strings.Repeat("a\n\n\x8a\x0b\x00 line", 20)))
	f.Fuzz(func(t *testing.T, data []byte) {
		want, fast, portable := make([]uint64, len(data)/64), make([]uint64, len(data)/64), make([]uint64, len(data)/64)
		for i, c := range data[:64*len(want)] {
			if c == '\n' {
				want[i/64] |= 1 << (i % 64)
			}
		}
		MarkBreaks(fast, data)
		if markBreaksPortably(portable, data); !slices.Equal(fast, want) || !slices.Equal(portable, want) {
			t.Errorf("%x and %x, want %x", fast, portable, want)
		}
	})
}
