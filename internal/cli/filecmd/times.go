package filecmd

import (
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/report"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/files/count"
	"github.com/uniques-dev/uniques/internal/render"
)

// runTimes is count --times.
func (c *countCommand) runTimes(cmd *cobra.Command, paths []string) error {
	for _, other := range []string{"by", "top", "per", "rolling", "approx", "save", "html"} {
		if cmd.Flags().Changed(other) {
			return usage.WrongCall("--times has rows of its own, so it takes no --" + other + "; narrow the records with --where, --from and --to")
		}
	}
	if c.output.InferFormat() == ".html" {
		return usage.WrongCall("--times writes a table, CSV or JSON, and no page")
	}
	work, err := c.files.Prepare(cmd, paths)
	if err != nil {
		return err
	}
	defer work.Read.Temp.Close()
	defer work.limitHeap()()
	stderr := cmd.ErrOrStderr()
	return report.Write(cmd, c.output.Path, func(w io.Writer) error {
		var stopProgress func()
		work.Read.Progress, stopProgress = report.StartProgress(stderr, work.InputBytes)
		reply, err := count.Times(cmd.Context(), work.Work)
		stopProgress()
		if err != nil {
			return err
		}
		reply.Warnings = append(reply.Warnings, work.noMatchWarning(reply.Total)...)
		report.PrintWarnings(stderr, reply.Warnings)
		if err := writeTimes(w, c.output.Style(w), reply); err != nil {
			return err
		}
		report.NoteNoID(stderr, api.CountReply{Total: reply.Total, NoID: reply.NoID})
		return nil
	})
}

func writeTimes(w io.Writer, style render.Style, reply count.TimesReply) error {
	if style.Format == render.JSON {
		return render.WriteJSON(w, reply, style)
	}
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	if style.Format == render.Table && style.Columns > 0 {
		number = render.Grouped
	}
	rows := [][]string{{"times", "uniques", "at_least"}}
	for _, row := range reply.Rows {
		rows = append(rows, []string{number(row.Times), number(row.Uniques), number(row.AtLeast)})
	}
	return render.Numbers(w, style, rows)
}
