package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/render"
)

func newQueryCommand() *cobra.Command {
	var selected selectionFlags
	var rows rowFlags
	var page pageFlag
	var by []string
	var per period.Grain
	return mirror{
		use: "query STREAM", short: "Count a stream's events and uniques", page: &page,
		long: `With no range it counts all that is kept. The fields of --where and --by together
must be one of the stream's dimensions. Periods are in the stream's zone. An estimate
is marked with ~ and its margin.`,
		example: `  uniques query site --last 30d --by page --top 10
  uniques query site --per day --rolling 7 --id device --where page=/pricing
  uniques query site --last 30d --per day --html report.html`,
		flags: func(cmd *cobra.Command) {
			rows.register(cmd)
			selected.register(cmd)
		},
		check: func(cmd *cobra.Command, _ []string) (err error) {
			by, per, err = rows.parse(cmd)
			return err
		},
		run: func(r request) error {
			query := api.CountQuery{Selection: selected.selection(), By: strings.Join(by, ","), Top: rows.top, Per: string(per), Rolling: rows.rolling}
			reply, err := r.Count(r.ctx, r.args[0], query)
			if err != nil {
				return err
			}
			r.warn(reply.Warnings...)
			defer noteNoID(r.cmd.ErrOrStderr(), reply)
			return page.write(r.w, r.style, pageTitle(r.cmd, r.args[0]), render.CountOf(reply, per != "", by))
		},
	}.command()
}
