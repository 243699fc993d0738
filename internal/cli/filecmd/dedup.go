package filecmd

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/cli/report"
	"github.com/uniques-dev/uniques/internal/files/dedup"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/render"
)

type dedupCommand struct {
	files      Flags
	output     string
	sort, json bool
}

func NewDedupCommand() *cobra.Command {
	var c dedupCommand
	cmd := &cobra.Command{
		Use:   "dedup [FILE...]",
		Short: "Keep the first record of each id, in input order",
		Long: `Keep the first record of each id, in input order.

Records come out as they went in, under one header. Those with no id are passed
on. In a pipe, each new record goes on at once, for as long as the ids fit in
--memory. Past that it spills to --tmp, where it may need about twice the size of
the input, and the output is the same.`,
		Example: `  uniques dedup ids.txt
  tail -f access.log | uniques dedup --id ip
  uniques dedup --id phone --normalize phone:CN --not-in blocked.xlsx audience.csv -o send.csv
  uniques dedup --format int64be --sort --memory 256MB ids.bin -o unique.bin`,
		SuggestFor: []string{"uniq", "distinct"},
		RunE:       c.run,
	}
	c.files.ID.Register(cmd, "the whole record")
	cmd.Flags().BoolVar(&c.sort, "sort", false, "sort the output: by the id's bytes, or by value for int64 formats")
	report.RegisterPath(cmd, &c.output)
	cmd.Flags().BoolVar(&c.json, "json", false, "write the summary to standard error as JSON")
	c.files.Register(cmd)
	return cmd
}

func (c *dedupCommand) run(cmd *cobra.Command, paths []string) error {
	work, err := c.files.Prepare(cmd, paths)
	if err != nil {
		return err
	}
	defer work.Read.Temp.Close()
	stderr, toFile := cmd.ErrOrStderr(), c.output != "" && c.output != "-"
	work.Read.Live = !toFile && !c.sort
	stopProgress := func() {}
	// A bar would get in among records that go to the terminal, or that trickle through a pipe.
	if toFile || report.TerminalColumns(cmd.OutOrStdout()) == 0 && work.InputBytes >= 0 {
		work.Read.Progress, stopProgress = report.StartProgress(stderr, work.InputBytes)
	}
	warn := report.WarnOnce(stderr)
	if c.json {
		warn = func(string) {} // they are in the summary
	}
	if work.Read.Live && work.InputBytes < 0 {
		work.Read.Notify = warn
	}
	isOutput := func(input input.Input) bool { return input.Reader == nil && isSameFile(input.Name, c.output) }
	var summary dedup.Summary
	err = report.Write(cmd, c.output, func(w io.Writer) (err error) {
		summary, err = dedup.Run(cmd.Context(), dedup.Job{Work: work.Work, Sort: c.sort}, w)
		if stopProgress(); err != nil {
			return err
		}
		for _, warning := range summary.Warnings {
			warn(warning)
		}
		if summary.Skipped > 0 && slices.ContainsFunc(work.Inputs, isOutput) {
			return fmt.Errorf("%s is left as it was, since replacing it would lose the unreadable records; mend them, or write to another file", c.output)
		}
		return nil
	})
	switch stopProgress(); {
	case err == nil && c.json:
		summary.Warnings = append([]string{}, summary.Warnings...)
		return json.NewEncoder(stderr).Encode(summary)
	case err == nil && (toFile || report.TerminalColumns(stderr) > 0):
		n := render.Grouped
		fmt.Fprintf(stderr, "read %s, kept %s, repeats %s, blocked %s, no id %s, skipped %s\n",
			n(summary.Read), n(summary.Kept), n(summary.Repeats), n(summary.Blocked), n(summary.NoID), n(summary.Skipped))
	}
	return err
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
