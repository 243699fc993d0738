package idset

import (
	"context"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/uniques-dev/uniques/internal/store"
)

// Sorted is a set in memory, in order and with no repeats.
type Sorted []uint64

// Sort makes a set of ordinals, in their own memory.
func Sort(ordinals []uint64) Sorted {
	slices.Sort(ordinals)
	return slices.Compact(ordinals)
}

// Has reports whether an ordinal is a member.
func (s Sorted) Has(ordinal uint64) bool {
	_, has := slices.BinarySearch(s, ordinal)
	return has
}

func (s Sorted) from(chunk uint64) Sorted {
	start, _ := slices.BinarySearch(s, chunk<<ChunkBits)
	return s[start:]
}

// Chunks yields each chunk's number and members.
func (s Sorted) Chunks() iter.Seq2[uint64, Sorted] {
	return func(yield func(uint64, Sorted) bool) {
		for rest := s; len(rest) > 0; {
			chunk := rest[0] >> ChunkBits
			later := rest.from(chunk + 1)
			if !yield(chunk, rest[:len(rest)-len(later)]) {
				return
			}
			rest = later
		}
	}
}

// Find implements [Set].
func (s Sorted) Find(_ context.Context, from uint64, limit int) (chunks []uint64, _ error) {
	for chunk := range s.from(from).Chunks() {
		chunks = append(chunks, chunk)
		if len(chunks) == limit {
			break
		}
	}
	return chunks, nil
}

// Load implements [Set].
func (s Sorted) Load(_ context.Context, chunk uint64, into *Chunk) error {
	for _, ordinal := range s.from(chunk) {
		if ordinal>>ChunkBits != chunk {
			break
		}
		into.Add(Offset(ordinal))
	}
	return nil
}

// Append appends each ordinal less the one before, as a uvarint.
func (s Sorted) Append(dst []byte) []byte {
	var last uint64
	for _, ordinal := range s {
		dst, last = binary.AppendUvarint(dst, ordinal-last), ordinal
	}
	return dst
}

// ReadSorted undoes [Sorted.Append], to the end of a payload.
func ReadSorted(f *store.Fields) Sorted {
	s := make(Sorted, 0, len(f.Rest))
	for last := uint64(0); len(f.Rest) > 0; {
		last += f.Number()
		s = append(s, last)
	}
	return s
}
