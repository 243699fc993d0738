// Package filecmd has the commands that work on files and need no store, count and dedup, and
// the flags that say how to read a file, which ingest and the uploads take too.
package filecmd

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/cli/queryflags"
	"github.com/uniques-dev/uniques/internal/cli/report"
	"github.com/uniques-dev/uniques/internal/files/count"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/render"
)

type countCommand struct {
	files  Flags
	rows   queryflags.Rows
	output report.Flags
	page   report.PageFlag
	approx bool
	times  bool
	save   string
}

func NewCountCommand() *cobra.Command {
	var c countCommand
	cmd := &cobra.Command{
		Use:   "count [FILE...]",
		Short: "Count the distinct ids in files, in all and by period or group",
		Long: `Count the distinct ids in files, in all and by period or group.

It reads lists, CSV, TSV, JSON, web logs and workbooks, compressed or not, and
standard input if no file is named. The total is over all rows together, never
their sum.

The count is exact. It takes 11 to 43 bytes of memory for each different number,
UUID or short id, and spills to disk past --memory. With --approx it takes 16 KB
for each row, and 95 in 100 estimates are within 1.6%.`,
		Example: `  uniques count ids.txt
  uniques count --per day --tz Asia/Shanghai access.log*
  uniques count --per day --rolling 7 --where bot=false access.log
  uniques count --per day --html report.html access.log
  uniques count --id user_id --by keyword --top 10 searches.csv
  uniques count --id user_id --times searches.csv
  uniques count --approx --save monday.hll ids.txt.gz
  uniques count monday.hll tuesday.hll`,
		RunE: c.run,
	}
	c.files.ID.Register(cmd, "ip in a web log, else the whole record")
	c.rows.Register(cmd)
	cmd.Flags().BoolVar(&c.times, "times", false, "a row for each number of times that ids occur, with how many do")
	cmd.Flags().BoolVar(&c.approx, "approx", false, "estimate with a HyperLogLog, as Redis's PFCOUNT does")
	cmd.Flags().StringVar(&c.save, "save", "", "write the total's HyperLogLog to this `file`, as Redis stores it")
	c.output.Register(cmd)
	c.page.Register(cmd)
	c.files.Register(cmd)
	return cmd
}

func (c *countCommand) run(cmd *cobra.Command, paths []string) error {
	if c.times {
		return c.runTimes(cmd, paths)
	}
	by, per, err := c.rows.Parse(cmd)
	if err != nil {
		return err
	}
	if err := c.page.Resolve(cmd, &c.output); err != nil {
		return err
	}
	if cmd.Flags().Changed("save") && !isSketchFile(c.save) {
		if err := report.CheckTarget("save", c.save, ".hll"); err != nil {
			return err
		}
	}
	work, err := c.files.Prepare(cmd, paths)
	if err != nil {
		return err
	}
	defer work.Read.Temp.Close()
	defer work.limitHeap()()
	query := count.Query{By: by, Per: per, Rolling: c.rows.Rolling, Top: c.rows.Top, Approx: c.approx, WantSketch: c.save != ""}
	return report.Write(cmd, c.output.Path, func(w io.Writer) error {
		result, err := CountFiles(cmd, work, query)
		if err != nil {
			return err
		}
		defer result.Close()
		if c.save != "" {
			if err := c.saveSketch(cmd, result); err != nil || c.save == "-" {
				return err
			}
		}
		count := c.rendered(cmd, result, query, work)
		if err := c.page.Write(w, c.output.Style(w), report.PageTitle(cmd, report.NameOfFiles(paths)), count); err != nil {
			return err
		}
		report.NoteNoID(cmd.ErrOrStderr(), result.Reply)
		return nil
	})
}

// rendered returns a result's rows, with the periods marked that the range covers only in part.
func (c *countCommand) rendered(cmd *cobra.Command, result *count.Result, query count.Query, work fileWork) *render.Count {
	var cut []string
	if query.Per != "" {
		cut = period.Calendar{Grain: query.Per, Zone: cmp.Or(work.Read.Zone, time.UTC)}.CutBy(work.Span, query.Rolling)
	}
	within := api.Selection{From: c.files.Within.From, To: c.files.Within.To, Last: c.files.Within.Last}
	return &render.Count{
		Reply: result.Reply, HasPeriod: query.Per != "", HasPartial: len(cut) > 0, By: query.By,
		Asked: api.CountQuery{Selection: within, Per: string(query.Per), Rolling: query.Rolling},
		EachRow: func(visit func(api.Row) error) error {
			return result.EachRow(cmd.Context(), func(row api.Row) error {
				row.Partial = slices.Contains(cut, row.Period)
				return visit(row)
			})
		},
	}
}

// CountFiles runs a query on the files, with a progress bar, and prints its warnings.
func CountFiles(cmd *cobra.Command, work fileWork, query count.Query) (*count.Result, error) {
	var stopProgress func()
	work.Read.Progress, stopProgress = report.StartProgress(cmd.ErrOrStderr(), work.InputBytes)
	query.Work = work.Work
	result, err := count.Count(cmd.Context(), query)
	stopProgress()
	if err != nil {
		return nil, err
	}
	reply := &result.Reply
	reply.Warnings = append(reply.Warnings, work.noMatchWarning(reply.Total)...)
	report.PrintWarnings(cmd.ErrOrStderr(), reply.Warnings)
	return result, nil
}

// noMatchWarning returns a warning if a selection has left nothing to count.
func (w *fileWork) noMatchWarning(total api.Count) []string {
	if total.Events == nil || *total.Events > 0 || len(w.Where) == 0 && w.Span == period.Always {
		return nil
	}
	return []string{"no record matches; check --where and the range of time"}
}

func isSketchFile(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > hll.MaxEncodedBytes {
		return false
	}
	data, err := os.ReadFile(path)
	return err == nil && bytes.HasPrefix(data, []byte(hll.Magic))
}

func (c *countCommand) saveSketch(cmd *cobra.Command, result *count.Result) error {
	return report.Write(cmd, c.save, func(w io.Writer) error {
		encoded, err := result.Sketch.MarshalBinary()
		if err == nil {
			_, err = w.Write(encoded)
		}
		return err
	})
}
