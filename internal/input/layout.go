package input

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// wholeRecord is the name of the field that is the record itself.
const wholeRecord = ""

// A layout is one file's format, with all that was detected of it.
type layout interface {
	// fields lists the names of the fields, as far as they are known.
	fields() []string
	// bind returns a maker of parsers that put field names[i] in row.values[i].
	bind(names []string) (func() parser, error)
	// cut returns the end of the first record that ends at or after want, or else
	// of the last whole one, or 0. It is called on a file's chunks in order. The
	// section is what a parser must know of the chunks before this one.
	cut(c chunk, want int, atEOF bool) (n int, section string, err error)
}

// A parser reads the records of chunks. It serves one goroutine.
type parser interface {
	// begin prepares for a chunk.
	begin(section string)
	// parse reads the record that starts data, and returns its length, even with an error.
	parse(data []byte, r *row) (int, error)
}

// errNoRecord is parse's answer to a blank line, a comment and the like.
var errNoRecord = errors.New("not a record")

// row is one parsed record. Its slices point into the chunk or into scratch.
type row struct {
	values [][]byte // trimmed
	text   []byte   // set where the record is not just the bytes that parse consumed
	remark string   // a doubt that does not make the record unreadable
	// scratch holds values that had to be rewritten. It only grows during a chunk.
	scratch []byte
}

// keep makes extended the new scratch, and returns what was appended to the old.
func (r *row) keep(extended []byte) []byte {
	added := extended[len(r.scratch):]
	r.scratch = extended
	return added
}

// byLine is embedded by the layouts and parsers that have one record on each line.
type byLine struct{}

func (byLine) begin(string) {}

func (byLine) cut(c chunk, want int, atEOF bool) (int, string, error) {
	return cutLines(c.data, want, atEOF), "", nil
}

func cutLines(data []byte, want int, atEOF bool) int {
	if at := bytes.IndexByte(data[want-1:], '\n'); at >= 0 {
		return want + at
	}
	if atEOF {
		return len(data)
	}
	return bytes.LastIndexByte(data[:want], '\n') + 1
}

// firstLine returns the first line without its LF, and its length with it.
func firstLine(data []byte) (line []byte, n int) {
	if at := bytes.IndexByte(data, '\n'); at >= 0 {
		return data[:at], at + 1
	}
	return data, len(data)
}

// UnknownFieldError says that a file has no field of the given name.
type UnknownFieldError struct {
	Name   string
	Fields []string
}

func (e *UnknownFieldError) Error() string {
	const most = 40
	fields := e.Fields[:min(len(e.Fields), most)]
	list := strings.Join(fields, ", ")
	if !isUTF8([]byte(list + " ")) {
		return fmt.Sprintf("no field %q, and the header is not UTF-8; %s", e.Name, encodingAdvice)
	}
	if len(e.Fields) > most {
		list += ", ..."
	}
	if list == "" {
		return fmt.Sprintf("no field %q; the records have no fields", e.Name)
	}
	return fmt.Sprintf("no field %q; the fields are %.1000s", e.Name, list)
}

// findName returns the index of a name: spelled the same, else in another
// letter case, else with other spaces, dashes or underscores. It is -1 if there is none.
func findName(fields []string, name string) (int, error) {
	for _, same := range []func(a, b string) bool{
		func(a, b string) bool { return a == b },
		strings.EqualFold,
		func(a, b string) bool { return squeeze(a) == squeeze(b) && squeeze(a) != "" },
	} {
		found := -1
		for i, field := range fields {
			if !same(field, name) {
				continue
			}
			if found >= 0 {
				return 0, fmt.Errorf("columns %d and %d are both named %q; give the number of the one you mean", found+1, i+1, name)
			}
			found = i
		}
		if found >= 0 {
			return found, nil
		}
	}
	return -1, nil
}

func squeeze(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// columnNumber returns the index that a name such as "3" stands for, or -1.
func columnNumber(name string) int {
	n, err := strconv.ParseUint(name, 10, 16)
	if err != nil {
		return -1
	}
	return int(n) - 1
}

// allColumns stands for wholeRecord among column indexes.
const allColumns = -1

// findColumns resolves names and numbers to the indexes of columns.
func findColumns(fields, names []string) ([]int, error) {
	columns := make([]int, len(names))
	for i, name := range names {
		if name == wholeRecord {
			columns[i] = allColumns
			continue
		}
		column, err := findName(fields, name)
		if err != nil {
			return nil, err
		}
		if column < 0 {
			column = columnNumber(name)
		}
		if column < 0 || column >= len(fields) {
			return nil, &UnknownFieldError{name, fields}
		}
		columns[i] = column
	}
	return columns, nil
}

// numbered returns the names of n columns that have no header.
func numbered(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i + 1)
	}
	return names
}
