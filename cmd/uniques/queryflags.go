package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
)

// rangeFlags choose a range of time.
type rangeFlags struct{ from, to, last string }

func (f *rangeFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.from, "from", "", "the first `period`, such as 2026-07-01, 2026-W27, 2026-07 or yesterday")
	flags.StringVar(&f.to, "to", "", "the last `period`, which is included")
	flags.StringVar(&f.last, "last", "", "the latest `periods`, such as 24h, 7d, 4w or 3mo, with the current one")
}

func (f *rangeFlags) span(zone *time.Location) (period.Span, error) {
	span, err := period.ParseRange(f.from, f.to, f.last, zone, time.Now())
	if err != nil {
		return span, usageError{err}
	}
	return span, nil
}

// selectionFlags choose events of a stream, and one of their ids.
type selectionFlags struct {
	id     string
	where  []string
	within rangeFlags
}

func (f *selectionFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.id, "id", "", "the `name` of one of the stream's ids (default: the first)")
	cmd.Flags().StringArrayVar(&f.where, "where", nil, "a `condition` F=V on a dimension; several on one field mean any of them")
	f.within.register(cmd)
}

func (f *selectionFlags) selection() api.Selection {
	return api.Selection{ID: f.id, Where: f.where, From: f.within.from, To: f.within.to, Last: f.within.last}
}

// rowFlags break a count down into rows.
type rowFlags struct {
	by           []string
	per          string
	top, rolling int
}

func (f *rowFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.by, "by", nil, "a row for each value of these `fields`")
	flags.IntVar(&f.top, "top", 0, "keep the `N` groups with most uniques, in each period")
	flags.StringVar(&f.per, "per", "", "a row for each `period`: hour, day, week (ISO) or month")
	flags.IntVar(&f.rolling, "rolling", 0, "each row covers the `N` periods that end there")
	completeWith(cmd, "per", "hour", "day", "week", "month")
}

func (f *rowFlags) parse(cmd *cobra.Command) (by []string, per period.Grain, err error) {
	if by, err = oneComposed(f.by); err != nil {
		return nil, "", wrongFlag("by", err)
	}
	if per, err = period.ParseGrain(f.per); err != nil {
		return nil, "", wrongFlag("per", err)
	}
	switch changed := cmd.Flags().Changed; {
	case changed("top") && (f.top < 1 || by == nil):
		err = wrongCall("--top takes a number from 1, and needs --by")
	case changed("rolling") && (f.rolling < 1 || f.rolling > period.MaxCount || per == ""):
		err = wrongCall(fmt.Sprintf("--rolling takes a number from 1 to %d, and needs --per", period.MaxCount))
	}
	return by, per, err
}
