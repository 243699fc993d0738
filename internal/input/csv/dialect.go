// Package csv is the format of tables: CSV, TSV, and columns separated by spaces.
// A [Dialect] splits a record into cells, and a [Table] takes the wanted fields from them.
package csv

import (
	"bytes"
	"errors"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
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

// Dialect splits records into cells. A cell is a field as it is written, quotes included.
type Dialect struct {
	Delimiter []byte // nil for runs of spaces
}

// Split appends the cells of the record that starts data, and returns its length.
// A record with a bad quote ends with the line where that quote opens, so that
// it cannot swallow the records after it.
func (d Dialect) Split(cells [][]byte, data []byte, atEOF bool) (_ [][]byte, n int, err error) {
	line, n := record.FirstLine(data)
	if n == len(line) && !atEOF {
		return cells, 0, errMore
	}
	if d.Delimiter == nil {
		return AppendWords(cells, line), n, nil
	}
	hasQuotes := bytes.IndexByte(line, '"') >= 0
	for at, lineEnd := 0, len(line); ; {
		from := at
		if hasQuotes {
			if from, err = d.skipQuoted(data, at, atEOF); err != nil {
				return cells, n, err
			}
			if from > lineEnd {
				rest, length := record.FirstLine(data[from:])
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
		at = from + next + len(d.Delimiter)
	}
}

func (d Dialect) index(data []byte) int {
	if len(d.Delimiter) == 1 {
		return bytes.IndexByte(data, d.Delimiter[0])
	}
	return bytes.Index(data, d.Delimiter)
}

func (d Dialect) skipSpaces(data []byte, at int) int {
	for at < len(data) && (data[at] == ' ' || data[at] == '\r') && data[at] != d.Delimiter[0] {
		at++
	}
	return at
}

// skipQuoted returns the end of the quoted field that starts at the given offset, or that offset if it is not quoted.
func (d Dialect) skipQuoted(data []byte, at int, atEOF bool) (int, error) {
	open := d.skipSpaces(data, at)
	if open == len(data) || data[open] != '"' {
		return at, nil
	}
	tabs := d.Delimiter[0] == '\t'
	if tabs && len(data)-open > maxTabQuoteBytes {
		data, atEOF = data[:open+maxTabQuoteBytes], true
	}
	closing := closingQuote(data, open)
	end := len(data)
	if closing >= 0 {
		end = d.skipSpaces(data, closing+1)
	}
	if !atEOF && bytes.IndexByte(data[end:min(end+len(d.Delimiter), len(data))], '\n') < 0 && len(data)-end < len(d.Delimiter) {
		return 0, errMore
	}
	sound := closing >= 0 && (end == len(data) || data[end] == '\n' || bytes.HasPrefix(data[end:], d.Delimiter))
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

// AppendWords splits a line at runs of spaces and tabs. A quoted word may hold both.
func AppendWords(words [][]byte, line []byte) [][]byte {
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

// Cut only splits the lines that have a quote. No other can hold a line break.
func (d Dialect) Cut(data []byte, want int, atEOF bool) int {
	var cells [][]byte
	done := 0
	for done < want {
		end := done + record.CutLines(data[done:], want-done, atEOF)
		quote := bytes.IndexByte(data[done:end], '"')
		if quote < 0 || d.Delimiter == nil {
			return end
		}
		done += bytes.LastIndexByte(data[done:done+quote], '\n') + 1
		// Quotes come in crowds, so go on until a record has none.
		for quoted := true; quoted && done < want; {
			var n int
			var err error
			if cells, n, err = d.Split(cells[:0], data[done:], atEOF); errors.Is(err, errMore) {
				return done
			}
			quoted = bytes.IndexByte(data[done:done+n], '"') >= 0
			done += n
		}
	}
	return done
}

// Value returns what a cell holds, trimmed. If that has to be rewritten, it is kept in the row.
func Value(cell []byte, r *record.Row) []byte {
	cell = idrule.Trim(cell)
	if len(cell) < 2 || cell[0] != '"' || closingQuote(cell, 0) != len(cell)-1 {
		return cell
	}
	cell = cell[1 : len(cell)-1]
	if bytes.IndexByte(cell, '"') >= 0 {
		out := r.Scratch
		for i := 0; i < len(cell); i++ {
			out = append(out, cell[i])
			if cell[i] == '"' {
				i++
			}
		}
		cell = r.Keep(out)
	}
	return idrule.Trim(cell)
}

// separator returns what to write between cells.
func (d Dialect) separator() []byte {
	if d.Delimiter == nil {
		return []byte(" ")
	}
	return d.Delimiter
}

// appendCell writes a value, with quotes if it needs them.
func (d Dialect) appendCell(dst, value []byte) []byte {
	needsQuotes := len(value) > 0 && value[0] == '"' || d.Delimiter == nil && len(value) == 0 ||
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
