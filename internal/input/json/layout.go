// Package json is the format of JSON records: JSON Lines, the elements of an array, or
// objects that span lines. It validates each record, and takes the wanted fields by their dotted paths.
package json

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// Layout is JSON Lines or, when flowing, the elements of arrays and values that span lines.
type Layout struct {
	Flowing bool
	IsArray bool
	names   []string     // those of the sample
	flow    flow         // the state at the next chunk
	Seen    *FieldsFound // any record may be the first to have a field
}

// Sniff reports whether the sample is JSON, and in which form.
func Sniff(sample []byte) (found, flowing bool) {
	text := idrule.Trim(sample)
	rows := record.SampleLines(text)
	if len(rows) == 0 {
		return false, false
	}
	var valid, containers, escapes int
	for _, line := range rows {
		if isValid(line) {
			valid++
			if isContainer(line) {
				containers++
			} else if bytes.IndexByte(line, '\\') >= 0 {
				escapes++
			}
		}
	}
	if isContainer(text) {
		end, inner := Skip(text, 0), text[skipSpace(text, 1):]
		holdsObjects := text[0] == '[' && (bytes.HasPrefix(inner, []byte("{")) || string(rows[0]) == "[]")
		switch {
		case end > 0 && end == len(rows[0]) && (text[0] == '{' || !holdsObjects && len(rows) > 1):
			return containers*2 >= len(rows) || text[0] == '{', false
		case end > 0:
			rest := text[skipSpace(text, end):]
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

func NewLayout(sample []byte, flowing bool, seen *FieldsFound) *Layout {
	j := &Layout{Flowing: flowing, IsArray: flowing && bytes.HasPrefix(idrule.Trim(sample), []byte("[")), Seen: seen}
	p := Parser{Flowing: flowing}
	for count := 0; len(sample) > 0 && count < record.MaxSampleRecords; count++ {
		value, n := p.next(sample)
		if sample = sample[n:]; len(value) > 0 && isValid(value) {
			j.names = appendPaths(j.names, "", value)
		}
	}
	return j
}

func (j *Layout) Fields() []string { return j.names }

// Section says whether the next chunk starts inside an array.
func (j *Layout) Section() string     { return j.flow.section() }
func (j *Layout) Copy() record.Layout { return new(*j) }

// End reports an array that is still open.
func (j *Layout) End() error {
	if j.flow.InArray {
		return errArrayCut
	}
	return nil
}

// Lacks reports whether data is all readable, and no record of it has the field.
func (j *Layout) Lacks(name string, data []byte) bool {
	newParser, _ := j.Bind([]string{name}) // any name binds
	p, r := newParser(), record.Row{Values: make([][]byte, 1)}
	for len(data) > 0 {
		n, err := p.Parse(data, &r)
		if data = data[n:]; err != nil && !errors.Is(err, record.ErrNoRecord) {
			return false
		}
	}
	return !j.Seen.Has(name)
}

func (j *Layout) Cut(c record.Chunk, want int, atEOF bool) (int, string, error) {
	if !j.Flowing {
		return record.CutLines(c.Data, want, atEOF), "", nil
	}
	section, done := j.flow.section(), 0
	for count := 0; done < want && count < record.MaxChunkRecords; count++ {
		start, end, whole := j.flow.next(c.Data[done:])
		if !whole && !atEOF || start == end {
			done += start
			break
		}
		done += end
	}
	if atEOF && done == len(c.Data) && j.flow.InArray {
		return 0, "", errArrayCut
	}
	return done, section, nil
}

var errArrayCut = errors.New("the JSON array is cut off; copy or export it again")

// Flow finds the values of flowing JSON by their brackets alone. Parsers validate them.
type flow struct{ InArray bool }

func (f flow) section() string {
	if f.InArray {
		return "["
	}
	return ""
}

// next returns where the next value lies, and whether its end was seen.
func (f *flow) next(data []byte) (start, end int, whole bool) {
	for ; ; start++ {
		if start = skipSpace(data, start); start == len(data) {
			return start, start, false
		}
		if c := data[start]; c == '[' && !f.InArray || c == ']' && f.InArray {
			f.InArray = !f.InArray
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

func (j *Layout) Bind(names []string) (func() record.Parser, error) {
	root := &pathNode{}
	for slot, name := range names {
		if name == record.Whole {
			continue
		}
		path := name
		if known, err := record.FindName(j.names, name); err == nil && known >= 0 && !strings.EqualFold(j.names[known], name) {
			path = j.names[known]
		}
		root.add(path, slot, 1)
	}
	return func() record.Parser {
		return &Parser{
			Flowing: j.Flowing, root: root, names: names, seen: j.Seen, reported: record.Private[bool](len(names)),
			scanner: scanner{found: record.Private[[]byte](len(names)), exact: record.Private[bool](len(names))},
		}
	}, nil
}

// add takes each dot both as a step down and as part of a key. Numbers count an
// array's elements from first: 1 for a record's own, as for columns, and 0 below.
func (p *pathNode) add(path string, slot, first int) {
	const maxDots = 8 // the readings of a path double with each dot
	for end := 0; end <= len(path); end++ {
		if end < len(path) && path[end] != '.' {
			continue
		}
		key := path[:end]
		at := slices.IndexFunc(p.children, func(child *pathNode) bool { return child.key == key })
		if at < 0 {
			index, err := strconv.Atoi(key)
			if err != nil {
				index = -1
			}
			at, p.children = len(p.children), append(p.children, &pathNode{key: key, index: index - first})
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

type Parser struct {
	Flowing   bool
	Flow      flow
	root      *pathNode
	names     []string
	seen      *FieldsFound
	reported  []bool // by slot: seen has been told
	scanner   scanner
	shape     shape
	canonizer canonizer
}

func (p *Parser) Begin(section string) { p.Flow.InArray = section != "" }

// next returns the next value, which may be empty, and the bytes to go on by.
func (p *Parser) next(data []byte) (value []byte, n int) {
	if p.Flowing {
		start, end, _ := p.Flow.next(data)
		return idrule.Trim(data[start:end]), end
	}
	line, n := record.FirstLine(data)
	return idrule.Trim(line), n
}

// scan validates the next value, and leaves its wanted fields in the scanner.
func (p *Parser) scan(data []byte) (value []byte, n int, err error) {
	p.scanner.reset()
	if !p.Flowing {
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
		return nil, n, record.ErrNoRecord
	}
	if end := p.scanner.value(value, 0, p.root, 0); end != len(value) {
		return value, n, scanError(end)
	}
	if !p.Flowing {
		p.shape.learn(value, p.root)
	}
	return value, n, nil
}

func (p *Parser) Parse(data []byte, r *record.Row) (int, error) {
	value, n, err := p.scan(data)
	if p.Flowing && len(value) > 0 {
		r.Text = value
	}
	if err != nil {
		return n, err
	}
	for slot, found := range p.scanner.found {
		if last := len(found) - 1; last > 1 && found[0] == '"' && !p.scanner.escaped && p.reported[slot] {
			r.Values[slot] = idrule.Trim(found[1:last]) // the usual case
			continue
		}
		switch {
		case p.names[slot] == record.Whole && isContainer(value):
			r.Values[slot] = r.Keep(p.canonizer.append(r.Scratch, value))
			continue
		case p.names[slot] == record.Whole:
			found = value
		case !isContainer(value):
			return n, errors.New("the record is a bare value, with no fields")
		case found != nil && !p.reported[slot]:
			p.reported[slot] = true
			p.seen.Add(p.names[slot])
		}
		switch {
		case found == nil || found[0] == 'n':
			r.Values[slot] = nil
		case found[0] == '"':
			if found = found[1 : len(found)-1]; bytes.IndexByte(found, '\\') >= 0 {
				found = r.Keep(appendUnescaped(r.Scratch, found))
			}
			r.Values[slot] = idrule.Trim(found)
		case isContainer(found):
			return n, fmt.Errorf("the field %q holds an object or an array; name a value inside it, with dots", p.names[slot])
		default:
			r.Values[slot] = found
		}
	}
	return n, nil
}
