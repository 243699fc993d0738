package dashboard

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/internal/period"
)

// A stream forgets its hours, days and months at different ages. This file fits each view and its controls to what is left.

// errNothingKept ends a view that has nothing to show. That is nobody's mistake, and a note on the page explains it.
var errNothingKept = errors.New("nothing of this range is kept")

// keptText returns such as "This stream keeps hours from 8 Jul 2026 14:00, all days and all months."
func (v *visit) keptText() string {
	var parts []string
	layouts := []string{"2 Jan 2006 15:04", "2 Jan 2006", "Jan 2006"}
	for i, grain := range []period.Grain{period.Hour, period.Day, period.Month} {
		first := v.kept.Since(grain)
		if first == period.Always.Start {
			parts = append(parts, fmt.Sprintf("all %ss", grain))
		} else {
			parts = append(parts, fmt.Sprintf("%ss from %s", grain, time.Unix(first, 0).In(v.zone).Format(layouts[i])))
		}
	}
	return "This stream keeps " + strings.Join(parts[:2], ", ") + " and " + parts[2] + "."
}

// keptPart returns the latest stretch of a span that can be answered, which may be empty.
func (v *visit) keptPart(span period.Span) period.Span {
	days, months := v.calendar(period.Day), v.calendar(period.Month)
	starts := []int64{
		span.Start, days.At(span.Start).End, months.At(span.Start).End,
		v.kept.Since(period.Hour), v.kept.Since(period.Day), v.kept.Since(period.Month),
	}
	slices.Sort(starts)
	for _, end := range []int64{span.End, days.At(span.End).Start, months.At(span.End).Start} {
		for _, start := range starts {
			part := span.Clip(period.Span{Start: start, End: end})
			if !part.IsEmpty() && v.kept.Covers(part) {
				return part
			}
		}
	}
	return period.Span{}
}

// narrow cuts the range down to what of it lies in part. If that changes it, the page says so, after the reason.
func (v *visit) narrow(part period.Span, reason string) error {
	asked := v.within
	part = asked.Clip(part)
	if part == asked.Span {
		return nil
	}
	if part.IsEmpty() {
		v.Notes = append(v.Notes, fmt.Sprintf("%s So there is nothing to show for %s.", reason, asked))
		return errNothingKept
	}
	v.within = v.rangeOf(part, asked.calendar.Grain == period.Month)
	v.within.isAll = asked.isAll
	v.Range = v.rangePicker()
	v.Notes = append(v.Notes, fmt.Sprintf("%s So of %s, this shows %s.", reason, asked, v.within))
	return nil
}

// since returns the span that starts at a moment and has no end.
func since(start int64) period.Span { return period.Span{Start: start, End: period.Always.End} }

// narrowToLast keeps at most n periods, for a view that has no room for more.
func (v *visit) narrowToLast(n int, grain period.Grain) error {
	return v.narrow(since(v.calendar(grain).Back(v.within.End-1, n-1)), fmt.Sprintf("This view has room for %d %ss.", n, grain))
}

// choosePer picks one of the grains, which go from fine to coarse: the one in the address, or else the usual one.
// Where that is no longer kept it takes the next that is. It offers only those that can be answered in at most so many rows.
func (v *visit) choosePer(usual period.Grain, most int, grains ...period.Grain) (per period.Grain, err error) {
	asked, unknown := period.ParseGrain(v.address.Get("per"))
	wanted := slices.Index(grains, cmp.Or(asked, usual))
	var offered []string
	var tooMany error
	for i, grain := range grains {
		calendar := v.calendar(grain)
		starts, err := calendar.Starts(v.within.Span, most)
		if i == wanted {
			tooMany = err
		}
		hasGap := slices.ContainsFunc(starts, func(start int64) bool { return !v.kept.Covers(v.within.Clip(calendar.At(start))) })
		if err != nil || hasGap {
			continue
		}
		if per == "" && i >= wanted {
			per = grain
		}
		if len(starts) > 1 || grain == per {
			offered = append(offered, string(grain))
		}
	}
	switch {
	case unknown != nil:
		per, err = "", mistake(http.StatusUnprocessableEntity, "%v", unknown)
	case wanted < 0:
		per, err = "", mistake(http.StatusUnprocessableEntity, "this view cannot be shown by %s", asked)
	case tooMany != nil && (asked != "" || per == ""):
		per, err = "", mistake(http.StatusUnprocessableEntity, "%v; choose a shorter range or a longer period", tooMany)
	case asked != "" && per != asked:
		v.Notes = append(v.Notes, fmt.Sprintf("%s So this is by %s, and not by %s.", v.keptText(), per, asked))
	}
	v.Pers = v.address.without("download").choices("per", string(per), offered)
	return per, err
}
