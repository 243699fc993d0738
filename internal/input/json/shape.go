package json

import (
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/scan"
)

// shape is the keys and punctuation of an object. A program writes most of
// its records alike, so comparing these bytes spares scanning and looking up each key.
type shape struct {
	members []shapeMember
	end     string
	pause   int // records to go until the next may be learnt
}

type shapeMember struct {
	before scan.Literal // all between the last value and this one
	path   *pathNode
	exact  bool
}

// learn takes the shape of a valid value. It does so only now and then, so that records which all differ cost little.
func (s *shape) learn(value []byte, root *pathNode) {
	const maxBytes, pause = 4096, 256
	if s.pause--; s.pause > 0 || value[0] != '{' || len(value) > maxBytes {
		return
	}
	s.members, s.pause = s.members[:0], pause
	done := 0
	for key, child := range children(value) {
		start := cap(value) - cap(child)
		path, exact := root.member(appendUnescaped(nil, key[1:len(key)-1]))
		s.members, done = append(s.members, shapeMember{scan.NewLiteral(value[done:start]), path, exact}), start+len(child)
	}
	s.end = string(value[done:])
}

// scan returns the length of the valid object of this shape that starts data. If there is
// none it returns 0, and the scanner must be reset. The object must be on one line.
func (s *shape) scan(scanner *scanner, data []byte) int {
	at := 0
	for i := range s.members {
		member := &s.members[i]
		start := at + len(member.before.Text)
		if start >= len(data) || !member.before.Starts(data[at:]) {
			return 0
		}
		if data[start] == '"' {
			var escaped bool
			at, escaped = scanString(data, start)
			scanner.escaped = scanner.escaped || escaped
		} else if at = scanner.value(data, start, member.path, 1); at > 0 && isContainer(data[start:]) && record.CountLines(data[start:at]) > 0 {
			return 0
		}
		if at < 0 {
			return 0
		}
		if member.path != nil {
			scanner.note(member.path, member.exact, data[start:at])
		}
	}
	if end := at + len(s.end); end <= len(data) && (len(s.end) == 1 && data[at] == s.end[0] || string(data[at:end]) == s.end) {
		return end
	}
	return 0
}
