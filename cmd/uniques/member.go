package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/report"
)

func newMemberCommand() *cobra.Command {
	var a asking
	var selected selectionFlags
	var values []string
	cmd := &cobra.Command{
		Use:   "member STREAM [VALUE...]",
		Short: "Ask whether an exact stream has seen an id",
		Long:  "Ask whether an exact stream has seen an id. It prints true or false.\n\nA composed id takes a value for each of its fields.",
		Example: `  uniques member site u1 --last 1d --where page=/pricing
  uniques member site --id person user:u1`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if values = append(values, args[1:]...); len(values) == 0 {
				return wrongCall("give the id to look for")
			}
			return a.ask(cmd, func(c *client.Client, w io.Writer, style report.Style) error {
				member, err := c.Member(cmd.Context(), args[0], selected.selection(), values...)
				switch {
				case err != nil:
				case style.Format == report.JSON:
					err = report.WriteJSON(w, client.MemberReply{Member: member}, style)
				case style.Format == report.CSV:
					_, err = fmt.Fprintf(w, "member\n%t\n", member)
				default:
					_, err = fmt.Fprintln(w, member)
				}
				return err
			})
		},
	}
	cmd.Flags().StringArrayVar(&values, "value", nil, "the `id` to look for, where it starts with a dash")
	selected.register(cmd)
	a.register(cmd)
	return cmd
}
