package httpapi

import (
	"bytes"
	"strconv"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/internal/engine"
)

// scanUnseen reads the usual body of an unseen call in place, with none of the copies
// of parseUnseen. It gives up on anything else, such as an escape or a mistake, and leaves it to that.
func scanUnseen(body []byte) (q engine.Items, ok bool) {
	s := scanner{text: body}
	if !s.take('{') || bytes.IndexByte(body, '\\') >= 0 || !utf8.Valid(body) {
		return q, false
	}
	for more := true; more; more = s.take(',') {
		key, isString := s.string()
		if !isString || !s.take(':') {
			return q, false
		}
		switch string(key) {
		case "subject":
			q.Subject, ok = s.id()
		case "items":
			q.Items, ok = s.ids()
		case "limit":
			limit, err := strconv.Atoi(string(s.integer()))
			q.Limit, ok = &limit, err == nil
		case "mark":
			q.Mark = new(s.word("true"))
			ok = *q.Mark || s.word("false")
		default:
			ok = false
		}
		if !ok {
			return q, false
		}
	}
	return q, s.take('}') && s.peek() == 0 && s.at == len(body)
}

type scanner struct {
	text []byte
	at   int
}

// peek skips space, and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

func (s *scanner) word(word string) bool {
	s.peek()
	if !bytes.HasPrefix(s.text[s.at:], []byte(word)) {
		return false
	}
	s.at += len(word)
	return true
}

func (s *scanner) string() ([]byte, bool) {
	if !s.take('"') {
		return nil, false
	}
	for i, c := range s.text[s.at:] {
		if c < ' ' {
			break
		} else if c == '"' {
			s.at += i + 1
			return s.text[s.at-i-1 : s.at-1], true
		}
	}
	return nil, false
}

// integer returns nothing unless digits with no needless zero come next.
func (s *scanner) integer() []byte {
	first, start := s.peek(), s.at
	for s.at < len(s.text) && s.text[s.at]-'0' <= 9 && (s.at == start || first != '0') {
		s.at++
	}
	return s.text[start:s.at]
}

func (s *scanner) id() ([]byte, bool) {
	if s.peek() == '"' {
		return s.string()
	}
	digits := s.integer()
	return digits, len(digits) > 0
}

func (s *scanner) ids() ([][]byte, bool) {
	if !s.take('[') {
		return nil, false
	}
	ids := make([][]byte, 0, min(bytes.Count(s.text[s.at:], []byte(","))+1, engine.MaxItems))
	for more := s.peek() != ']'; more; more = s.take(',') {
		id, ok := s.id()
		if !ok || len(ids) > engine.MaxItems {
			return nil, false
		}
		ids = append(ids, id)
	}
	return ids, s.take(']')
}
