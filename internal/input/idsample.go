package input

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// SampleIDs returns the names of the first id's fields, and if it has just one, that field's first
// values before any rule. It is for guessing what kind of id a file has, and must come before any scan.
func (r *Reader) SampleIDs() (names, values []string) {
	if r.first == nil || r.first.plan == nil {
		return nil, nil
	}
	return r.first.sampleIDs()
}

func (s *Source) sampleIDs() (names, values []string) {
	if len(s.plan.ids) == 0 {
		return nil, nil
	}
	for _, slot := range s.plan.ids[0].slots {
		names = append(names, s.plan.names[slot])
	}
	if len(names) > 1 {
		return names, nil
	}
	values = sampleValues(s.layout, s.plan.sample, names[0])
	if fields := s.layout.Fields(); names[0] == record.Whole && len(fields) == 1 {
		names = fields
	}
	return names, values
}

// sampleValues returns the first values of a field that are not empty.
func sampleValues(l record.Layout, sample []byte, field string) (values []string) {
	if len(sample) == 0 {
		return nil
	}
	_ = record.EachSampled(l, sample, []string{field}, func(found [][]byte) { // a field that does not bind has no values
		if len(found[0]) > 0 {
			values = append(values, string(found[0]))
		}
	})
	return values
}

// warnOfSpellings warns where the start of a file has one id in two Unicode spellings, which look alike and count as two.
func (r *Reader) warnOfSpellings(s *Source, sample []byte) {
	if r.options.Raw || idrule.IsASCII(sample) && !bytes.Contains(sample, []byte(`\u`)) {
		return
	}
	for _, id := range s.plan.ids {
		if slices.Contains(id.rules.Names(), "nfkc") {
			continue
		}
		first, second := s.findTwoSpellings(id, sample)
		if first == "" {
			continue
		}
		kind := "two Unicode spellings"
		if bytes.ContainsFunc([]byte(first+second), idrule.IsInvisible) {
			kind = "the same but for an invisible character"
		}
		r.warn(s, fmt.Sprintf("the ids %+.60q and %+.60q are %s, and count as two; to make them one, add --normalize nfkc", first, second, kind))
	}
}

// findTwoSpellings returns two different values of an id's field that the rule nfkc makes one, or nothing.
func (s *Source) findTwoSpellings(id idPlan, sample []byte) (first, second string) {
	var scratch []byte
	for _, slot := range id.slots {
		name := s.plan.names[slot]
		if name == record.Whole && s.plan.isWebLog {
			continue
		}
		spellings := map[string]string{}                                                               // by their common form
		_ = record.EachInSample(s.layout, sample, []string{name}, len(sample), func(values [][]byte) { // the field has bound before
			scratch = scratch[:0]
			value, err := id.rules.Apply(values[0], &scratch)
			if err != nil || first != "" || !utf8.Valid(value) {
				return
			}
			common := idrule.NFKC(value, &scratch)
			if known, found := spellings[string(common)]; !found {
				spellings[string(common)] = string(value)
			} else if known != string(value) {
				first, second = known, string(value)
			}
		})
	}
	return first, second
}
