package streamcmd

import (
	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/cli/queryflags"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/render"
)

func NewLifecycleCommand() *cobra.Command {
	var selected queryflags.Selection
	var per string
	return call.Spec{
		Use: "lifecycle STREAM", Short: "Show how many were new, retained, returned and lapsed in each period",
		Long: `The new were never seen before, the retained were also active in the period before,
and the returned are the rest. The lapsed were active in the period before, and not
in this one. It needs an exact stream.`,
		Example: "  uniques lifecycle site --per week --last 8w",
		Flags: func(cmd *cobra.Command) {
			cmd.Flags().StringVar(&per, "per", "day", "the `period`: day, week or month")
			usage.CompleteWith(cmd, "per", "day", "week", "month")
			selected.Register(cmd)
		},
		Run: func(r call.Request) error {
			reply, err := r.Lifecycle(r.Ctx, r.Args[0], selected.Selection(), per)
			if err != nil {
				return err
			}
			r.Warn(reply.Warnings...)
			return render.Lifecycle(r.Out, reply, r.Style)
		},
	}.Command()
}

func NewFrequencyCommand() *cobra.Command {
	var selected queryflags.Selection
	return call.Spec{
		Use: "frequency STREAM", Short: "Show how many were active on one day, on two, and so on",
		Long: "It needs an exact stream.", Example: "  uniques frequency site --last 7d", Flags: selected.Register,
		Run: func(r call.Request) error {
			reply, err := r.Frequency(r.Ctx, r.Args[0], selected.Selection())
			if err != nil {
				return err
			}
			r.Warn(reply.Warnings...)
			return render.Frequency(r.Out, reply, r.Style)
		},
	}.Command()
}
