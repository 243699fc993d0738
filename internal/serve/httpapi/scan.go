package httpapi

import (
	"bytes"
	"strconv"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
)

// The two busiest routes read their usual bodies in place, with no copies. A scan gives up on anything
// else, such as an escape or a mistake, and leaves it to the library.

// withIDs reads a body that has an array of ids.
func withIDs[Body any](c *call, scan func([]byte) (Body, bool), parse func([]byte) (Body, error)) (q Body, body []byte, err error) {
	if body, err = c.body(MaxBodyBytes); err != nil {
		return q, nil, err
	}
	// Each id is copied on its way through the dictionary.
	if err := inflight.Charge(c.ctx, len(body)+min(bytes.Count(body, []byte(",")), engine.MaxItems)*250); err != nil {
		return q, nil, err
	}
	q, ok := scan(body)
	if ok {
		return q, body, nil
	}
	if err := c.chargeValues(body, MaxBodyBytes); err != nil {
		return q, nil, err
	}
	q, err = parse(body)
	return q, body, err
}

func scanUnseen(body []byte) (q engine.Items, ok bool) {
	s := scanner{text: body}
	ok = s.object(func(key []byte) (ok bool) {
		switch string(key) {
		case "subject":
			q.Subject, ok = s.id()
		case "items":
			q.Items, ok = s.ids()
		case "limit":
			limit, err := strconv.Atoi(string(s.integer()))
			q.Limit, ok = &limit, err == nil
		case "mark":
			q.Mark, ok = s.boolean()
		}
		return ok
	})
	return q, ok
}

func scanAllow(body []byte) (q allowBody, ok bool) {
	s := scanner{text: body}
	ok = s.object(func(key []byte) (ok bool) {
		switch string(key) {
		case "ids":
			q.IDs, ok = s.ids()
		case "mark":
			q.Mark, ok = s.boolean()
		}
		return ok
	})
	return q, ok
}

type scanner struct {
	text []byte
	at   int
}

// object reads a whole body. It calls value for each key, to read what follows it.
func (s *scanner) object(value func(key []byte) bool) bool {
	if !s.take('{') || bytes.IndexByte(s.text, '\\') >= 0 || !utf8.Valid(s.text) {
		return false
	}
	for more := true; more; more = s.take(',') {
		key, isString := s.string()
		if !isString || !s.take(':') || !value(key) {
			return false
		}
	}
	return s.take('}') && s.peek() == 0 && s.at == len(s.text)
}

func (s *scanner) boolean() (value *bool, ok bool) {
	value = new(s.word("true"))
	return value, *value || s.word("false")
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
