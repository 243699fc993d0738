package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/report"
)

func newCohortsCommand() *cobra.Command {
	var a asking
	var selected selectionFlags
	var per string
	cmd := &cobra.Command{
		Use:     "cohorts STREAM",
		Short:   "Show how many of those first seen in each period came back",
		Example: `  uniques cohorts site --per week --last 8w`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.ask(cmd, func(c *client.Client, w io.Writer, style report.Style) error {
				reply, err := c.Cohorts(cmd.Context(), args[0], selected.selection(), per)
				if err != nil {
					return err
				}
				printWarnings(cmd.ErrOrStderr(), reply.Warnings)
				return report.Cohorts(w, reply, style)
			})
		},
	}
	cmd.Flags().StringVar(&per, "per", "day", "the `period`: day, week or month")
	completeWith(cmd, "per", "day", "week", "month")
	selected.register(cmd)
	a.register(cmd)
	return cmd
}
