package servecmd

import (
	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/render"
)

func NewTokenCommand() *cobra.Command {
	tokens := call.Kind[api.Token, api.TokenList]{
		Noun: "token", Deletion: "Revoke a token at once", Columns: render.Tokens,
		Get: ops.Operations.ShowToken, List: ops.Operations.Tokens, Remove: ops.Operations.DeleteToken,
		Listing: func(all []api.Token) api.TokenList { return api.TokenList{Tokens: all} },
	}
	var settings api.TokenSettings
	putting := tokens.Putting(call.Spec{
		Long:    "Its secret is shown only this once.",
		Example: "  uniques token create partner --can write --on streams/site\n  uniques token create prometheus --can metrics",
		Flags: func(cmd *cobra.Command) {
			cmd.Flags().StringSliceVar(&settings.Can, "can", nil, "its `rights`: read, write, admin or metrics")
			cmd.Flags().StringSliceVar(&settings.On, "on", nil, "its `resources`, such as streams/site, 'lists/*' or '*'")
		},
	}, "", func(r call.Request, _ api.Token) (api.Token, error) { return r.PutToken(r.Ctx, r.Args[0], settings) })
	return usage.NewGroup("token", "Make and revoke tokens that can do just one job", append(putting, tokens.Commands()...)...)
}
