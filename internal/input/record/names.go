package record

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// UnknownFieldError says that a file has no field of the given name.
type UnknownFieldError struct {
	Name   string
	Fields []string
}

func (e *UnknownFieldError) Error() string {
	const most = 40
	fields := e.Fields[:min(len(e.Fields), most)]
	list := strings.Join(fields, ", ")
	if !IsUTF8([]byte(list + " ")) {
		return fmt.Sprintf("no field %q, and the header is not UTF-8; %s", e.Name, EncodingAdvice)
	}
	if len(e.Fields) > most {
		list += ", ..."
	}
	if list == "" {
		return fmt.Sprintf("no field %q; the records have no fields", e.Name)
	}
	return fmt.Sprintf("no field %q; the fields are %.1000s", e.Name, list)
}

// FindName returns the index of a name: spelled the same, else in another
// letter case, else with other spaces, dashes or underscores. It is -1 if there is none.
func FindName(fields []string, name string) (int, error) {
	for _, same := range []func(a, b string) bool{
		func(a, b string) bool { return a == b },
		strings.EqualFold,
		func(a, b string) bool { return Squeeze(a) == Squeeze(b) && Squeeze(a) != "" },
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

// Squeeze returns a name in lower case, without its spaces, dashes and underscores.
func Squeeze(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// ColumnNumber returns the index that a name such as "3" stands for, or -1.
func ColumnNumber(name string) int {
	n, err := strconv.ParseUint(name, 10, 16)
	if err != nil {
		return -1
	}
	return int(n) - 1
}

// AllColumns stands for [Whole] among column indexes.
const AllColumns = -1

// FindColumns resolves names and numbers to the indexes of columns.
func FindColumns(fields, names []string) ([]int, error) {
	columns := make([]int, len(names))
	for i, name := range names {
		if name == Whole {
			columns[i] = AllColumns
			continue
		}
		column, err := FindName(fields, name)
		if err != nil {
			return nil, err
		}
		if column < 0 {
			column = ColumnNumber(name)
		}
		if column < 0 || column >= len(fields) {
			return nil, &UnknownFieldError{Name: name, Fields: fields}
		}
		columns[i] = column
	}
	return columns, nil
}

// Numbered returns the names of n columns that have no header.
func Numbered(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i + 1)
	}
	return names
}
