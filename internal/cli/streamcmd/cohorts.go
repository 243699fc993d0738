package streamcmd

import (
	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/cli/queryflags"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/render"
)

func NewCohortsCommand() *cobra.Command {
	var selected queryflags.Selection
	var per string
	return call.Spec{
		Use: "cohorts STREAM", Short: "Show how many of those first seen in each period came back", Example: "  uniques cohorts site --per week --last 8w",
		Flags: func(cmd *cobra.Command) {
			cmd.Flags().StringVar(&per, "per", "day", "the `period`: day, week or month")
			usage.CompleteWith(cmd, "per", "day", "week", "month")
			selected.Register(cmd)
		},
		Run: func(r call.Request) error {
			reply, err := r.Cohorts(r.Ctx, r.Args[0], selected.Selection(), per)
			if err != nil {
				return err
			}
			r.Warn(reply.Warnings...)
			return render.Cohorts(r.Out, reply, r.Style)
		},
	}.Command()
}
