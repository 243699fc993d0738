package accuracy

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/bits"
	"math/rand/v2"
	"strconv"

	"github.com/uniques-dev/uniques/hll"
)

// drawAbove is where drawing starts to save time: it takes about Registers × ln(Registers) steps, which is 160,000.
const drawAbove = 200_000

// source gives sketches of ids that it has not given before.
type source struct {
	random     *rand.Rand
	sequential bool
	serial     int64
}

func newSource(seed, trial uint64, sequential bool) *source {
	random := rand.New(rand.NewPCG(seed, trial))
	return &source{random: random, sequential: sequential, serial: 1e9 + random.Int64N(8e9)}
}

// hash adds n ids. It gives up if ctx ends.
func (s *source) hash(ctx context.Context, n int64) *hll.Sketch {
	var sketch hll.Sketch
	id := make([]byte, 0, 32)
	for ; n > 0 && (n%(1<<20) != 0 || ctx.Err() == nil); n-- {
		sketch.Add(s.appendID(id))
	}
	return &sketch
}

// appendID appends 16 random hexadecimal digits, or the next of user:1234567890 and so on.
// The latter are 15 bytes and differ only in their last few, which Redis's hash mixes least.
func (s *source) appendID(dst []byte) []byte {
	if s.sequential {
		s.serial++
		return strconv.AppendInt(append(dst, "user:"...), s.serial, 10)
	}
	var id [8]byte
	binary.BigEndian.PutUint64(id[:], s.random.Uint64())
	return hex.AppendEncode(dst, id[:])
}

// draw returns a sketch with just the distribution that n random hashes give, without making them all.
//
// Give each id a waiting time w, exponential with mean 1, and the rank k where
// 2^-k <= 1-exp(-w) < 2^-(k-1). That has the chance 2^-k, as for a hash. The times
// can be drawn in rising order: with r ids left, the next is exponential with mean
// 1/r later. So ids come by falling rank, and once every register has one, the
// rest can change nothing.
func (s *source) draw(n int64) *hll.Sketch {
	indexBits := bits.Len(hll.Registers - 1)
	var sketch hll.Sketch
	var filled [hll.Registers]bool
	rank, wait := 64-indexBits+1, 0.0
	rankEnds := func() float64 { return -math.Log1p(-math.Ldexp(1, 1-rank)) } // rank 1 never does
	for empty, end := hll.Registers, rankEnds(); empty > 0 && n > 0; n-- {
		for wait += s.random.ExpFloat64() / float64(n); wait >= end; end = rankEnds() {
			rank--
		}
		if index := s.random.Uint64() % hll.Registers; !filled[index] {
			filled[index], empty = true, empty-1
			sketch.AddHash(1<<(indexBits+rank-1) | index)
		}
	}
	return &sketch
}
