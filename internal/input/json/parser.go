package json

import (
	"errors"
	"fmt"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/scan"
	"github.com/uniques-dev/uniques/internal/input/timestamp"
)

// Parser reads JSON records. Call Begin whenever the bytes that it was last given have changed.
type Parser struct {
	Flowing bool
	Flow    flow
	// IsID, if it is set, marks the slots of ids. There false is as null is, since PHP and JavaScript send it for a missing value.
	IsID      []bool
	root      *pathNode
	names     []string
	seen      *FieldsFound
	reported  []bool // by slot: seen has been told
	walker    walker
	canonizer canonizer
}

func (p *Parser) Begin(section string) {
	p.Flow.InArray = section != ""
	p.walker.forget()
}

func (p *Parser) Parse(data []byte, r *record.Row) (int, error) {
	value, n := p.walk(data)
	var err error
	if n == 0 {
		value, n, err = p.scan(data)
	}
	if p.Flowing && len(value) > 0 {
		r.Text = value
	}
	if err != nil {
		return n, err
	}
	return n, p.takeValues(value, r)
}

func (p *Parser) ParseMany(data []byte, rows *record.Rows, r *record.Row) (done int) {
	for {
		value, n := p.walk(data[done:])
		if n == 0 || p.takeValues(value, r) != nil {
			return done
		}
		text := data[done : done+n]
		if p.Flowing {
			text = value
		}
		for slot, value := range r.Values {
			rows.Values[slot] = append(rows.Values[slot], value)
		}
		done += n
		rows.Starts = append(rows.Starts, int32(done-len(text)))
		if rows.WantText {
			rows.Text = append(rows.Text, text)
		}
	}
}

// walk is the fast path of scan, for a valid object or array. It returns a length of 0 for anything else.
func (p *Parser) walk(data []byte) (value []byte, n int) {
	start, c := token(data, 0, p.Flowing)
	if p.Flowing && c == ',' {
		start, c = token(data, start+1, true)
	}
	if c != '{' && (c != '[' || p.Flowing && !p.Flow.InArray) || p.root.hasIndexes {
		return nil, 0
	}
	p.walker.flowing = p.Flowing
	length := p.walker.read(data[start:], p.root)
	if length <= 0 {
		return nil, 0
	}
	value, n = data[start:start+length], start+length
	if p.Flowing {
		return value, n
	}
	n, c = token(data, n, false)
	switch {
	case c == '\n':
		return value, n + 1
	case n == len(data):
		return value, n
	}
	return nil, 0
}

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
	scanner := &p.walker.scanner
	scanner.reset()
	value, n = p.next(data)
	if n == len(data) {
		p.walker.forget()
	}
	if len(value) == 0 {
		return nil, n, record.ErrNoRecord
	}
	if end := scanner.value(value, 0, p.root, 0); end != len(value) {
		return value, n, scanError(end)
	}
	return value, n, nil
}

// takeValues turns the fields that the scanner has found in a record into the row's values.
func (p *Parser) takeValues(value []byte, r *record.Row) error {
	for slot, found := range p.walker.found {
		switch {
		case p.reported[slot] && found != nil:
		case p.names[slot] == record.Whole && isContainer(value):
			r.Values[slot] = r.Keep(p.canonizer.append(r.Scratch, value))
			continue
		case p.names[slot] == record.Whole:
			found = value
		case !isContainer(value):
			return errors.New("the record is a bare value, with no fields")
		case found != nil:
			p.reported[slot] = true
			p.seen.Add(p.names[slot])
		}
		switch {
		case found == nil || found[0] == 'n' || found[0] == 'f' && p.IsID != nil && p.IsID[slot]:
			r.Values[slot] = nil
		case found[0] == '"':
			text := found[1 : len(found)-1]
			if scan.IndexNear(text, '\\') >= 0 {
				text = r.Keep(appendUnescaped(r.Scratch, text))
			}
			r.Values[slot] = idrule.Trim(text)
		case isContainer(found) && !timestamp.IsArray(found):
			return fmt.Errorf("the field %q holds an object or an array; name a value inside it, with dots", p.names[slot])
		default:
			r.Values[slot] = found
		}
	}
	return nil
}
