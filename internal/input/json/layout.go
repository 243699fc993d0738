// Package json is the format of JSON records: JSON Lines, the elements of an array, or
// objects that span lines. It validates each record, and takes the wanted fields by their dotted paths.
package json

import (
	"bytes"
	"errors"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// Layout is JSON Lines or, when flowing, the elements of arrays and values that span lines.
type Layout struct {
	Flowing bool
	IsArray bool
	names   []string // those of the sample
	flow    flow     // the state at the next chunk
	cutter  cutter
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

// NewLayout returns the layout of JSON that starts with the sample.
func NewLayout(sample []byte, flowing bool, seen *FieldsFound) *Layout {
	j := &Layout{Flowing: flowing, IsArray: flowing && bytes.HasPrefix(idrule.Trim(sample), []byte("[")), Seen: seen}
	p := Parser{Flowing: flowing}
	for count := 0; len(sample) > 0 && count < record.MaxSampleRecords; count++ {
		value, n := p.next(sample)
		sample = sample[n:]
		if len(value) > 0 && isValid(value) {
			j.names = appendPaths(j.names, "", value)
		}
	}
	return j
}

func (j *Layout) Fields() []string { return j.names }

// Section says whether the next chunk starts inside an array.
func (j *Layout) Section() string { return j.flow.section() }

func (j *Layout) Copy() record.Layout {
	other := *j
	other.cutter = cutter{}
	return &other
}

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
		data = data[n:]
		if err != nil && !errors.Is(err, record.ErrNoRecord) {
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
	for count, wait := 0, 0; done < want && count < record.MaxChunkRecords; count++ {
		if wait == 0 {
			n, values := j.cutter.skipContainers(c.Data[done:want], j.flow.InArray, record.MaxChunkRecords-1-count)
			done, count, wait = done+n, count+values, 16 // values that it cannot pass come in crowds
		}
		wait--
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

func (j *Layout) Bind(names []string) (func() record.Parser, error) {
	root := &pathNode{filter: new(keyFilter)}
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
	root.summarize(root)
	return func() record.Parser {
		return &Parser{
			Flowing: j.Flowing, root: root, names: names, seen: j.Seen, reported: record.Private[bool](len(names)),
			walker: walker{scanner: scanner{found: record.Private[[]byte](len(names)), exact: record.Private[bool](len(names))}},
		}
	}, nil
}
