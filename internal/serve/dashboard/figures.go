package dashboard

import (
	"fmt"
	"math"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/render"
)

// change is a figure against that of the period before.
type change struct {
	Direction string // up, down or level
	Text      string
	Before    string
	After     string // if it is not the figure itself
}

const noClearChange = "no clear change"

// measure is a number with its 95% interval.
type measure struct {
	value, low, high float64
	text             string
	isKnown          bool
}

func (m measure) isEstimate() bool { return m.low < m.high }

func uniquesOf(count api.Count) measure {
	high := math.Inf(1)
	if count.High != nil {
		high = float64(*count.High)
	}
	return measure{float64(count.Uniques), float64(count.Low), high, uniquesText(count), true}
}

// measuresOf returns uniques, events, and events per visitor. The last leaves out events that have no id.
func measuresOf(reply api.CountReply) (all [3]measure) {
	total, uniques := reply.Total, uniquesOf(reply.Total)
	all = [3]measure{uniques, {text: eventsText(total)}, {text: "–"}}
	if total.Events == nil {
		return all
	}
	events := float64(*total.Events)
	all[1] = measure{events, events, events, eventsText(total), true}
	if mayBeTooLow(total) {
		all[1].high = math.Inf(1)
	}
	if total.Uniques > 0 {
		withID := events - float64(reply.NoID)
		text := fmt.Sprintf("%.2f", withID/uniques.value)
		if !total.Exact {
			text = "~" + text
		}
		all[2] = measure{withID / uniques.value, withID / uniques.high, (all[1].high - float64(reply.NoID)) / max(uniques.low, 1), text, true}
	}
	return all
}

// noteOn says how far a reply's total can be trusted. A warning may mean that it is exact only of a part.
func noteOn(reply api.CountReply) string {
	if reply.Total.Exact {
		return exactNote(reply)
	}
	return certainty(reply.Total)
}

func exactNote(reply api.CountReply) string {
	if len(reply.Warnings) > 0 {
		return "See the notice above"
	}
	return "Exact"
}

// headline returns the large numbers of a count.
func headline(reply api.CountReply) []figure {
	measures := measuresOf(reply)
	uniques := figure{Name: "Uniques", Value: measures[0].text, Note: noteOn(reply)}
	events := figure{Name: "Events", Value: measures[1].text, Note: exactNote(reply)}
	each := figure{Name: "Events per visitor", Value: measures[2].text, Note: exactNote(reply)}
	if reply.Total.Events == nil {
		events.Note = "Some data came without its events"
	} else if mayBeTooLow(reply.Total) {
		events.Note = "May be too low"
	}
	if !reply.Total.Exact {
		each.Note = "Estimate"
	}
	if reply.NoID > 0 {
		each.Note += "; leaves out " + render.Grouped(reply.NoID) + " with no id"
	}
	if !measures[2].isKnown {
		each.Note = ""
	}
	return []figure{uniques, events, each}
}

// setChanges compares two counts for a headline. If after is of only a part of the headline's range, each change names it.
func setChanges(figures []figure, after, before api.CountReply, isPart bool) {
	for i, m := range measuresOf(after) {
		c := changeOf(m, measuresOf(before)[i])
		if c != nil && isPart {
			c.After = m.text
		}
		figures[i].Change = c
	}
}

// changeOf claims no rise or fall that the errors of the two estimates could explain.
func changeOf(now, before measure) *change {
	if !now.isKnown || !before.isKnown || before.value == 0 {
		return nil
	}
	c := &change{Direction: "level", Text: "no change", Before: before.text}
	isEstimate := now.isEstimate() || before.isEstimate()
	if now.low <= before.high && before.low <= now.high {
		if isEstimate {
			c.Text = noClearChange
		}
		return c
	}
	size := 100 * math.Abs(now.value-before.value) / before.value
	switch {
	case size < 0.1:
		c.Text = "<0.1%"
	case size < 10:
		c.Text = fmt.Sprintf("%.1f%%", size)
	default:
		c.Text = render.Grouped(int64(math.Round(size))) + "%"
	}
	if isEstimate {
		c.Text = "~" + c.Text
	}
	c.Direction = "up"
	if now.value < before.value {
		c.Direction = "down"
	}
	return c
}
