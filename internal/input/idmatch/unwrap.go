package idmatch

import (
	"bytes"

	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// wrapping is a set of things that stood round an id, or hid it.
type wrapping uint8

const (
	wrapUnicode    wrapping = 1 << iota // a full-width or decomposed form, or invisible marks
	wrapApostrophe                      // a spreadsheet's, before text
	wrapName                            // round an e-mail address
	wrapQuotes                          // or brackets, or a comma after it
	wrapNumbering                       // redis-cli's
	wrapSeveral                         // other ids in the same value
)

// maxPieces bounds the work for one value.
const maxPieces = 64

// unwrap appends the ids that a value holds, at least one, and says what it took off them.
func (s *speller) unwrap(pieces [][]byte, value []byte) ([][]byte, wrapping) {
	var found wrapping
	strip := func(w wrapping, rest []byte) {
		if len(rest) > 0 && !bytes.Equal(rest, value) {
			value = rest
			found |= w
		}
	}
	strip(wrapUnicode, idrule.NFKC(value, &s.scratch))
	strip(wrapNumbering, withoutNumbering(value))
	pieces = appendAddresses(pieces, value)
	if len(pieces) == 1 {
		if value[0] == '\'' && bytes.Equal(value[1:], pieces[0]) {
			strip(wrapApostrophe, pieces[0])
		}
		strip(wrapName, pieces[0])
		return pieces, found
	}
	if len(pieces) == 0 {
		pieces = appendSeparated(pieces, value)
	}
	if len(pieces) > 1 {
		return pieces, found | wrapSeveral
	}
	if len(value) > 1 && value[0] == '\'' && bytes.IndexByte(value[1:], '\'') < 0 {
		strip(wrapApostrophe, value[1:])
	}
	strip(wrapQuotes, unquoted(value))
	return append(pieces[:0], value), found
}

// withoutNumbering takes 12) off the front of a line that redis-cli has printed.
func withoutNumbering(value []byte) []byte {
	rest := bytes.TrimLeft(value, "0123456789")
	if len(rest) < len(value) && len(rest) > 2 && (rest[0] == ')' || rest[0] == '~') && rest[1] == ' ' {
		return rest[2:]
	}
	return value
}

// appendAddresses leaves out paths such as /@ann/1, whose @ is not that of an e-mail address.
func appendAddresses(pieces [][]byte, value []byte) [][]byte {
	for address := range idrule.Addresses(value) {
		if bytes.IndexByte(address, '/') < 0 && len(pieces) < maxPieces {
			pieces = append(pieces, address)
		}
	}
	return pieces
}

// appendSeparated appends the parts of a value such as 17001; 17002. A comma, a slash or a space also
// stands in names and in phone numbers, so there every part must look like an id by itself.
func appendSeparated(pieces [][]byte, value []byte) [][]byte {
	for _, way := range [...]struct {
		separators string
		minDigits  int
	}{{";|\n、", 0}, {",", 1}, {"/", minGroupedDigits}, {" \t", 5}} {
		if !bytes.ContainsAny(value, way.separators) {
			continue
		}
		isSeparator := func(r rune) bool { return bytes.ContainsRune([]byte(way.separators), r) }
		for part := range bytes.FieldsFuncSeq(value, isSeparator) {
			part = unquoted(part)
			if countDigits(part) < way.minDigits || way.separators[0] == ' ' && part[0] == '+' && len(part) < minGroupedDigits {
				pieces = pieces[:0]
				break
			}
			if len(part) > 0 && len(pieces) < maxPieces {
				pieces = append(pieces, part)
			}
		}
		// 98765 43210 is one phone number.
		isOneNumber := way.separators[0] == ' ' && len(pieces) == 2 && countDigits(value) <= minBareInternational
		if len(pieces) > 1 && !isOneNumber {
			return pieces
		}
		pieces = pieces[:0]
	}
	return pieces
}

func countDigits(text []byte) (n int) {
	for _, c := range text {
		if c-'0' <= 9 {
			n++
		}
	}
	return n
}

// unquoted takes off what stands round an id that was pasted from a program: ["a", 'a', ="a", b'a' or {a}.
func unquoted(value []byte) []byte {
	if len(value) > 2 && (value[0] == '=' || value[0] == 'b') && (value[1] == '"' || value[1] == '\'') {
		value = value[1:]
	}
	return bytes.Trim(value, " \t\r\"'`[]{}<>,;")
}
