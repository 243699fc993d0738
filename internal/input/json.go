package input

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// jsonLayout is JSON Lines or, when flowing, the elements of arrays and values that span lines.
type jsonLayout struct {
	flowing bool
	isArray bool
	names   []string     // those of the sample
	flow    jsonFlow     // the state at the next chunk
	seen    *fieldsFound // any record may be the first to have a field
}

// sniffJSON reports whether the sample is JSON, and in which form.
func sniffJSON(sample []byte) (found, flowing bool) {
	text := idrule.Trim(sample)
	rows := sampleLines(text)
	if len(rows) == 0 {
		return false, false
	}
	var valid, containers, escapes int
	for _, line := range rows {
		if isJSON(line) {
			valid++
			if isContainer(line) {
				containers++
			} else if bytes.IndexByte(line, '\\') >= 0 {
				escapes++
			}
		}
	}
	if isContainer(text) {
		end, inner := skipJSON(text, 0), text[skipJSONSpace(text, 1):]
		holdsObjects := text[0] == '[' && (bytes.HasPrefix(inner, []byte("{")) || string(rows[0]) == "[]")
		switch {
		case end > 0 && end == len(rows[0]) && (text[0] == '{' || !holdsObjects && len(rows) > 1):
			return containers*2 >= len(rows) || text[0] == '{', false
		case end > 0:
			rest := text[skipJSONSpace(text, end):]
			if len(rest) == 0 || rest[0] == text[0] {
				return true, true
			}
		case end != scanInvalid && len(text) > 1, holdsObjects, string(rows[0]) == "[":
			// The sample ends inside the first value, or that is damaged.
			return true, text[0] == '[' || containers*2 < len(rows) && len(rows) > 1
		case text[0] == '{' && bytes.HasPrefix(inner, []byte(`"`)):
			return true, string(rows[0]) == "{"
		}
	}
	// Bare values are JSON only by their escapes. Otherwise they are a column of CSV.
	return containers*2 > len(rows) || valid == len(rows) && escapes > 0, false
}

func newJSONLayout(sample []byte, flowing bool, seen *fieldsFound) *jsonLayout {
	j := &jsonLayout{flowing: flowing, isArray: flowing && bytes.HasPrefix(idrule.Trim(sample), []byte("[")), seen: seen}
	p := jsonParser{flowing: flowing}
	for count := 0; len(sample) > 0 && count < maxSampleRecords; count++ {
		value, n := p.next(sample)
		if sample = sample[n:]; len(value) > 0 && isJSON(value) {
			j.names = appendJSONPaths(j.names, "", value)
		}
	}
	return j
}

func (j *jsonLayout) fields() []string { return j.names }

// Section says whether the next chunk starts inside an array.
func (j *jsonLayout) Section() string { return j.flow.section() }
func (j *jsonLayout) Copy() layout    { return new(*j) }

// End reports an array that is still open.
func (j *jsonLayout) End() error {
	if j.flow.inArray {
		return errArrayCut
	}
	return nil
}

// lacks reports whether data is all readable, and no record of it has the field.
func (j *jsonLayout) lacks(name string, data []byte) bool {
	newParser, _ := j.bind([]string{name}) // any name binds
	p, r := newParser(), row{values: make([][]byte, 1)}
	for len(data) > 0 {
		n, err := p.parse(data, &r)
		if data = data[n:]; err != nil && !errors.Is(err, errNoRecord) {
			return false
		}
	}
	return !j.seen.has(name)
}

func (j *jsonLayout) cut(c chunk, want int, atEOF bool) (int, string, error) {
	if !j.flowing {
		return cutLines(c.data, want, atEOF), "", nil
	}
	section, done := j.flow.section(), 0
	for count := 0; done < want && count < maxChunkRecords; count++ {
		start, end, whole := j.flow.next(c.data[done:])
		if !whole && !atEOF || start == end {
			done += start
			break
		}
		done += end
	}
	if atEOF && done == len(c.data) && j.flow.inArray {
		return 0, "", errArrayCut
	}
	return done, section, nil
}

var errArrayCut = errors.New("the JSON array is cut off; copy or export it again")

// jsonFlow finds the values of flowing JSON by their brackets alone. Parsers validate them.
type jsonFlow struct{ inArray bool }

func (f jsonFlow) section() string {
	if f.inArray {
		return "["
	}
	return ""
}

// next returns where the next value lies, and whether its end was seen.
func (f *jsonFlow) next(data []byte) (start, end int, whole bool) {
	for ; ; start++ {
		if start = skipJSONSpace(data, start); start == len(data) {
			return start, start, false
		}
		if c := data[start]; c == '[' && !f.inArray || c == ']' && f.inArray {
			f.inArray = !f.inArray
		} else if c != ',' {
			break
		}
	}
	depth := 0
	for at := start; at < len(data); at++ {
		switch data[at] {
		case '"':
			// A string ends with its line at the latest, so a lost quote costs little.
			for at++; at < len(data) && data[at] != '"' && data[at] != '\n'; at++ {
				if data[at] == '\\' {
					at++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 || at == start {
				return start, at + 1, true
			} else if depth < 0 {
				return start, at, true
			}
		case ',', '\n':
			if depth == 0 {
				return start, at, true
			}
		}
	}
	return start, len(data), false
}

func (j *jsonLayout) bind(names []string) (func() parser, error) {
	root := &jsonPath{}
	for slot, name := range names {
		if name == wholeRecord {
			continue
		}
		path := name
		if known, err := findName(j.names, name); err == nil && known >= 0 && !strings.EqualFold(j.names[known], name) {
			path = j.names[known]
		}
		root.add(path, slot, 1)
	}
	return func() parser {
		return &jsonParser{
			flowing: j.flowing, root: root, names: names, seen: j.seen, reported: private[bool](len(names)),
			scanner: jsonScanner{found: private[[]byte](len(names)), exact: private[bool](len(names))},
		}
	}, nil
}

// add takes each dot both as a step down and as part of a key. Numbers count an
// array's elements from first: 1 for a record's own, as for columns, and 0 below.
func (p *jsonPath) add(path string, slot, first int) {
	const maxDots = 8 // the readings of a path double with each dot
	for end := 0; end <= len(path); end++ {
		if end < len(path) && path[end] != '.' {
			continue
		}
		key := path[:end]
		at := slices.IndexFunc(p.children, func(child *jsonPath) bool { return child.key == key })
		if at < 0 {
			index, err := strconv.Atoi(key)
			if err != nil {
				index = -1
			}
			at, p.children = len(p.children), append(p.children, &jsonPath{key: key, index: index - first})
		}
		if end == len(path) {
			p.children[at].slots = append(p.children[at].slots, slot)
			return
		}
		p.children[at].add(path[end+1:], slot, 0)
		if strings.Count(path, ".") > maxDots {
			return
		}
	}
}

type jsonParser struct {
	flowing   bool
	flow      jsonFlow
	root      *jsonPath
	names     []string
	seen      *fieldsFound
	reported  []bool // by slot: seen has been told
	scanner   jsonScanner
	shape     jsonShape
	canonizer jsonCanonizer
}

func (p *jsonParser) begin(section string) { p.flow.inArray = section != "" }

// next returns the next value, which may be empty, and the bytes to go on by.
func (p *jsonParser) next(data []byte) (value []byte, n int) {
	if p.flowing {
		start, end, _ := p.flow.next(data)
		return idrule.Trim(data[start:end]), end
	}
	line, n := firstLine(data)
	return idrule.Trim(line), n
}

// scan validates the next value, and leaves its wanted fields in the scanner.
func (p *jsonParser) scan(data []byte) (value []byte, n int, err error) {
	p.scanner.reset()
	if !p.flowing {
		// A line of the usual shape shows its own end. Only a short way is tried, so a line that is not closed costs little.
		near := data[:min(len(data), 4096)]
		if end := p.shape.scan(&p.scanner, near); end > 0 && end < len(near) && (near[end] == '\n' || bytes.HasPrefix(near[end:], []byte("\r\n"))) {
			if n = end + 1; near[end] == '\r' {
				n++
			}
			return near[:end], n, nil
		}
		p.scanner.reset()
	}
	if value, n = p.next(data); len(value) == 0 {
		return nil, n, errNoRecord
	}
	if end := p.scanner.value(value, 0, p.root, 0); end != len(value) {
		return value, n, scanError(end)
	}
	if !p.flowing {
		p.shape.learn(value, p.root)
	}
	return value, n, nil
}

func (p *jsonParser) parse(data []byte, r *row) (int, error) {
	value, n, err := p.scan(data)
	if p.flowing && len(value) > 0 {
		r.text = value
	}
	if err != nil {
		return n, err
	}
	for slot, found := range p.scanner.found {
		if last := len(found) - 1; last > 1 && found[0] == '"' && !p.scanner.escaped && p.reported[slot] {
			r.values[slot] = idrule.Trim(found[1:last]) // the usual case
			continue
		}
		switch {
		case p.names[slot] == wholeRecord && isContainer(value):
			r.values[slot] = r.keep(p.canonizer.append(r.scratch, value))
			continue
		case p.names[slot] == wholeRecord:
			found = value
		case !isContainer(value):
			return n, errors.New("the record is a bare value, with no fields")
		case found != nil && !p.reported[slot]:
			p.reported[slot] = true
			p.seen.add(p.names[slot])
		}
		switch {
		case found == nil || found[0] == 'n':
			r.values[slot] = nil
		case found[0] == '"':
			if found = found[1 : len(found)-1]; bytes.IndexByte(found, '\\') >= 0 {
				found = r.keep(appendUnescaped(r.scratch, found))
			}
			r.values[slot] = idrule.Trim(found)
		case isContainer(found):
			return n, fmt.Errorf("the field %q holds an object or an array; name a value inside it, with dots", p.names[slot])
		default:
			r.values[slot] = found
		}
	}
	return n, nil
}
