package streamcmd

import (
	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/cli/queryflags"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/render"
)

func NewSetsCommand() *cobra.Command {
	var estimate bool
	count := newSetCommand("count", "Count a set", "--all site,page=/pricing --none shop --last 30d", func(r call.Request, set api.Set) error {
		set.Estimate = set.Estimate || estimate
		return countSet(r, set)
	})
	count.Flags().BoolVar(&estimate, "estimate", false, "also answer the overlap or the difference of two approx sets")
	return usage.NewGroup("sets", "Count and list overlaps, unions and differences", count,
		newSetCommand("members", "List a set's ids", "--all site,from=yesterday,to=yesterday --none site,last=1d -o gone.txt", listMembers))
}

func newSetCommand(name, short, example string, answer func(r call.Request, set api.Set) error) *cobra.Command {
	var flags queryflags.Set
	var set api.Set
	return call.Spec{
		Use: name + " [EXPRESSION]", Short: short, Long: queryflags.SetHelp, Example: "  uniques sets " + name + " " + example, Flags: flags.Register,
		Check: func(cmd *cobra.Command, args []string) (err error) {
			set, err = flags.Expression(cmd, args)
			return err
		},
		Run: func(r call.Request) error { return answer(r, set) },
	}.Command()
}

func countSet(r call.Request, set api.Set) error {
	size, err := r.CountSet(r.Ctx, set)
	if err != nil {
		return err
	}
	r.Warn(size.Warnings...)
	if r.Style.Format == render.JSON {
		return render.WriteJSON(r.Out, size, r.Style)
	}
	total := api.Count{Uniques: size.Uniques, Exact: size.Exact, Low: size.Low, High: &size.High}
	return render.CountOf(api.CountReply{Total: total}, false, nil).Write(r.Out, r.Style)
}

func listMembers(r call.Request, set api.Set) error {
	return call.WritePages(r, func(page api.Page) (api.MembersPage, error) { return r.Members(r.Ctx, set, page) })
}
