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
}

// measure is a number with its 95% interval.
type measure struct {
	value, low, high float64
	text             string
	isKnown          bool
}

func (m measure) isEstimate() bool { return m.low < m.high }

// measuresOf returns uniques, events, and events per visitor. The last leaves out events that have no id.
func measuresOf(reply api.CountReply) (all [3]measure) {
	total, high := reply.Total, math.Inf(1)
	if total.High != nil {
		high = float64(*total.High)
	}
	uniques := measure{float64(total.Uniques), float64(total.Low), high, uniquesText(total), true}
	all = [3]measure{uniques, {text: eventsText(total)}, {text: "–"}}
	if total.Events == nil {
		return all
	}
	events := float64(*total.Events)
	all[1] = measure{events, events, events, eventsText(total), true}
	events -= float64(reply.NoID)
	if total.Uniques > 0 {
		text := fmt.Sprintf("%.2f", events/uniques.value)
		if !total.Exact {
			text = "~" + text
		}
		all[2] = measure{events / uniques.value, events / uniques.high, events / max(uniques.low, 1), text, true}
	}
	return all
}

// headline returns the large numbers of a count. before may be nil.
func headline(reply api.CountReply, before *api.CountReply) []figure {
	figures := []figure{{Name: "Uniques", Note: certainty(reply.Total)}, {Name: "Events", Note: "Exact"}, {Name: "Events per visitor", Note: "Exact"}}
	if !reply.Total.Exact {
		figures[2].Note = "Estimate"
	}
	if reply.NoID > 0 {
		figures[2].Note += "; leaves out " + render.Grouped(reply.NoID) + " with no id"
	}
	if reply.Total.Events == nil {
		figures[1].Note = "Some data came without its events"
	}
	measures := measuresOf(reply)
	for i, m := range measures {
		figures[i].Value = m.text
		if before != nil {
			figures[i].Change = changeOf(m, measuresOf(*before)[i])
		}
	}
	if !measures[2].isKnown {
		figures[2].Note = ""
	}
	return figures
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
			c.Text = "no clear change"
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
