package main

import (
	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/render"
)

func newCohortsCommand() *cobra.Command {
	var selected selectionFlags
	var per string
	return mirror{
		use: "cohorts STREAM", short: "Show how many of those first seen in each period came back", example: "  uniques cohorts site --per week --last 8w",
		flags: func(cmd *cobra.Command) {
			cmd.Flags().StringVar(&per, "per", "day", "the `period`: day, week or month")
			completeWith(cmd, "per", "day", "week", "month")
			selected.register(cmd)
		},
		run: func(r request) error {
			reply, err := r.Cohorts(r.ctx, r.args[0], selected.selection(), per)
			if err != nil {
				return err
			}
			r.warn(reply.Warnings...)
			return render.Cohorts(r.w, reply, r.style)
		},
	}.command()
}
