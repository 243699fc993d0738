package trycmd

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/demo/simulate"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/render"
)

// audienceFlags have simulate print the truth of a question about its audience, in place of the counts.
type audienceFlags struct {
	lifecycle, frequency bool
	overlap              []string
}

// register comes after the flags by and per.
func (f *audienceFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.lifecycle, "lifecycle", false, "print the true lifecycle, in place of the counts")
	cmd.Flags().BoolVar(&f.frequency, "frequency", false, "print how many truly came on each number of days")
	cmd.Flags().StringSliceVar(&f.overlap, "overlap", nil, "print how many truly saw both of two `pages`, with a comma between them")
	cmd.MarkFlagsMutuallyExclusive("lifecycle", "frequency", "overlap", "by")
	cmd.MarkFlagsMutuallyExclusive("frequency", "overlap", "per")
}

func (f *audienceFlags) given() bool { return f.lifecycle || f.frequency || f.overlap != nil }

func (f *audienceFlags) check(per period.Grain) error {
	switch {
	case f.overlap != nil && len(f.overlap) != 2:
		return usage.WrongCall("--overlap takes two pages, as in /pricing,/features")
	case f.lifecycle && per == period.Hour:
		return usage.WrongCall("--lifecycle is by day, week or month")
	}
	return nil
}

func (f *audienceFlags) write(w io.Writer, truth *simulate.Audience, per period.Grain, style render.Style) error {
	switch {
	case f.lifecycle:
		return render.Lifecycle(w, truth.Lifecycle(cmp.Or(per, period.Day)), style)
	case f.frequency:
		return render.Frequency(w, truth.Frequency(), style)
	}
	n := truth.Overlap(f.overlap[0], f.overlap[1])
	return render.WriteNumber(w, style, api.SetCount{Uniques: n, Exact: true, Low: n, High: n}, "uniques", n)
}
