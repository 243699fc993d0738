package dashboard

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

func fieldsOf(conditions []string) (fields []string) {
	for _, condition := range conditions {
		field, _, _ := strings.Cut(condition, "=")
		fields = append(fields, field)
	}
	return fields
}

// unfiltered returns those of the fields that no condition is on.
func unfiltered(fields, conditions []string) []string {
	filtered := fieldsOf(conditions)
	return slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return stream.IndexOf(filtered, field) >= 0 })
}

// filterChips links each condition to the view without it. If the rest are no dimension by themselves, they go too.
func (v *visit) filterChips() (chips []choice) {
	for i := range v.where {
		rest := slices.Delete(slices.Clone(v.where), i, i+1)
		if stream.IndexOf(v.stream.By, strings.Join(fieldsOf(rest), ",")) < 0 {
			rest = nil
		}
		name := conditionsText(v.where[i : i+1])
		if len(unfiltered(fieldsOf(v.where[i:i+1]), v.where[:i])) == 0 {
			name = "or " + name
		}
		chips = append(chips, choice{Name: name, Link: v.address.without("by").with("where", rest...).link()})
	}
	return chips
}

// groupings returns the ways to break the selection down, and the dimensions that the filter rules out.
func (v *visit) groupings() (groupings [][]string, ruledOut []string) {
	for _, dimension := range v.stream.By {
		fields := stream.Fields(dimension)
		if stream.IndexOf([]string{dimension}, strings.Join(append(fieldsOf(v.where), fields...), ",")) < 0 {
			ruledOut = append(ruledOut, dimension)
		} else if rest := unfiltered(fields, v.where); len(rest) > 0 {
			groupings = append(groupings, rest)
		} else {
			groupings = append(groupings, fields)
		}
	}
	// A dimension is not missed if a combination stands in for it.
	return groupings, slices.DeleteFunc(ruledOut, func(dimension string) bool {
		return slices.ContainsFunc(groupings, func(fields []string) bool { return stream.IndexOf([]string{dimension}, strings.Join(fields, ",")) == 0 })
	})
}

// filterLink narrows the view to a row's values.
func (v *visit) filterLink(row api.Row, fields []string) string {
	where := slices.DeleteFunc(slices.Clone(v.where), func(condition string) bool { return len(unfiltered(fields, []string{condition})) < len(fields) })
	for _, field := range fields {
		where = append(where, field+"="+row.By[field])
	}
	return v.address.without("by").with("where", where...).link()
}

var escapedByte = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\x[89a-f][0-9a-f]`)
})

// withRawBytes lets a condition also match the value that a reply spells with \xNN because it is not UTF-8.
func withRawBytes(conditions []string) []string {
	all := slices.Clone(conditions)
	for _, condition := range conditions {
		raw := escapedByte().ReplaceAllStringFunc(condition, func(escaped string) string {
			b, _ := hex.DecodeString(escaped[2:]) // the pattern has only hex digits
			return string(b)
		})
		if raw != condition && jsontext.Unicode(raw) == condition {
			all = append(all, raw)
		}
	}
	return all
}
