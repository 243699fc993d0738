package input

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Filter is a condition on one field.
type Filter struct {
	Field   string
	values  []string // any of them
	pattern *regexp.Regexp
	negated bool
}

// ParseFilters reads conditions of the forms F=V, F!=V, F~REGEXP and F!~REGEXP.
// Repeated = on one field become one filter that takes any of the values.
func ParseFilters(conditions []string) ([]Filter, error) {
	var filters []Filter
	for _, condition := range conditions {
		at := strings.IndexAny(condition, "=~")
		field, negated := strings.CutSuffix(condition[:max(at, 0)], "!")
		if field = strings.TrimSpace(field); field == "" {
			return nil, fmt.Errorf("cannot read the condition %q: want FIELD=VALUE, FIELD!=VALUE or FIELD~REGEXP", condition)
		}
		filter, value := Filter{Field: field, negated: negated}, condition[at+1:]
		if condition[at] == '~' {
			var err error
			if filter.pattern, err = regexp.Compile(value); err != nil {
				return nil, fmt.Errorf("condition %q: %w", condition, err)
			}
			filters = append(filters, filter)
			continue
		}
		same := slices.IndexFunc(filters, func(f Filter) bool {
			return f.pattern == nil && f.negated == negated && strings.EqualFold(f.Field, field)
		})
		if same < 0 {
			same, filters = len(filters), append(filters, filter)
		}
		filters[same].values = append(filters[same].values, strings.TrimSpace(value))
	}
	return filters, nil
}

// holds tests a value. In a web log an empty field is written "-", and matches either spelling.
func (f *Filter) holds(value []byte, webLog bool) bool {
	if f.pattern != nil {
		return f.pattern.Match(value) != f.negated
	}
	for _, wanted := range f.values {
		if string(value) == wanted || webLog && len(value) == 0 && wanted == "-" {
			return !f.negated
		}
	}
	return f.negated
}
