// Package queryflags has the flags that say what to count: a range of time, the rows of a
// breakdown, a selection of a stream, and a set. Commands on files and on streams share them.
package queryflags

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/upload"
	"github.com/uniques-dev/uniques/internal/period"
)

// Range choose a range of time.
type Range struct{ From, To, Last string }

func (f *Range) Register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.From, "from", "", "the first `period`, such as 2026-07-01, 2026-W27, 2026-07 or yesterday")
	flags.StringVar(&f.To, "to", "", "the last `period`, which is included")
	flags.StringVar(&f.Last, "last", "", "the latest `periods`, such as 24h, 7d, 4w or 3mo, with the current one")
}

func (f *Range) Span(zone *time.Location) (period.Span, error) {
	span, err := period.ParseRange(f.From, f.To, f.Last, zone, time.Now())
	if err != nil {
		return span, usage.Wrong(err)
	}
	return span, nil
}

// Selection choose events of a stream, and one of their ids.
type Selection struct {
	id     string
	where  []string
	within Range
}

func (f *Selection) Register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.id, "id", "", "the `name` of one of the stream's ids (default: the first)")
	cmd.Flags().StringArrayVar(&f.where, "where", nil, "a `condition` F=V on a dimension; several on one field mean any of them")
	f.within.Register(cmd)
}

func (f *Selection) Selection() api.Selection {
	return api.Selection{ID: f.id, Where: f.where, From: f.within.From, To: f.within.To, Last: f.within.Last}
}

// Rows break a count down into rows.
type Rows struct {
	By           []string
	Per          string
	Top, Rolling int
}

func (f *Rows) Register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.By, "by", nil, "a row for each value of these `fields`")
	flags.IntVar(&f.Top, "top", 0, "keep the `N` groups with most uniques, in each period")
	flags.StringVar(&f.Per, "per", "", "a row for each `period`: hour, day, week (ISO) or month")
	flags.IntVar(&f.Rolling, "rolling", 0, "each row covers the `N` periods that end there")
	usage.CompleteWith(cmd, "per", "hour", "day", "week", "month")
}

func (f *Rows) Parse(cmd *cobra.Command) (by []string, per period.Grain, err error) {
	if by, err = OneComposed(f.By); err != nil {
		return nil, "", usage.WrongFlag("by", err)
	}
	if per, err = period.ParseGrain(f.Per); err != nil {
		return nil, "", usage.WrongFlag("per", err)
	}
	switch changed := cmd.Flags().Changed; {
	case changed("top") && (f.Top < 1 || by == nil):
		err = usage.WrongCall("--top takes a number from 1, and needs --by")
	case changed("rolling") && (f.Rolling < 1 || f.Rolling > period.MaxCount || per == ""):
		err = usage.WrongCall(fmt.Sprintf("--rolling takes a number from 1 to %d, and needs --per", period.MaxCount))
	}
	return by, per, err
}

// OneComposed reads a flag that may compose several fields, but not list several.
func OneComposed(values []string) ([]string, error) {
	if len(values) > 1 {
		return nil, fmt.Errorf("give it once; to compose one value from several fields, write %s", strings.Join(values, ","))
	}
	if len(values) == 1 && values[0] == "" {
		return nil, errors.New("the field's name is empty")
	}
	return upload.SplitFields(strings.Join(values, ""))
}
