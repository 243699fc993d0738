package input

import (
	"bytes"
	"errors"

	"github.com/uniques-dev/uniques/internal/input/idrule"
)

var (
	errQuote = errors.New("a quoted field is not closed, or has text after its closing quote")
	// errMore means that the data ends before the record's end is certain.
	errMore = errors.New("the record is not whole")
)

// maxTabQuoteBytes bounds a quoted field of a tab-separated file. Most such
// files do not quote at all, so there a doubtful quote is just a character.
const maxTabQuoteBytes = 64 << 10

// maxColumns keeps a record's cells from taking far more memory than its bytes.
const maxColumns = 1 << 14

// dialect splits records into cells. A cell is a field as it is written, quotes included.
type dialect struct {
	delimiter []byte // nil for runs of spaces
}

// split appends the cells of the record that starts data, and returns its length.
// A record with a bad quote ends with the line where that quote opens, so that
// it cannot swallow the records after it.
func (d dialect) split(cells [][]byte, data []byte, atEOF bool) (_ [][]byte, n int, err error) {
	line, n := firstLine(data)
	if n == len(line) && !atEOF {
		return cells, 0, errMore
	}
	if d.delimiter == nil {
		return appendWords(cells, line), n, nil
	}
	hasQuotes := bytes.IndexByte(line, '"') >= 0
	for at, lineEnd := 0, len(line); ; {
		from := at
		if hasQuotes {
			if from, err = d.skipQuoted(data, at, atEOF); err != nil {
				return cells, n, err
			}
			if from > lineEnd {
				rest, length := firstLine(data[from:])
				if length == len(rest) && !atEOF {
					return cells, 0, errMore
				}
				lineEnd, n = from+len(rest), from+length
			}
		}
		next := d.index(data[from:lineEnd])
		if next < 0 {
			return append(cells, bytes.TrimSuffix(data[at:lineEnd], []byte("\r"))), n, nil
		}
		if len(cells) < maxColumns { // one more is enough to refuse the record
			cells = append(cells, data[at:from+next])
		}
		at = from + next + len(d.delimiter)
	}
}

func (d dialect) index(data []byte) int {
	if len(d.delimiter) == 1 {
		return bytes.IndexByte(data, d.delimiter[0])
	}
	return bytes.Index(data, d.delimiter)
}

func (d dialect) skipSpaces(data []byte, at int) int {
	for at < len(data) && (data[at] == ' ' || data[at] == '\r') && data[at] != d.delimiter[0] {
		at++
	}
	return at
}

// skipQuoted returns the end of the quoted field that starts at the given offset, or that offset if it is not quoted.
func (d dialect) skipQuoted(data []byte, at int, atEOF bool) (int, error) {
	open := d.skipSpaces(data, at)
	if open == len(data) || data[open] != '"' {
		return at, nil
	}
	tabs := d.delimiter[0] == '\t'
	if tabs && len(data)-open > maxTabQuoteBytes {
		data, atEOF = data[:open+maxTabQuoteBytes], true
	}
	closing := closingQuote(data, open)
	end := len(data)
	if closing >= 0 {
		end = d.skipSpaces(data, closing+1)
	}
	if !atEOF && bytes.IndexByte(data[end:min(end+len(d.delimiter), len(data))], '\n') < 0 && len(data)-end < len(d.delimiter) {
		return 0, errMore
	}
	sound := closing >= 0 && (end == len(data) || data[end] == '\n' || bytes.HasPrefix(data[end:], d.delimiter))
	switch {
	case tabs && (!sound || bytes.IndexByte(data[open:end], '\n') >= 0 && bytes.IndexByte(data[open:end], '\t') >= 0):
		return at, nil
	case !sound:
		return 0, errQuote
	}
	return end, nil
}

// closingQuote returns the offset of the quote that closes the one at open, or -1.
func closingQuote(data []byte, open int) int {
	for at := open + 1; ; at += 2 {
		next := bytes.IndexByte(data[at:], '"')
		if next < 0 {
			return -1
		}
		if at += next; at+1 == len(data) || data[at+1] != '"' {
			return at
		}
	}
}

// appendWords splits a line at runs of spaces and tabs. A quoted word may hold both.
func appendWords(words [][]byte, line []byte) [][]byte {
	isSpace := func(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }
	for at := 0; at < len(line) && len(words) <= maxColumns; at++ {
		if isSpace(line[at]) {
			continue
		}
		start := at
		if line[at] == '"' {
			if closing := closingQuote(line, at); closing >= 0 && (closing+1 == len(line) || isSpace(line[closing+1])) {
				at = closing
			}
		}
		for at < len(line) && !isSpace(line[at]) {
			at++
		}
		words = append(words, line[start:at])
	}
	return words
}

// cut only splits the lines that have a quote. No other can hold a line break.
func (d dialect) cut(data []byte, want int, atEOF bool) int {
	var cells [][]byte
	done := 0
	for done < want {
		end := done + cutLines(data[done:], want-done, atEOF)
		quote := bytes.IndexByte(data[done:end], '"')
		if quote < 0 || d.delimiter == nil {
			return end
		}
		done += bytes.LastIndexByte(data[done:done+quote], '\n') + 1
		// Quotes come in crowds, so go on until a record has none.
		for quoted := true; quoted && done < want; {
			var n int
			var err error
			if cells, n, err = d.split(cells[:0], data[done:], atEOF); errors.Is(err, errMore) {
				return done
			}
			quoted = bytes.IndexByte(data[done:done+n], '"') >= 0
			done += n
		}
	}
	return done
}

// cellValue returns what a cell holds, trimmed. If that has to be rewritten, it is kept in the row.
func cellValue(cell []byte, r *row) []byte {
	cell = idrule.Trim(cell)
	if len(cell) < 2 || cell[0] != '"' || closingQuote(cell, 0) != len(cell)-1 {
		return cell
	}
	cell = cell[1 : len(cell)-1]
	if bytes.IndexByte(cell, '"') >= 0 {
		out := r.scratch
		for i := 0; i < len(cell); i++ {
			out = append(out, cell[i])
			if cell[i] == '"' {
				i++
			}
		}
		cell = r.keep(out)
	}
	return idrule.Trim(cell)
}

// separator returns what to write between cells.
func (d dialect) separator() []byte {
	if d.delimiter == nil {
		return []byte(" ")
	}
	return d.delimiter
}

// appendCell writes a value, with quotes if it needs them.
func (d dialect) appendCell(dst, value []byte) []byte {
	needsQuotes := len(value) > 0 && value[0] == '"' || d.delimiter == nil && len(value) == 0 ||
		bytes.IndexByte(value, '\n') >= 0 || bytes.Contains(value, d.separator())
	if !needsQuotes {
		return append(dst, value...)
	}
	dst = append(dst, '"')
	for _, c := range value {
		if dst = append(dst, c); c == '"' {
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}
