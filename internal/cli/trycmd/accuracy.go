package trycmd

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uniques-dev/uniques/internal/cli/filecmd"
	"github.com/uniques-dev/uniques/internal/cli/report"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/demo/accuracy"
	"github.com/uniques-dev/uniques/internal/files/count"
	"github.com/uniques-dev/uniques/internal/render"
)

const (
	maxTrials, maxSizes, maxUnion = 100_000, 100, 1000
	maxSize                       = 1_000_000_000_000
)

type accuracyCommand struct {
	study   accuracy.Study
	svg     string
	overlap bool
	output  report.Flags
	files   filecmd.Flags
}

func NewAccuracyCommand() *cobra.Command {
	var c accuracyCommand
	cmd := &cobra.Command{
		Use:   "accuracy [FILE...]",
		Short: "Measure how far estimates are from the truth",
		Long: `Measure how far estimates are from the truth.

With no file it runs seeded trials from 10 to 100 million ids, which takes some
seconds. It shows the mean error (bias), the typical error (RMS), how often the 95%
interval held the truth, and the sketch's bytes beside an exact set's at 8 an id.

With --overlap it tries the estimated overlap of two sets, for sizes from 1,000 to 10
million, ratios of size up to 1,000, and overlaps from none to all. That takes about a
minute.

With files, or - for standard input, it counts their ids both ways, with the flags
of count.`,
		Example: `  uniques accuracy --svg accuracy.svg
  uniques accuracy --sizes 30000,40000 --trials 10000 --union 7
  uniques accuracy --id user_id events.csv`,
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.Int64SliceVar(&c.study.Sizes, "sizes", nil, "the `numbers` of ids to try, with commas between them (default: 10 to 100 million)")
	flags.IntVar(&c.study.Trials, "trials", 1000, "run `N` trials at each size")
	flags.Uint64Var(&c.study.Seed, "seed", 1, "the `number` that decides the ids")
	flags.IntVar(&c.study.Union, "union", 1, "spread the ids over `N` overlapping sketches, and merge those")
	flags.BoolVar(&c.study.HashAll, "hash-all", false, "hash every id of the large sizes too, which is far slower")
	flags.BoolVar(&c.study.Sequential, "sequential", false, "use ids that count up, not random ones; all are hashed, by default up to 100,000")
	flags.StringVar(&c.svg, "svg", "", "also plot the trials in this `file`")
	flags.BoolVar(&c.overlap, "overlap", false, "try the overlap of two sets; --sizes are then those of the smaller")
	cmd.MarkFlagsMutuallyExclusive("overlap", "union")
	cmd.MarkFlagsMutuallyExclusive("overlap", "svg")
	cmd.MarkFlagsMutuallyExclusive("overlap", "sequential")
	c.output.Register(cmd)
	c.files.ID.Register(cmd, "ip in a web log, else the whole record")
	c.files.Register(cmd)
	return cmd
}

func (c *accuracyCommand) run(cmd *cobra.Command, paths []string) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch forTrials := slices.Contains([]string{"sizes", "trials", "seed", "union", "hash-all", "sequential", "svg", "overlap"}, flag.Name); {
		case slices.Contains([]string{"json", "csv", "output"}, flag.Name):
		case forTrials && len(paths) > 0:
			err = usage.WrongCall("--" + flag.Name + " is for the seeded trials, which take no file")
		case !forTrials && len(paths) == 0:
			err = usage.WrongCall("--" + flag.Name + " is for files; name one, or - for standard input")
		}
	})
	if err != nil {
		return err
	}
	c.output.InferFormat()
	if len(paths) > 0 {
		return c.compare(cmd, paths)
	}
	return c.runTrials(cmd)
}

func (c *accuracyCommand) runTrials(cmd *cobra.Command) error {
	s := c.study
	switch {
	case len(s.Sizes) > maxSizes || slices.ContainsFunc(s.Sizes, func(size int64) bool { return size < 1 || size > maxSize }):
		return usage.WrongCall(fmt.Sprintf("--sizes: want up to %d, each from 1 to %s", maxSizes, render.Grouped(maxSize)))
	case s.Trials < 1 || s.Trials > maxTrials:
		return usage.WrongCall("--trials: want 1 to " + render.Grouped(maxTrials))
	case s.Union < 1 || s.Union > maxUnion:
		return usage.WrongCall("--union: want 1 to " + render.Grouped(maxUnion))
	}
	if cmd.Flags().Changed("svg") {
		if err := report.CheckTarget("svg", c.svg, ".svg"); err != nil {
			return err
		}
	}
	var result accuracy.Result
	var overlaps accuracy.OverlapResult
	measure := func() (err error) {
		if stderr := cmd.ErrOrStderr(); report.TerminalColumns(stderr) > 0 {
			bar := progressbar.NewOptions(s.Trials, progressbar.OptionSetWriter(stderr), progressbar.OptionSetWidth(24),
				progressbar.OptionSetDescription("trials"), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
			s.TrialDone = func() { _ = bar.Add(1) } // a bar is not worth a failure
		}
		if c.overlap {
			overlaps, err = accuracy.RunOverlaps(cmd.Context(), s)
		} else {
			result, err = accuracy.Run(cmd.Context(), s)
		}
		return err
	}
	// Both files are opened first, so that a slip in a path does not waste the trials.
	return report.Write(cmd, c.output.Path, func(w io.Writer) (err error) {
		if c.svg == "" {
			err = measure()
		} else {
			err = report.Write(cmd, c.svg, func(plot io.Writer) error {
				if err := measure(); err != nil {
					return err
				}
				return result.WriteSVG(plot)
			})
		}
		if err != nil || c.svg == "-" {
			return err
		}
		if c.overlap {
			return overlaps.Write(w, c.output.Style(w))
		}
		return result.Write(w, c.output.Style(w))
	})
}

func (c *accuracyCommand) compare(cmd *cobra.Command, paths []string) error {
	work, err := c.files.Prepare(cmd, paths)
	if err != nil {
		return err
	}
	defer work.Read.Temp.Close()
	return report.Write(cmd, c.output.Path, func(w io.Writer) error {
		result, err := filecmd.CountFiles(cmd, work, count.Query{WantSketch: true})
		if err != nil {
			return err
		}
		defer result.Close()
		total := result.Reply.Total
		if total.Events == nil {
			return errors.New("a sketch has no ids to count exactly; name the files that it was made from")
		}
		return accuracy.Compare(result.Sketch, total.Uniques, *total.Events).Write(w, c.output.Style(w))
	})
}
