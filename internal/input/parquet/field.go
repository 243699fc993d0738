package parquet

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/record"
)

// field is what a user's name stands for.
type field struct {
	name string
	node *node // the root, for the whole record
	// outer is set for a name that goes on into a list or a map, such as tags.0. It is the part that names the node.
	outer string
}

// find resolves a name: a field or its number, a struct, or a path into a list or a map.
func (s *Schema) find(name string) (field, error) {
	if name == record.Whole {
		if len(s.fields) == 1 {
			return field{name: name, node: s.fields[0]}, nil
		}
		return field{name: name, node: s.nodes[0]}, nil
	}
	columns, err := record.FindColumns(s.Fields(), []string{name})
	if err == nil {
		return field{name: name, node: s.fields[columns[0]]}, nil
	}
	if _, isUnknown := errors.AsType[*record.UnknownFieldError](err); !isUnknown {
		return field{}, err
	}
	structs := slices.DeleteFunc(slices.Clone(s.nodes[1:]), func(n *node) bool { return !n.isStruct() })
	if at, twice := record.FindName(paths(structs), name); at >= 0 && twice == nil {
		return field{name: name, node: structs[at]}, nil
	}
	for end := strings.LastIndexByte(name, '.'); end > 0; end = strings.LastIndexByte(name[:end], '.') {
		at, twice := record.FindName(s.Fields(), name[:end])
		if at >= 0 && twice == nil && !s.fields[at].isFlat() {
			return field{name: name, node: s.fields[at], outer: name[:end]}, nil
		}
	}
	return field{}, err
}

func (s *Schema) findAll(names []string) (fields []field, err error) {
	fields = make([]field, len(names))
	for i, name := range names {
		if fields[i], err = s.find(name); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// IsInside reports whether a name leads into a list or a map, so that only the rows can tell if it is known.
func (s *Schema) IsInside(name string) bool {
	f, _ := s.find(name)
	return f.outer != ""
}

// IsFloat reports whether a name is that of a column of floats.
func (s *Schema) IsFloat(name string) bool {
	f, err := s.find(name)
	return err == nil && f.isFloat()
}

// IsTime reports whether a name is that of a column of dates or timestamps.
func (s *Schema) IsTime(name string) bool {
	f, err := s.find(name)
	return err == nil && f.node.isFlat() && (f.node.kind == kindDate || f.node.kind == kindTimestamp)
}

// HasDoubtfulZone reports whether a name is that of timestamps that are read as local times, but may be in UTC.
func (s *Schema) HasDoubtfulZone(name string) bool {
	f, err := s.find(name)
	return err == nil && f.node.physical == typeInt96 && !f.node.isUTC
}

func (f field) isFloat() bool {
	return f.node.isFlat() && (f.node.physical == typeFloat || f.node.physical == typeDouble)
}

// isInteger reports whether the field's values are all int64s.
func (f field) isInteger() bool {
	n := f.node
	return n.isFlat() && n.kind == kindPlain && (n.physical == typeInt32 || n.physical == typeInt64)
}

// checkRounded refuses an id that is too large for its float to tell it from the next integer.
func (f field) checkRounded(text []byte) error {
	exact, digits := float64(1<<53), len("9007199254740992")
	if f.node.physical == typeFloat {
		exact, digits = 1<<24, len("16777216")
	}
	if len(text) < digits && !slices.Contains(text, '+') {
		return nil
	}
	size, _ := strconv.ParseFloat(string(text), 64) // we wrote it
	if size = math.Abs(size); size >= exact && !math.IsInf(size, 0) {
		return fmt.Errorf("the id %s is stored as a float, and its last digits are lost; write the column %q again as integers or text", text, f.node.path)
	}
	return nil
}
