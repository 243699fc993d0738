package redisio

import (
	"cmp"
	"time"

	"github.com/uniques-dev/uniques/internal/period"
)

// timeRange is the periods that an import takes.
type timeRange struct {
	span  period.Span
	zone  *time.Location
	spans map[string]period.Span // of the labels that have been met
}

func newTimeRange(since, until string, zone *time.Location) (r timeRange, err error) {
	r = timeRange{zone: cmp.Or(zone, time.UTC), spans: map[string]period.Span{}}
	r.span, err = period.ParseRange(since, until, "", r.zone, time.Now())
	return r, err
}

// takes reports whether a period, which may be a year, is within the range. With inPart, some of it is enough.
func (r timeRange) takes(label string, inPart bool) bool {
	if r.span == period.Always {
		return true
	}
	span, isKnown := r.spans[label]
	if !isKnown {
		first, last := label, label
		if isYear(label) {
			first, last = label+"-01", label+"-12"
		}
		span, _ = period.ParseRange(first, last, "", r.zone, time.Now()) // it has been checked
		r.spans[label] = span
	}
	shared := r.span.Clip(span)
	return shared == span || inPart && !shared.IsEmpty()
}
