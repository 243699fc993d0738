package dashboard

import (
	"slices"

	"github.com/uniques-dev/uniques/api"
)

// caveats is all that keeps a page from calling its numbers exact. Every reply that a page shows passes through here.
type caveats struct {
	HasEstimates bool
	HasTooLow    bool // some count is of a value past max_values
	Warnings     []string
}

func (c *caveats) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(c.Warnings, warning) {
			c.Warnings = append(c.Warnings, warning)
		}
	}
}

func (c *caveats) noteCount(count api.Count) {
	c.HasEstimates = c.HasEstimates || !count.Exact
	c.HasTooLow = c.HasTooLow || mayBeTooLow(count)
}

func (c *caveats) noteReply(reply api.CountReply) {
	c.warn(reply.Warnings...)
	c.noteCount(reply.Total)
	for _, row := range reply.Rows {
		c.noteCount(row.Count)
	}
}

// mayBeTooLow reports whether a count may lack some of its events, and so of its uniques.
func mayBeTooLow(count api.Count) bool { return !count.Exact && count.High == nil }
