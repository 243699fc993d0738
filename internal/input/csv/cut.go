package csv

import (
	"bytes"
	"errors"

	"github.com/uniques-dev/uniques/internal/input/record"
)

// Cut runs on one core while the others may wait, so it reads as little as it can. Mostly
// the last few lines show where a record starts. Otherwise it goes by the parity of the
// quotes, and splits a record into cells only where a quote is not regular.
func (t *Table) Cut(c record.Chunk, want int, atEOF bool) (int, string, error) {
	var cells [][]byte
	data, done := c.Data, t.lateRecordStart(c.Data, want)
	for done < want {
		end := done + record.CutLines(data[done:], want-done, atEOF)
		quote := bytes.IndexByte(data[done:end], '"')
		if quote < 0 || t.Delimiter == nil {
			return end, "", nil
		}
		done += bytes.LastIndexByte(data[done:done+quote], '\n') + 1
		if t.canMark() {
			done += t.cutter.skipRecords(data[done:want], t.Delimiter[0])
		}
		const crowd = 4 // odd quotes come in crowds
		for i := 0; i < crowd && done < want; i++ {
			var n int
			var err error
			if cells, n, err = t.Split(cells[:0], data[done:], atEOF); errors.Is(err, errMore) {
				return done, "", nil
			}
			done += n
		}
	}
	return done, "", nil
}

// lateRecordStart returns an offset shortly before want where a record starts for certain, or 0.
//
// A line starts a record unless it is inside a quoted field. If it were, the next single quote
// would close that field. So where text follows that quote, as it follows nearly every opening one, it is not.
func (d Dialect) lateRecordStart(data []byte, want int) int {
	const maxTries, nearBytes = 16, 8 << 10
	if d.Delimiter == nil || want <= nearBytes {
		return 0
	}
	near := want - nearBytes
	for end, tries := want, 0; tries < maxTries; tries++ {
		quote := bytes.LastIndexByte(data[near:end], '"')
		if quote < 0 {
			break
		}
		lineEnd := bytes.LastIndexByte(data[near:near+quote], '\n')
		if lineEnd < 0 {
			break
		}
		end = near + lineEnd
		_, err := d.fieldEnd(data, closingQuote(data, end), false)
		_, escapedErr := d.fieldEnd(data, escapedClosingQuote(data, end), false)
		if errors.Is(err, errQuote) && errors.Is(escapedErr, errQuote) {
			return end + 1
		}
	}
	return 0
}
