package seen

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/uniques-dev/uniques/internal/store"
)

// mark is an item's ordinal, and the UTC day from 1970 on which it was seen.
type mark struct {
	ordinal uint64
	day     int64
}

// unmarked is the day of a mark that hides an older one.
const unmarked = 0

// A run is marks in the order of their ordinals. It is searched as it is stored:
//
//	marks | the newest day | the bits of an age (uvarints)
//	for each mark: its age, which is the newest day less its own, in that many bits, low ones first
//	for each block of 32 marks: its first ordinal (8) | where its gaps start (4)
//	for each mark but a block's first: its ordinal less the one before (uvarint)
type run struct {
	count, ageBits    int
	newest            int64
	ages, index, gaps []byte // ages runs on into the index, so that a whole word can be read at its end
}

const (
	blockMarks, indexBytes = 32, 12
	maxAgeBits             = 32 - 7 // a word, less what an age may lie into its first byte
)

func appendRun(dst []byte, marks []mark) []byte {
	oldest, newest := int64(math.MaxInt64), int64(0)
	for _, m := range marks {
		oldest, newest = min(oldest, m.day), max(newest, m.day)
	}
	ageBits := bits.Len64(uint64(max(newest-oldest, 0)))
	dst = binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(dst, uint64(len(marks))), uint64(newest)), uint64(ageBits))
	ages := len(dst)
	index := ages + (len(marks)*ageBits+7)/8
	gaps := index + (len(marks)+blockMarks-1)/blockMarks*indexBytes
	dst = append(dst, make([]byte, gaps-ages)...)
	le := binary.LittleEndian
	for i := 0; i < len(marks) && ageBits > 0; i++ {
		word := dst[ages+i*ageBits/8:]
		le.PutUint32(word, le.Uint32(word)|uint32(newest-marks[i].day)<<(i*ageBits%8))
	}
	for block := range slices.Chunk(marks, blockMarks) {
		le.PutUint64(dst[index:], block[0].ordinal)
		le.PutUint32(dst[index+8:], uint32(len(dst)-gaps))
		index += indexBytes
		for i, m := range block[1:] {
			dst = binary.AppendUvarint(dst, m.ordinal-block[i].ordinal)
		}
	}
	return dst
}

// readRun takes the rest of a payload.
func readRun(f *store.Fields) run {
	count, newest, ageBits := f.Number(), f.Number(), f.Number()
	ages := f.Rest
	f.Bytes((count*ageBits + 7) / 8)
	index := f.Bytes((count + blockMarks - 1) / blockMarks * indexBytes)
	f.Failed = f.Failed || count > uint64(len(ages)) || ageBits > maxAgeBits
	if f.Failed {
		return run{}
	}
	return run{count: int(count), ageBits: int(ageBits), newest: int64(newest), ages: ages, index: index, gaps: f.Rest}
}

// block returns the first ordinal of the block that starts at a mark, and its gaps.
func (r *run) block(at int) (first uint64, gaps []byte) {
	entry := r.index[at/blockMarks*indexBytes:]
	return binary.LittleEndian.Uint64(entry), r.gaps[min(uint64(binary.LittleEndian.Uint32(entry[8:])), uint64(len(r.gaps))):]
}

func (r *run) dayAt(at int) int64 {
	bit := uint(at * r.ageBits)
	return r.newest - int64(binary.LittleEndian.Uint32(r.ages[bit/8:])>>(bit%8)&(1<<r.ageBits-1))
}

// dayOf returns unmarked for an ordinal that the run lacks. ok is false if the run is damaged.
func (r *run) dayOf(wanted uint64) (day int64, ok bool) {
	end := blockMarks * sort.Search(len(r.index)/indexBytes, func(i int) bool { return binary.LittleEndian.Uint64(r.index[i*indexBytes:]) > wanted })
	if end == 0 {
		return unmarked, true
	}
	at := end - blockMarks
	ordinal, gaps := r.block(at)
	for last := min(end, r.count) - 1; ordinal < wanted && at < last; at++ {
		gap, n := shortGap(gaps)
		if n == 0 {
			gap, n = binary.Uvarint(gaps)
			if n <= 0 {
				return unmarked, false
			}
		}
		ordinal, gaps = ordinal+gap, gaps[n:]
	}
	if ordinal != wanted {
		return unmarked, true
	}
	return r.dayAt(at), true
}

// shortGap reads a uvarint of one byte or two, with no branch on which, since that cannot be predicted. For any other n is 0.
func shortGap(gaps []byte) (gap uint64, n int) {
	if len(gaps) < 2 || gaps[0]&gaps[1] >= 0x80 {
		return 0, 0
	}
	long := uint64(gaps[0] >> 7)
	return uint64(gaps[0]&0x7f) | uint64(gaps[1])<<7&-long, 1 + int(long)
}

// appendMarks decodes the run. ok is false if it is damaged.
func (r *run) appendMarks(dst []mark) (marks []mark, ok bool) {
	for first := 0; first < r.count; first += blockMarks {
		ordinal, gaps := r.block(first)
		dst = append(dst, mark{ordinal, r.dayAt(first)})
		for at := first + 1; at < min(first+blockMarks, r.count); at++ {
			gap, n := shortGap(gaps)
			if n == 0 {
				gap, n = binary.Uvarint(gaps)
				if n <= 0 {
					return dst, false
				}
			}
			ordinal, gaps = ordinal+gap, gaps[n:]
			dst = append(dst, mark{ordinal, r.dayAt(at)})
		}
	}
	return dst, true
}

// merge puts newer marks among older ones, in place of any with their ordinals, and drops all from before a day. It reuses older's memory.
func merge(older, newer []mark, from int64) []mark {
	left := len(older)
	all := append(older, newer...)
	start := len(all)
	for _, m := range slices.Backward(newer) {
		at, replaces := findMark(all[:left], m.ordinal)
		above := at
		if replaces {
			above++
		}
		start -= 1 + copy(all[start-(left-above):start], all[above:left])
		all[start], left = m, at
	}
	all = append(all[:left], all[start:]...)
	if from == unmarked {
		return all
	}
	return slices.DeleteFunc(all, func(m mark) bool { return m.day < from })
}

// findMark returns where an ordinal is, or would be.
func findMark(marks []mark, ordinal uint64) (at int, found bool) {
	at = sort.Search(len(marks), func(i int) bool { return marks[i].ordinal >= ordinal })
	return at, at < len(marks) && marks[at].ordinal == ordinal
}
