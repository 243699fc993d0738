package streamcmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/cli/queryflags"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/render"
)

func NewMemberCommand() *cobra.Command {
	var selected queryflags.Selection
	var values []string
	return call.Spec{
		Use: "member STREAM [VALUE...]", Short: "Ask whether an exact stream has seen an id",
		Long: "It prints true or false. A composed id takes a value for each of its fields.",
		Example: `  uniques member site u1 --last 1d --where page=/pricing
  uniques member site --id person user:u1`,
		Flags: func(cmd *cobra.Command) {
			cmd.Flags().StringArrayVar(&values, "value", nil, "the `id` to look for, where it starts with a dash")
			selected.Register(cmd)
		},
		Check: func(_ *cobra.Command, args []string) error {
			values = append(values, args[1:]...)
			if len(values) == 0 {
				return usage.WrongCall("give the id to look for after the stream's name")
			}
			return nil
		},
		Run: func(r call.Request) error {
			member, err := r.Member(r.Ctx, r.Args[0], selected.Selection(), values...)
			switch {
			case err != nil:
			case r.Style.Format == render.JSON:
				err = render.WriteJSON(r.Out, api.MemberReply{Member: member}, r.Style)
			case r.Style.Format == render.CSV:
				_, err = fmt.Fprintf(r.Out, "member\n%t\n", member)
			default:
				_, err = fmt.Fprintln(r.Out, member)
			}
			return err
		},
	}.Command()
}
