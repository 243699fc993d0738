package json

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/internal/input/scan"
)

// MaxDepth is the limit on the levels of nesting in one record.
const MaxDepth = 100

var (
	errJSON      = errors.New("the record is not valid JSON")
	errJSONCut   = errors.New("the record's JSON is cut off")
	errJSONDepth = fmt.Errorf("the record's JSON is nested more than %d levels deep", MaxDepth)
)

// The scanning functions take an offset and return the offset after what they
// have read, or one of these.
const (
	scanInvalid = -1 - iota
	scanCut
	scanTooDeep
)

func scanError(code int) error {
	switch code {
	case scanCut:
		return errJSONCut
	case scanTooDeep:
		return errJSONDepth
	}
	return errJSON
}

func scanFailure(data []byte, at int) int {
	if at >= len(data) {
		return scanCut
	}
	return scanInvalid
}

// scanner validates JSON in one pass, and notes the wanted values as it meets them.
type scanner struct {
	found [][]byte // by slot, as they are written
	exact []bool   // by slot: the key was in the same letter case
	key   []byte
}

func skipSpace(data []byte, at int) int {
	for at < len(data) && data[at] <= ' ' && (data[at] == ' ' || data[at] == '\n' || data[at] == '\t' || data[at] == '\r') {
		at++
	}
	return at
}

// Skip returns the end of the value that starts at the given offset.
func Skip(data []byte, at int) int { return new(scanner).value(data, at, nil, 0) }

func isValid(text []byte) bool { return Skip(text, 0) == len(text) }

func (s *scanner) value(data []byte, at int, path *pathNode, depth int) int {
	if at >= len(data) {
		return scanCut
	}
	switch data[at] {
	case '"':
		end, _ := scanString(data, at)
		return end
	case '{', '[':
		return s.container(data, at, path, depth+1)
	}
	return scanScalar(data, at)
}

// scanScalar reads a number, true, false or null.
func scanScalar(data []byte, at int) int {
	switch peek(data, at) {
	case 0:
		return scanFailure(data, at)
	case 't':
		return scanLiteral(data, at, "true")
	case 'f':
		return scanLiteral(data, at, "false")
	case 'n':
		return scanLiteral(data, at, "null")
	}
	return scanNumber(data, at)
}

func (s *scanner) container(data []byte, at int, path *pathNode, depth int) int {
	if depth > MaxDepth {
		return scanTooDeep
	}
	closer := data[at] + 2 // '{' and '[' both stand two before their partners
	if at = skipSpace(data, at+1); at < len(data) && data[at] == closer {
		return at + 1
	}
	for index := 0; ; index++ {
		var child *pathNode
		exact := true
		if closer == '}' {
			if at >= len(data) || data[at] != '"' {
				return scanFailure(data, at)
			}
			end, escaped := scanString(data, at)
			if end < 0 {
				return end
			}
			if path != nil {
				child, exact = s.child(path, data[at+1:end-1], escaped)
			}
			if at = skipSpace(data, end); at >= len(data) || data[at] != ':' {
				return scanFailure(data, at)
			}
			at = skipSpace(data, at+1)
		} else if path != nil {
			child = path.element(index)
		}
		var end int
		if at < len(data) && data[at] == '"' {
			end, _ = scanString(data, at)
		} else {
			end = s.value(data, at, child, depth)
		}
		if end < 0 {
			return end
		}
		if child != nil {
			s.note(child, exact, data[at:end])
		}
		switch at = skipSpace(data, end); {
		case at < len(data) && data[at] == ',':
			at = skipSpace(data, at+1)
		case at < len(data) && data[at] == closer:
			return at + 1
		default:
			return scanFailure(data, at)
		}
	}
}

// child returns the wanted field that a key leads to, or nil.
func (s *scanner) child(path *pathNode, key []byte, escaped bool) (found *pathNode, exact bool) {
	if escaped {
		s.key = appendUnescaped(s.key[:0], key)
		key = s.key
	}
	return path.member(key)
}

// note keeps the last value of a key, but one in another letter case never replaces one that was spelled as asked.
func (s *scanner) note(path *pathNode, exact bool, value []byte) {
	for _, slot := range path.slots {
		if exact || !s.exact[slot] {
			s.found[slot], s.exact[slot] = value, exact
		}
	}
}

func (s *scanner) reset() {
	for slot := range s.found {
		s.found[slot], s.exact[slot] = nil, false
	}
}

// scanString reads a string eight bytes at a time, looking for a quote, a backslash or a control character.
func scanString(data []byte, at int) (end int, escaped bool) {
	for at++; at < len(data); {
		if at+8 <= len(data) {
			// Subtracting sets the top bit of a byte that was below what is subtracted.
			// Flipping bit 1 puts the quote just above the control characters.
			word := binary.LittleEndian.Uint64(data[at:])
			special := (((word ^ 2*scan.Ones) - 0x21*scan.Ones) | ((word ^ '\\'*scan.Ones) - scan.Ones)) &^ word & scan.Tops
			if special == 0 {
				at += 8
				continue
			}
			at += bits.TrailingZeros64(special) / 8
		}
		switch c := data[at]; {
		case c == '"':
			return at + 1, escaped
		case c == '\\':
			if at, escaped = scanEscape(data, at), true; at < 0 {
				return at, true
			}
		case c < ' ':
			return scanInvalid, escaped
		default:
			at++
		}
	}
	return scanCut, escaped
}

func scanEscape(data []byte, at int) int {
	at++
	switch peek(data, at) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return at + 1
	}
	if at >= len(data) || data[at] != 'u' {
		return scanFailure(data, at)
	}
	for i := at + 1; i <= at+4; i++ {
		if i >= len(data) || data[i]-'0' > 9 && (data[i]|0x20)-'a' > 5 {
			return scanFailure(data, i)
		}
	}
	return at + 5
}

func scanLiteral(data []byte, at int, literal string) int {
	for i := range len(literal) {
		if at+i >= len(data) || data[at+i] != literal[i] {
			return scanFailure(data, at+i)
		}
	}
	return at + len(literal)
}

func scanNumber(data []byte, at int) int {
	if data[at] == '-' {
		at++
	}
	if at < len(data) && data[at] == '0' {
		at++
	} else if at = scanDigits(data, at); at < 0 {
		return at
	}
	if at < len(data) && data[at] == '.' {
		if at = scanDigits(data, at+1); at < 0 {
			return at
		}
	}
	if at < len(data) && data[at]|0x20 == 'e' {
		if at++; at < len(data) && (data[at] == '+' || data[at] == '-') {
			at++
		}
		return scanDigits(data, at)
	}
	return at
}

func scanDigits(data []byte, at int) int {
	start := at
	for at < len(data) && data[at]-'0' <= 9 {
		at++
	}
	if at == start {
		return scanFailure(data, at)
	}
	return at
}

// appendUnescaped decodes the inside of a valid string. Half a surrogate pair
// keeps its own three bytes, so that different ids stay different.
func appendUnescaped(dst, text []byte) []byte {
	codeAt := func(text []byte) rune {
		code, _ := strconv.ParseUint(string(text[2:6]), 16, 16) // scanEscape has checked it
		return rune(code)
	}
	for {
		at := bytes.IndexByte(text, '\\')
		if at < 0 {
			return append(dst, text...)
		}
		dst, text = append(dst, text[:at]...), text[at:]
		if text[1] != 'u' {
			dst, text = append(dst, "\"\\/\b\f\n\r\t"[bytes.IndexByte([]byte(`"\/bfnrt`), text[1])]), text[2:]
			continue
		}
		code := codeAt(text)
		text = text[6:]
		if utf16.IsSurrogate(code) && bytes.HasPrefix(text, []byte(`\u`)) {
			if pair := utf16.DecodeRune(code, codeAt(text)); pair != utf8.RuneError {
				code, text = pair, text[6:]
			}
		}
		if utf16.IsSurrogate(code) {
			dst = append(dst, 0xe0|byte(code>>12), 0x80|byte(code>>6)&0x3f, 0x80|byte(code)&0x3f)
		} else {
			dst = utf8.AppendRune(dst, code)
		}
	}
}
