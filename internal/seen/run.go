package seen

import (
	"encoding/binary"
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
//	marks (uvarint) | the newest day (uvarint)
//	for each block of 16 marks: its first ordinal (8) | where its marks start (4)
//	for each mark: its ordinal less the one before in the block, or 0 | the newest day less its own (uvarints)
type run struct {
	count       int
	newest      int64
	index, body []byte
}

const blockMarks, indexBytes = 16, 12

func appendRun(dst []byte, marks []mark) []byte {
	var newest int64
	for _, m := range marks {
		newest = max(newest, m.day)
	}
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, uint64(len(marks))), uint64(newest))
	index := len(dst)
	dst = append(dst, make([]byte, (len(marks)+blockMarks-1)/blockMarks*indexBytes)...)
	body, last := len(dst), uint64(0)
	for i, m := range marks {
		if i%blockMarks == 0 {
			binary.LittleEndian.PutUint64(dst[index:], m.ordinal)
			binary.LittleEndian.PutUint32(dst[index+8:], uint32(len(dst)-body))
			index, last = index+indexBytes, m.ordinal
		}
		dst, last = binary.AppendUvarint(binary.AppendUvarint(dst, m.ordinal-last), uint64(newest-m.day)), m.ordinal
	}
	return dst
}

// readRun takes the rest of a payload.
func readRun(f *store.Fields) run {
	count, newest := f.Number(), f.Number()
	if count > uint64(len(f.Rest)) {
		f.Failed = true
		return run{}
	}
	index := f.Bytes((count + blockMarks - 1) / blockMarks * indexBytes)
	return run{count: int(count), newest: int64(newest), index: index, body: f.Rest}
}

func (r *run) block(i int) (first uint64, marks store.Fields) {
	entry := r.index[i*indexBytes:]
	start := min(uint64(binary.LittleEndian.Uint32(entry[8:])), uint64(len(r.body)))
	return binary.LittleEndian.Uint64(entry), store.Fields{Rest: r.body[start:]}
}

// dayOf returns unmarked for an ordinal that the run lacks. ok is false if the run is damaged.
func (r *run) dayOf(wanted uint64) (day int64, ok bool) {
	i := sort.Search(len(r.index)/indexBytes, func(i int) bool { return binary.LittleEndian.Uint64(r.index[i*indexBytes:]) > wanted }) - 1
	if i < 0 {
		return unmarked, true
	}
	ordinal, f := r.block(i)
	for range min(blockMarks, r.count-i*blockMarks) {
		gap, age := readMark(&f)
		if ordinal += gap; ordinal == wanted {
			return r.newest - int64(age), !f.Failed
		} else if ordinal > wanted {
			break
		}
	}
	return unmarked, !f.Failed
}

// readMark takes no branch on whether a gap has one byte or two, which cannot be predicted.
func readMark(f *store.Fields) (gap, age uint64) {
	if len(f.Rest) >= 4 {
		word := uint64(binary.LittleEndian.Uint32(f.Rest))
		long := word >> 7 & 1
		if age = word >> (8 + 8*long) & 0xff; age|word>>8&0xff&-long < 0x80 {
			f.Rest = f.Rest[2+long:]
			return word&0x7f | word>>1&0x3f80&-long, age
		}
	}
	return f.Number(), f.Number()
}

// appendMarks decodes the run. ok is false if it is damaged.
func (r *run) appendMarks(dst []mark) (marks []mark, ok bool) {
	for i := range len(r.index) / indexBytes {
		ordinal, f := r.block(i)
		for range min(blockMarks, r.count-i*blockMarks) {
			gap, age := readMark(&f)
			ordinal += gap
			dst = append(dst, mark{ordinal, r.newest - int64(age)})
		}
		if f.Failed {
			return dst, false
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
