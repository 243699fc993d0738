package streamcmd

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/cli/queryflags"
	"github.com/uniques-dev/uniques/internal/cli/report"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/render"
)

func NewQueryCommand() *cobra.Command {
	var selected queryflags.Selection
	var rows queryflags.Rows
	var page report.PageFlag
	var by []string
	var per period.Grain
	return call.Spec{
		Use: "query STREAM", Short: "Count a stream's events and uniques", Page: &page,
		Long: `With no range it counts all that is kept. The fields of --where and --by together
must be one of the stream's dimensions. Periods are in the stream's zone. An estimate
is marked with ~ and its margin.`,
		Example: `  uniques query site --last 30d --by page --top 10
  uniques query site --per day --rolling 7 --id device --where page=/pricing
  uniques query site --last 30d --per day --html report.html`,
		Flags: func(cmd *cobra.Command) {
			rows.Register(cmd)
			selected.Register(cmd)
		},
		Check: func(cmd *cobra.Command, _ []string) (err error) {
			by, per, err = rows.Parse(cmd)
			return err
		},
		Run: func(r call.Request) error {
			query := api.CountQuery{Selection: selected.Selection(), By: strings.Join(by, ","), Top: rows.Top, Per: string(per), Rolling: rows.Rolling}
			reply, err := r.Count(r.Ctx, r.Args[0], query)
			if err != nil {
				return err
			}
			r.Warn(reply.Warnings...)
			defer report.NoteNoID(r.Cmd.ErrOrStderr(), reply)
			count := render.CountOf(reply, per != "", by)
			count.Asked = query
			return page.Write(r.Out, r.Style, report.PageTitle(r.Cmd, r.Args[0]), count)
		},
	}.Command()
}
