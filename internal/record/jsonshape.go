package record

// jsonShape is the keys and punctuation of an object. A program writes most of
// its records alike, so comparing these bytes spares scanning and looking up each key.
type jsonShape struct {
	members []shapeMember
	end     string
	pause   int // records to go until the next may be learnt
}

type shapeMember struct {
	before literal // all between the last value and this one
	path   *jsonPath
	exact  bool
}

// learn takes the shape of a valid value. It does so only now and then, so that records which all differ cost little.
func (s *jsonShape) learn(value []byte, root *jsonPath) {
	const maxBytes, pause = 16 << 10, 256
	if s.pause--; s.pause > 0 || value[0] != '{' || len(value) > maxBytes {
		return
	}
	s.members, s.pause = s.members[:0], pause
	done := 0
	for key, child := range jsonChildren(value) {
		start := cap(value) - cap(child)
		path, exact := root.member(appendUnescaped(nil, key[1:len(key)-1]))
		s.members, done = append(s.members, shapeMember{newLiteral(value[done:start]), path, exact}), start+len(child)
	}
	s.end = string(value[done:])
}

// scan reports whether data is valid and has the shape. If not, the scanner must be reset.
func (s *jsonShape) scan(scanner *jsonScanner, data []byte) bool {
	at := 0
	for i := range s.members {
		member := &s.members[i]
		start := at + len(member.before.text)
		if start >= len(data) || !member.before.starts(data[at:]) {
			return false
		}
		if data[start] == '"' {
			var escaped bool
			at, escaped = scanString(data, start)
			scanner.escaped = scanner.escaped || escaped
		} else {
			at = scanner.value(data, start, member.path, 1)
		}
		if at < 0 {
			return false
		}
		if member.path != nil {
			scanner.note(member.path, member.exact, data[start:at])
		}
	}
	return len(data)-at == len(s.end) && (len(s.end) == 1 && data[at] == s.end[0] || string(data[at:]) == s.end)
}
