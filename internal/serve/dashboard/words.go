package dashboard

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/render"
)

// uniquesText marks an estimate with ~, and a count that may be too low with +.
func uniquesText(count api.Count) string {
	switch text := render.Grouped(count.Uniques); {
	case count.Exact:
		return text
	case count.High == nil:
		return "~" + text + "+"
	default:
		return "~" + text
	}
}

func eventsText(count api.Count) string {
	if count.Events == nil {
		return "unknown"
	}
	if mayBeTooLow(count) {
		return render.Grouped(*count.Events) + "+"
	}
	return render.Grouped(*count.Events)
}

// intervalText says where the true count is likely to be.
func intervalText(count api.Count) string {
	switch {
	case count.Exact:
		return "exact"
	case count.High == nil:
		return render.Grouped(count.Low) + " or more"
	}
	return render.Grouped(count.Low) + " to " + render.Grouped(*count.High)
}

// certainty is intervalText for a number that stands alone.
func certainty(count api.Count) string {
	if count.Exact {
		return "Exact"
	}
	if count.High == nil {
		return "May be too low: " + intervalText(count)
	}
	return "Estimate: " + intervalText(count)
}

// share is part in percent of whole.
func share(part, whole int64) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * float64(part) / float64(whole)
}

// percent never rounds to none or all unless it is so.
func percent(part, whole int64) string {
	switch s := share(part, whole); {
	case part > 0 && s < 0.1:
		return "<0.1%"
	case part < whole && s > 99.9:
		return ">99.9%"
	default:
		return strings.Replace(fmt.Sprintf("%.1f%%", s), ".0%", "%", 1)
	}
}

func bytesText(n int64) string {
	size, units := float64(n), []string{"B", "KB", "MB", "GB", "TB"}
	if n < 1000 {
		return fmt.Sprint(n, " B")
	}
	for ; size >= 999.95 && len(units) > 1; units = units[1:] {
		size /= 1000
	}
	return fmt.Sprintf("%.1f %s", size, units[0])
}

// valueText is a row's values of some fields.
func valueText(row api.Row, fields []string) string {
	if row.Other {
		return "(other)"
	}
	parts := make([]string, len(fields))
	for i, field := range fields {
		parts[i] = render.Printable(row.By[field])
		if parts[i] == "" {
			parts[i] = "(empty)"
		}
	}
	return strings.Join(parts, " · ")
}

// periodNames returns a period's label in words: short for an axis, and in full.
func periodNames(label string) (short, full string) {
	for _, layouts := range [][3]string{
		{"2006-01-02T15:04-07:00", "2 Jan 15:04", "Mon 2 Jan 2006, 15:04"},
		{time.DateOnly, "2 Jan", "Mon 2 Jan 2006"},
		{"2006-01", "Jan 2006", "January 2006"},
	} {
		if t, err := time.Parse(layouts[0], label); err == nil {
			return t.Format(layouts[1]), t.Format(layouts[2])
		}
	}
	if week, err := period.ParseRange(label, label, "", time.UTC, time.Time{}); err == nil && label != "" {
		start := time.Unix(week.Start, 0).UTC()
		return start.Format("2 Jan"), start.Format("Week of 2 Jan 2006")
	}
	return label, label
}

func periodName(label string) string {
	_, full := periodNames(label)
	return full
}

// conditionsText returns such as "page is /a or /b, and channel is ads", which is how a stream reads them.
func conditionsText(conditions []string) string {
	var fields, parts []string
	for _, condition := range conditions {
		field, value, _ := strings.Cut(condition, "=")
		value = cmp.Or(value, "(empty)")
		at := stream.IndexOf(fields, field)
		if at >= 0 {
			parts[at] += " or " + value
		} else {
			fields, parts = append(fields, field), append(parts, field+" is "+value)
		}
	}
	return strings.Join(parts, ", and ")
}
