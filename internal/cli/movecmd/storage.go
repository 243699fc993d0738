package movecmd

import (
	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/render"
)

func NewStorageCommand() *cobra.Command {
	return call.Spec{
		Use: "storage", Short: "Show what takes the store's space, largest first", Example: "  uniques storage --data ./uniques-data",
		Long: `It reads the whole store. Sizes are before compression. The dictionary holds the text
of ids, once for all exact streams, lists and seen filters.`,
		Run: func(r call.Request) error {
			report, err := r.Storage(r.Ctx)
			if err != nil {
				return err
			}
			return render.Storage(r.Out, report, r.Style)
		},
	}.Command()
}
