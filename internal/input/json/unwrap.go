package json

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

var (
	errEnvelope    = errors.New("the JSON around the records is not valid")
	errEnvelopeCut = errors.New("the JSON document is cut off; copy or export it again")
)

// An Unwrapper reads JSON documents, and passes on only the arrays at one path. It holds none of
// a document, which so can be of any size. It keeps the line endings, so that lines keep their numbers.
// A path has only keys: it leads through any arrays on the way.
type Unwrapper struct {
	r    io.Reader
	want string

	open     []level // the containers around this place, outside the wanted array
	path     []byte
	isKey    bool // the next string is a key, or this one is
	inString bool
	escaped  bool // the byte before was a backslash
	depth    int  // inside the wanted array, which itself is 1
	found    bool
}

type level struct {
	closer     byte
	pathLength int
}

// NewUnwrapper returns a reader of the arrays at a dotted path. What was read of r before must be given to Unwrap.
func NewUnwrapper(r io.Reader, path string) *Unwrapper {
	path = strings.TrimSuffix(strings.TrimSuffix(path, "[]"), "[*]") // as jq and JSONPath write it
	return &Unwrapper{r: r, want: "." + strings.TrimPrefix(strings.TrimPrefix(path, "$."), ".")}
}

func (u *Unwrapper) Read(p []byte) (int, error) {
	for {
		n, readErr := u.r.Read(p)
		kept, err := u.Unwrap(p[:n], errors.Is(readErr, io.EOF))
		if err != nil {
			return 0, err
		}
		if len(kept) > 0 || readErr != nil || len(p) == 0 {
			return len(kept), readErr
		}
	}
}

// Unwrap takes the next part of the text, and returns what is kept of it, in the same memory.
func (u *Unwrapper) Unwrap(text []byte, isLast bool) ([]byte, error) {
	kept := text[:0]
	for at := 0; at < len(text); {
		if u.depth > 0 {
			n := u.inside(text[at:])
			kept, at = append(kept, text[at:at+n]...), at+n
			continue
		}
		c := text[at]
		if err := u.outside(c); err != nil {
			return nil, err
		}
		if c == '\n' || u.depth > 0 {
			kept = append(kept, c)
		}
		at++
	}
	switch {
	case isLast && (len(u.open) > 0 || u.depth > 0):
		return nil, errEnvelopeCut
	case isLast && !u.found:
		return nil, fmt.Errorf("--records: the JSON has no array at %.100q", u.want[1:])
	}
	return kept, nil
}

// inside returns how much of the text belongs to the wanted array. The parsers will validate it.
func (u *Unwrapper) inside(text []byte) int {
	for at, c := range text {
		switch {
		case u.inString:
			u.stepInString(c)
		case c == '"':
			u.inString = true
		case c|0x20 == '{':
			u.depth++
		case c|0x20 == '}':
			u.depth--
			if u.depth == 0 {
				return at + 1
			}
		}
	}
	return len(text)
}

func (u *Unwrapper) stepInString(c byte) {
	u.inString = c != '\n' && (c != '"' || u.escaped)
	u.escaped = c == '\\' && !u.escaped
}

func (u *Unwrapper) outside(c byte) error {
	last := len(u.open) - 1
	switch {
	case u.inString:
		u.stepInString(c)
		if u.inString && u.isKey && len(u.path) <= len(u.want) { // a longer path cannot be the one
			u.path = append(u.path, c)
		}
	case c == '[' && strings.EqualFold(string(u.path), u.want):
		u.depth, u.found = 1, true
	case c|0x20 == '{' && last < MaxDepth:
		u.open, u.isKey = append(u.open, level{c + 2, len(u.path)}), c == '{'
	case last < 0 && c > ' ', c|0x20 == '{', c|0x20 == '}' && c != u.open[last].closer:
		return errEnvelope
	case c|0x20 == '}':
		u.path, u.open, u.isKey = u.path[:u.open[last].pathLength], u.open[:last], false
	case c == '"':
		u.inString = true
		if u.isKey {
			u.path = append(u.path[:u.open[last].pathLength], '.')
		}
	case c == ',' || c == ':':
		u.isKey = c == ',' && u.open[last].closer == '}'
	}
	return nil
}
