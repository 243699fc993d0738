package oncecmd

import (
	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/render"
)

func NewEraseCommand() *cobra.Command {
	var dryRun bool
	return call.Spec{
		Use: "erase ID...", Short: "Remove a person's ids from the store, and say what is kept", Writes: true,
		Long:    "With - for the ids, they are the lines of standard input. Blocklists keep them.",
		Example: "  uniques erase ann@example.com '(202) 555-0143' --dry-run",
		Flags: func(cmd *cobra.Command) {
			cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would be erased and kept")
		},
		Run: func(r call.Request) error {
			ids, err := idsOf(r, r.Args)
			if err != nil {
				return err
			}
			reply, err := r.Erase(r.Ctx, api.EraseQuery{IDs: ids, DryRun: dryRun})
			if err != nil {
				return err
			}
			return render.WriteErasure(r.Out, r.Style, reply)
		},
	}.Command()
}
