// Package csv is the format of tables: CSV, TSV, and columns separated by spaces.
// A [Dialect] splits a record into cells, and a [Table] takes the wanted fields from them.
package csv

import (
	"bytes"
	"errors"
	"strings"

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

	prefersBackslash bool // where a field reads both ways, \" is a quote inside it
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
	isFormula := open < len(data) && data[open] == '=' && d.Delimiter[0] != '='
	if isFormula {
		open++
	}
	if open == len(data) || data[open] != '"' {
		return at, nil
	}
	tabs := d.Delimiter[0] == '\t'
	if isFormula { // ="a,b" is one cell, but a formula never spans lines
		line, _ := record.FirstLine(data[open:])
		data, atEOF = data[:open+len(line)], true
	} else if tabs && len(data)-open > maxTabQuoteBytes {
		data, atEOF = data[:open+maxTabQuoteBytes], true
	}
	end, err := d.fieldEnd(data, closingQuote(data, open), atEOF)
	if (d.prefersBackslash || errors.Is(err, errQuote)) && startsEscaped(data, open) {
		escapedEnd, escapedErr := d.fieldEnd(data, escapedClosingQuote(data, open), atEOF)
		if !errors.Is(escapedErr, errQuote) {
			end, err = escapedEnd, escapedErr
		}
	}
	holdsRecords := tabs && end > open && bytes.IndexByte(data[open:end], '\n') >= 0 && bytes.IndexByte(data[open:end], '\t') >= 0
	if holdsRecords || (tabs || isFormula) && errors.Is(err, errQuote) {
		return at, nil // the quote is just a character
	}
	return end, err
}

// fieldEnd returns the end of a field with the given closing quote, or -1 for none. Only spaces may follow that quote.
func (d Dialect) fieldEnd(data []byte, closing int, atEOF bool) (int, error) {
	end := len(data)
	if closing >= 0 {
		end = d.skipSpaces(data, closing+1)
	}
	if !atEOF && len(data)-end < len(d.Delimiter) && bytes.IndexByte(data[end:], '\n') < 0 {
		return 0, errMore
	}
	if closing < 0 || end < len(data) && data[end] != '\n' && !bytes.HasPrefix(data[end:], d.Delimiter) {
		return 0, errQuote
	}
	return end, nil
}

// startsEscaped reports whether the first quote after the one at open has a backslash before it.
func startsEscaped(data []byte, open int) bool {
	next := bytes.IndexByte(data[open+1:], '"')
	return next > 0 && data[open+next] == '\\'
}

// escapedClosingQuote is closingQuote for MySQL's way, in which a backslash escapes the byte after it.
func escapedClosingQuote(data []byte, open int) int {
	for at := open + 1; at < len(data); at++ {
		switch data[at] {
		case '\\':
			at++
		case '"':
			return at
		}
	}
	return -1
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

// Value returns what a cell holds, trimmed. If that has to be rewritten, it is kept in the row.
func Value(cell []byte, r *record.Row) []byte {
	value := idrule.Trim(cell)
	if len(value) > 1 && value[0] == '"' {
		value = idrule.Trim(unquote(value, r))
	}
	if text, ok := record.CutFormula(value); ok {
		return idrule.Trim(text)
	}
	return value
}

// unquote returns the inside of a cell that starts with a quote, or the cell if that quote is not closed at its end.
func unquote(cell []byte, r *record.Row) []byte {
	inner, escapes := cell[1:len(cell)-1], `"`
	if closingQuote(cell, 0) != len(cell)-1 {
		if escapedClosingQuote(cell, 0) != len(cell)-1 {
			return cell
		}
		escapes = `"\`
	}
	if bytes.IndexByte(inner, '"') < 0 {
		return inner
	}
	out := r.Scratch
	for i := 0; i < len(inner); i++ {
		if inner[i] == escapes[len(escapes)-1] && i+1 < len(inner) && strings.IndexByte(escapes, inner[i+1]) >= 0 {
			i++
		}
		out = append(out, inner[i])
	}
	return r.Keep(out)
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
