package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/render"
)

func newMemberCommand() *cobra.Command {
	var selected selectionFlags
	var values []string
	return mirror{
		use: "member STREAM [VALUE...]", short: "Ask whether an exact stream has seen an id",
		long: "It prints true or false. A composed id takes a value for each of its fields.",
		example: `  uniques member site u1 --last 1d --where page=/pricing
  uniques member site --id person user:u1`,
		flags: func(cmd *cobra.Command) {
			cmd.Flags().StringArrayVar(&values, "value", nil, "the `id` to look for, where it starts with a dash")
			selected.register(cmd)
		},
		check: func(_ *cobra.Command, args []string) error {
			if values = append(values, args[1:]...); len(values) == 0 {
				return wrongCall("give the id to look for after the stream's name")
			}
			return nil
		},
		run: func(r request) error {
			member, err := r.Member(r.ctx, r.args[0], selected.selection(), values...)
			switch {
			case err != nil:
			case r.style.Format == render.JSON:
				err = render.WriteJSON(r.w, api.MemberReply{Member: member}, r.style)
			case r.style.Format == render.CSV:
				_, err = fmt.Fprintf(r.w, "member\n%t\n", member)
			default:
				_, err = fmt.Fprintln(r.w, member)
			}
			return err
		},
	}.command()
}
