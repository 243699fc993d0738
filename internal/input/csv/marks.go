package csv

import (
	"bytes"

	"github.com/uniques-dev/uniques/internal/input/scan"
)

// marks finds the cells of a window of text with vector instructions.
//
// A byte is inside a quoted field if an odd number of quotes come before it. That holds
// only while the quotes are regular: each that opens stands at a field's start, and
// each that closes at its end. So marks checks this too, and stops at the first
// quote that is not. [Dialect.Split] then reads that one record by the full rules.
type marks struct {
	window scan.Window

	cellEnds   []uint64 // delimiters and line endings, outside quotes
	recordEnds []uint64 // line endings, outside quotes
	// hasInnerBreaks is set if some quoted field holds a line ending.
	hasInnerBreaks bool

	quotes, inside, returns []uint64
}

// canMark reports whether the dialect's delimiter is one byte with no other meaning.
func (d Dialect) canMark() bool {
	return len(d.Delimiter) == 1 && bytes.IndexAny(d.Delimiter, "\"\r\n\x00") < 0
}

// mark marks a window that starts with a record, and reports whether all its quotes are regular.
func (m *marks) mark(window []byte, delimiter byte) (regular bool) {
	m.cellEnds = scan.Mark(m.cellEnds, window, scan.Byte(delimiter))
	m.recordEnds = scan.Mark(m.recordEnds, window, scan.Byte('\n'))
	m.hasInnerBreaks = false
	cellEnds, recordEnds := m.cellEnds, m.recordEnds[:len(m.cellEnds)]
	if bytes.IndexByte(window, '"') < 0 {
		for i := range cellEnds {
			cellEnds[i] |= recordEnds[i]
		}
		return true
	}
	m.quotes = scan.Mark(m.quotes, window, scan.Byte('"'))
	m.returns = scan.Mark(m.returns, window, scan.Byte('\r'))
	m.inside = scan.Between(m.inside, m.quotes)
	quotes, returns, inside := m.quotes[:len(cellEnds)], m.returns[:len(cellEnds)], m.inside[:len(cellEnds)]

	// A field of a tab-separated file that spans lines is as likely a stray quote.
	var refusedBreaks, innerBreaks uint64
	if delimiter == '\t' {
		refusedBreaks = ^uint64(0)
	}
	// Shifting a mask by one marks the byte after. These carry its last bit into the next mask.
	var lastStarter, lastCloser, lastReturn uint64 = 1, 0, 0
	for i := range cellEnds {
		breaks, separators := recordEnds[i], cellEnds[i]|recordEnds[i]
		openers, closers := quotes[i]&inside[i], quotes[i]&^inside[i]
		starters := separators | closers // a doubled quote closes and opens again
		afterCloser := closers<<1 | lastCloser
		closingReturns := afterCloser & returns[i]
		irregular := openers&^(starters<<1|lastStarter) |
			afterCloser&^(separators|openers|closingReturns) |
			(closingReturns<<1|lastReturn)&^breaks |
			breaks&inside[i]&refusedBreaks
		lastStarter, lastCloser, lastReturn = starters>>63, closers>>63, closingReturns>>63
		cellEnds[i], recordEnds[i] = separators&^inside[i], breaks&^inside[i]
		innerBreaks |= breaks & inside[i]
		if irregular != 0 && scan.First(i, irregular) < len(window) {
			m.cellEnds, m.recordEnds = cellEnds[:i+1], scan.Before(recordEnds, scan.First(i, irregular))
			m.hasInnerBreaks = innerBreaks != 0
			return false
		}
	}
	m.hasInnerBreaks = innerBreaks != 0
	return true
}

// skipRecords returns the length of some whole records at the start of data, as far as their quotes are regular.
func (m *marks) skipRecords(data []byte, delimiter byte) (done int) {
	for {
		rest := data[done:]
		regular := m.mark(m.window.Next(rest), delimiter)
		n := scan.Last(m.recordEnds) + 1
		done += n
		if !regular {
			m.window.Shrink()
		}
		if !regular || n == 0 && !m.window.CanGrow(rest) {
			return done
		}
	}
}
