package csv

import (
	"bytes"
	"slices"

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
	return len(d.Delimiter) == 1 && !bytes.ContainsAny(d.Delimiter, "\"\r\n\x00")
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
	m.inside = scan.Between(m.inside, m.quotes)
	m.markReturns(window)
	quotes, returns, inside := m.quotes[:len(cellEnds)], m.returns[:len(cellEnds)], m.inside[:len(cellEnds)]
	// Quotes are regular if none touches text that is outside quotes. Shifting a mask by
	// one marks the byte after, and the mask before gives the bit that comes in.
	var lastQuotes, lastText, innerBreaks uint64
	irregular := len(window)
	for i, quoted := range inside {
		separators := cellEnds[i] | recordEnds[i]
		text := ^(separators | quotes[i] | quoted | returns[i])
		touching := (text<<1|lastText>>63)&quotes[i] | (quotes[i]<<1|lastQuotes>>63)&text
		lastQuotes, lastText = quotes[i], text
		innerBreaks |= recordEnds[i] & quoted
		cellEnds[i], recordEnds[i] = separators&^quoted, recordEnds[i]&^quoted
		if touching != 0 {
			irregular = min(irregular, scan.First(i, touching))
			break
		}
	}
	m.hasInnerBreaks = innerBreaks != 0
	if m.hasInnerBreaks && delimiter == '\t' {
		// A field of a tab-separated file that spans lines is as likely a stray quote.
		irregular = min(irregular, m.firstInnerBreak(window))
	}
	m.cellEnds, m.recordEnds = scan.Before(cellEnds, irregular), scan.Before(recordEnds, irregular)
	return irregular == len(window)
}

// markReturns marks each CR that is part of a CRLF, or that may be, at the window's end.
func (m *marks) markReturns(window []byte) {
	if bytes.IndexByte(window, '\r') < 0 {
		m.returns = append(m.returns[:0], make([]uint64, len(m.recordEnds))...)
		return
	}
	m.returns = scan.Mark(m.returns, window, scan.Byte('\r'))
	var next uint64
	for i, breaks := range slices.Backward(m.recordEnds[:len(m.returns)]) {
		m.returns[i] &= breaks>>1 | next<<63
		next = breaks
	}
	if last := len(window) - 1; window[last] == '\r' {
		m.returns[last/64] |= 1 << (last % 64)
	}
}

func (m *marks) firstInnerBreak(window []byte) int {
	m.returns = scan.Mark(m.returns, window, scan.Byte('\n'))
	for i, breaks := range m.returns {
		if breaks&m.inside[i] != 0 {
			return scan.First(i, breaks&m.inside[i])
		}
	}
	return len(window)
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
