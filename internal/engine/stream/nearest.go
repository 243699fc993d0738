package stream

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/store"
)

// A condition with a misspelled value counts 0, just as one whose value had a quiet day. This file tells them apart.

const (
	maxUnknownValues = 3      // that one scope looks for
	maxComparedCells = 20_000 // in a search for the nearest value, newest first
	maxComparedBytes = 100    // of a value
)

// condition is a value of one of the dimension's fields.
type condition struct {
	field int
	value string
}

// noteValues drops the conditions that a window's values meet from those that are still unmet.
func (q *scope) noteValues(w *window) {
	if w.other != nil { // any value may be in that row
		q.unmet = nil
	}
	for i := 0; i < len(w.values) && len(q.unmet) > 0; i++ {
		parts := w.parts(w.values[i])
		q.unmet = slices.DeleteFunc(q.unmet, func(c condition) bool { return parts[c.field] == c.value })
	}
}

// allWarnings returns the scope's warnings, with one for each value of its conditions that has never occurred.
// It is for the end of a query, which has met most values by then at no cost.
func (q *scope) allWarnings() ([]string, error) {
	if len(q.unmet) == 0 {
		return q.warnings, nil
	}
	cells, err := q.allCells()
	if err != nil {
		return nil, err
	}
	labels, few := labelsOf(q.where)
	if few {
		// This reads only the buckets that the values would be in. The scope is a copy, which keeps its warnings to itself.
		everything := *q
		everything.warnings = nil
		if _, err := everything.readWindow(q.dim, cells); err != nil {
			return nil, err
		}
		q.unmet = everything.unmet
	}
	for _, c := range q.unmet[:min(len(q.unmet), maxUnknownValues)] {
		nearest, sawAll, err := q.nearestValue(cells, c)
		if err != nil {
			return nil, err
		}
		// With several fields, the labels say only that the value never came with the others.
		isCertain := sawAll || len(labels) > 0 && len(q.where) == 1
		if isCertain && (nearest == nil || *nearest != c.value) {
			q.warn(neverOccurred(q.s.dims[q.dim][c.field], c.value, nearest))
		}
	}
	q.unmet = nil
	return q.warnings, nil
}

func neverOccurred(field, value string, nearest *string) string {
	warning := fmt.Sprintf("%s has never been %.200q in what the stream keeps", field, value)
	if strings.Contains(value, "*") {
		warning += ", and * is no wildcard here"
	}
	if nearest != nil {
		warning += fmt.Sprintf("; the nearest value is %.200q", *nearest)
	}
	return warning
}

// allCells covers all that is kept.
func (q *scope) allCells() ([]cell, error) {
	data, err := q.extent(months)
	cells, _ := q.coverKept(data, months)
	return cells, err
}

var errEnough = errors.New("enough values have been compared")

// nearestValue returns the stored value that is most like a condition's, or nil if there are none.
func (q *scope) nearestValue(cells []cell, c condition) (nearest *string, sawAll bool, err error) {
	compared, least := 0, 2*maxComparedBytes
	// What comes before a star is matched with the start of each value.
	wanted, _, hasStar := strings.Cut(strings.ToLower(c.value), "*")
	if wanted == "" {
		wanted, hasStar = strings.ToLower(strings.ReplaceAll(c.value, "*", "")), false
	}
	visit := func(label []byte, _ *counts) {
		compared++
		if compared > maxComparedCells || string(label) == otherLabel || least < 0 {
			return
		}
		value := input.Split(string(label[1:]), len(q.where))[c.field]
		text := strings.ToLower(value)
		if hasStar {
			text = text[:min(len(text), len(wanted))]
		}
		distance := editDistance(wanted, text, least+1)
		if value == c.value {
			distance = -1
		}
		if distance < least || distance == least && nearest != nil && value < *nearest {
			nearest, least = &value, distance
		}
	}
	for _, at := range slices.Backward(cells) {
		r := store.Prefixed(q.s.cellGroup(countKeys, at.grain, q.dim), periodName(at.Start))
		err := q.store.List(q.ctx, q.s.home, r, func(name, stored []byte) error {
			_, err := eachEntry(store.Key{Group: r.Group, Name: string(name)}, stored, visit)
			if err == nil && (compared > maxComparedCells || least < 0) {
				return errEnough
			}
			return err
		})
		if errors.Is(err, errEnough) {
			return nearest, false, nil
		} else if err != nil {
			return nil, false, err
		}
	}
	return nearest, true, nil
}

// editDistance returns Levenshtein's distance between the starts of two texts, or limit if it is no less.
func editDistance(a, b string, limit int) int {
	a, b = a[:min(len(a), maxComparedBytes)], b[:min(len(b), maxComparedBytes)]
	var row [maxComparedBytes + 1]int
	for j := range len(b) + 1 {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
		if slices.Min(row[:len(b)+1]) >= limit {
			return limit
		}
	}
	return row[len(b)]
}
