package input

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/timestamp"
)

// listFields returns the fields that hold the ids in a list, given those that hold them in the main file.
func (r *Reader) listFields(s *Source, wanted []string, sample []byte) ([]string, error) {
	fields, mainFields := s.layout.Fields(), r.main.layout.Fields()
	name := wanted[0]
	switch {
	case len(wanted) > 1:
		return wanted, nil
	case name == record.Whole && len(mainFields) > 1 && len(fields) <= 1 && !r.main.plan.isWebLog:
		return nil, fmt.Errorf("it has one column, but %s has %d; name the one to compare with --id", r.main.Name, len(mainFields))
	case name == record.Whole && len(mainFields) > 1, len(fields) == 0:
		return []string{record.Whole}, nil
	case len(fields) == 1 && (name == record.Whole || s.Format != JSON): // a key is a name for certain, and may be one of several
		if name != record.Whole && !hasField(fields, name) && record.ColumnNumber(fields[0]) < 0 {
			r.warn(s, fmt.Sprintf("its one column is %q, not %q; took it for the ids", fields[0], name))
		}
		return fields, nil
	case name == record.Whole && len(mainFields) == 1 && len(r.main.Header) > 0:
		name = mainFields[0] // the main file's one column says which of the list's is meant
	}
	mayComeLater := s.Format == JSON && !s.chunker.atEOF
	if name != record.Whole && (hasField(fields, name) || mayComeLater) {
		return []string{name}, nil
	}
	_, ids := r.main.sampleIDs()
	if field := findIDColumn(s.layout, sample, name, ids); field != "" {
		r.warn(s, fmt.Sprintf("took its column %q for the ids, as the one that looks like those of %s", field, r.main.Name))
		return []string{field}, nil
	}
	if name == record.Whole {
		return nil, fmt.Errorf("it has the columns %s; name the one with the ids with --id", strings.Join(fields, ", "))
	}
	return []string{name}, nil // so that the error lists the fields
}

func hasField(fields []string, name string) bool {
	at, _ := record.FindName(fields, name) // two of a name are both there
	return at >= 0 || record.ColumnNumber(name) >= 0
}

// findIDColumn returns the one field of a list that can hold ids like the given ones, or "".
// A wrong choice would let everybody through, so any doubt gives "".
func findIDColumn(l record.Layout, sample []byte, name string, ids []string) string {
	want := shapeOfMost(ids)
	var alike, certain []string
	idLike := 0
	for _, field := range l.Fields() {
		values := sampleValues(l, sample, field)
		own := shapeOfMost(values)
		if own == shapeNone || timeName().MatchString(field) {
			continue
		}
		if own != shapeWords {
			idLike++
		}
		// A name that looks like an id is one: the first row was no header.
		nameIsID := own != shapeWords && shapeOf(field) == own && record.ColumnNumber(field) != slices.Index(l.Fields(), field)
		if own != want && want != shapeNone || nameIsID {
			continue
		}
		isNamedSo := name != record.Whole && strings.Contains(record.Squeeze(field), record.Squeeze(name))
		if isNamedSo || slices.ContainsFunc(values, func(value string) bool { return slices.Contains(ids, value) }) {
			certain = append(certain, field)
		}
		if own != shapeWords {
			alike = append(alike, field)
		}
	}
	isTelling := want == shapeEmail || want == shapeLongNumber
	switch {
	case len(alike) == 1 && (isTelling || idLike == 1):
		return alike[0]
	case len(certain) == 1 && (!isTelling || len(alike) < 2): // a second column of addresses or phones is likely meant too
		return certain[0]
	}
	return ""
}

// A shape is the rough kind of an id.
type shape uint8

const (
	shapeNone  shape = iota // a time, or nothing to go by
	shapeWords              // which may be a user's name as well as a remark
	shapeCode               // letters and digits, such as u17 or a UUID
	shapeNumber
	shapeLongNumber // such as a phone number
	shapeEmail
	shapeCount
)

func shapeOf(value string) shape {
	digits := 0
	for _, c := range []byte(value) {
		if c-'0' <= 9 {
			digits++
		}
	}
	const minLongDigits = 9
	_, err := (&timestamp.Parser{Zone: time.UTC, Order: timestamp.DayFirst}).Parse([]byte(value))
	order, _ := timestamp.Evidence([]byte(value))
	isNumber := digits > 0 && strings.Trim(value, "0123456789+-(). '") == ""
	switch {
	case strings.Index(value, "@") > 0:
		return shapeEmail
	case digits < len(value) && !timestamp.IsNumber([]byte(value)) && (err == nil || order != timestamp.Unsettled):
		return shapeNone
	case isNumber && digits >= minLongDigits:
		return shapeLongNumber
	case isNumber:
		return shapeNumber
	case digits > 0 && !strings.Contains(value, " "):
		return shapeCode
	}
	return shapeWords
}

// shapeOfMost returns the shape that more than half of the values have, or shapeNone.
func shapeOfMost(values []string) shape {
	var counts [shapeCount]int
	for _, value := range values {
		counts[shapeOf(value)]++
	}
	return shape(max(slices.IndexFunc(counts[:], func(n int) bool { return 2*n > len(values) }), 0))
}
