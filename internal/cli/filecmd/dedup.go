package filecmd

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/cli/report"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/files/dedup"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/render"
)

type dedupCommand struct {
	files             Flags
	output, dropped   string
	keep, only        string
	count, sort, json bool
}

// NewDedupCommand returns the command dedup.
func NewDedupCommand() *cobra.Command {
	var c dedupCommand
	cmd := &cobra.Command{
		Use:   "dedup [FILE...]",
		Short: "Keep one record of each id, in input order",
		Long: `Keep one record of each id, in input order: the first, or with --keep the last.

Records come out as they went in, under one header. Those with no id are passed
on. In a pipe, each new record goes on at once, for as long as the ids fit in
--memory. Past that it spills to --tmp, where it may need about twice the size of
the input, and the output is the same.

With --keep last, --only or --count, the records are held until the input ends.

Parquet comes out as Parquet where -o ends in .parquet, and otherwise as CSV.`,
		Example: `  uniques dedup ids.txt
  tail -f access.log | uniques dedup --id ip
  uniques dedup --id email --keep last --dropped older.csv signups.csv -o latest.csv
  uniques dedup --id order_id --only repeated --count payments.jsonl
  uniques dedup --id phone --normalize phone:CN --not-in blocked.xlsx audience.csv -o send.csv
  uniques dedup --format int64be --sort --memory 256MB ids.bin -o unique.bin`,
		SuggestFor: []string{"uniq", "distinct"},
		RunE:       c.run,
	}
	c.files.ID.Register(cmd, "the whole record")
	flags := cmd.Flags()
	flags.StringVar(&c.keep, "keep", "first", "`which` record of each id to write: first or last")
	flags.StringVar(&c.only, "only", "", "write only one `kind` of id: repeated, which occurs more than once, or single")
	flags.BoolVar(&c.count, "count", false, "add how often the id occurs, as a last column or key named count")
	flags.BoolVar(&c.sort, "sort", false, "sort the output: by the id's bytes, or by value for int64 formats")
	report.RegisterPath(cmd, &c.output)
	flags.StringVar(&c.dropped, "dropped", "", "write the repeats and the blocked records to this `file`")
	flags.BoolVar(&c.json, "json", false, "write the summary to standard error as JSON")
	usage.CompleteWith(cmd, "keep", "first", "last")
	usage.CompleteWith(cmd, "only", string(dedup.Repeated), string(dedup.Single))
	c.files.Register(cmd)
	return cmd
}

func (c *dedupCommand) toFile() bool { return c.output != "" && c.output != "-" }

func (c *dedupCommand) checkFlags(cmd *cobra.Command) error {
	switch only := dedup.Only(c.only); {
	case c.keep != "first" && c.keep != "last":
		return usage.WrongCall(fmt.Sprintf("--keep: want first or last, not %q", c.keep))
	case cmd.Flags().Changed("only") && only != dedup.Repeated && only != dedup.Single:
		return usage.WrongCall(fmt.Sprintf("--only: want repeated or single, not %q", c.only))
	case !cmd.Flags().Changed("dropped"):
	case c.dropped == "" || len(c.dropped) > 1 && c.dropped[0] == '-':
		return usage.WrongCall("--dropped takes the name of a file to write, such as dropped.csv")
	case c.dropped == "-" && !c.toFile(), c.toFile() && isSameFile(c.dropped, c.output):
		return usage.WrongCall("--dropped names the place where the kept records go; give each a file of its own")
	}
	return nil
}

func (c *dedupCommand) run(cmd *cobra.Command, paths []string) error {
	if err := c.checkFlags(cmd); err != nil {
		return err
	}
	work, err := c.files.Prepare(cmd, paths)
	if err != nil {
		return err
	}
	defer work.Read.Temp.Close()
	defer work.limitHeap()()
	if isAmong(c.dropped, slices.Concat(work.Inputs, work.Lists.In, work.Lists.NotIn)) {
		return usage.WrongCall(fmt.Sprintf("--dropped would write over the input %s; name another file", c.dropped))
	}
	var summary dedup.Summary
	err = report.Write(cmd, c.output, func(kept io.Writer) (err error) {
		if c.dropped == "" {
			summary, err = c.write(cmd, work, kept, nil)
			return err
		}
		return report.Write(cmd, c.dropped, func(dropped io.Writer) (err error) {
			summary, err = c.write(cmd, work, kept, dropped)
			return err
		})
	})
	if err != nil {
		return err
	}
	return c.printSummary(cmd.ErrOrStderr(), summary)
}

// write runs the job, with a progress bar, and prints its warnings.
func (c *dedupCommand) write(cmd *cobra.Command, work fileWork, kept, dropped io.Writer) (dedup.Summary, error) {
	job := dedup.Job{Work: work.Work, Sort: c.sort, KeepLast: c.keep == "last", Only: dedup.Only(c.only), Count: c.count, Dropped: dropped}
	job.KeptAsParquet, job.DroppedAsParquet = input.HasParquetName(c.output), input.HasParquetName(c.dropped)
	job.Read.Live = !c.toFile() && !c.sort && !job.NeedsCounts()
	stopProgress := func() {}
	// A bar would get in among records that go to the terminal, or that trickle through a pipe.
	if c.toFile() || report.TerminalColumns(cmd.OutOrStdout()) == 0 && work.InputBytes >= 0 {
		job.Read.Progress, stopProgress = report.StartProgress(cmd.ErrOrStderr(), work.InputBytes)
	}
	warn := report.WarnOnce(cmd.ErrOrStderr())
	if c.json {
		warn = func(string) {} // they are in the summary
	}
	if job.Read.Live && work.InputBytes < 0 {
		job.Read.Notify = warn
	}
	summary, err := dedup.Run(cmd.Context(), job, kept)
	stopProgress()
	if err != nil {
		return summary, err
	}
	for _, warning := range summary.Warnings {
		warn(warning)
	}
	if summary.Skipped > 0 && isAmong(c.output, work.Inputs) {
		return summary, fmt.Errorf("%s is left as it was, since replacing it would lose the unreadable records; mend them, or write to another file", c.output)
	}
	return summary, nil
}

func (c *dedupCommand) printSummary(stderr io.Writer, summary dedup.Summary) error {
	if c.json {
		summary.Warnings = append([]string{}, summary.Warnings...)
		return json.NewEncoder(stderr).Encode(summary)
	}
	if c.toFile() || report.TerminalColumns(stderr) > 0 {
		n := render.Grouped
		fmt.Fprintf(stderr, "read %s, kept %s, repeats %s, blocked %s, no id %s, skipped %s\n",
			n(summary.Read), n(summary.Kept), n(summary.Repeats), n(summary.Blocked), n(summary.NoID), n(summary.Skipped))
	}
	return nil
}

func isAmong(path string, inputs []input.Input) bool {
	return slices.ContainsFunc(inputs, func(in input.Input) bool { return in.Reader == nil && isSameFile(in.Name, path) })
}

// isSameFile reports whether two paths lead to one ordinary file, which need not be there yet.
func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return first.Mode().IsRegular() && os.SameFile(first, second)
	}
	a, errA = filepath.Abs(a)
	b, errB = filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}
