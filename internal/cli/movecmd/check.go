package movecmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/cli/backend"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/backup"
	"github.com/uniques-dev/uniques/internal/render"
)

type checkCommand struct {
	store backend.StoreFlags
	tmp   string
}

func NewCheckCommand() *cobra.Command {
	var c checkCommand
	cmd := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Read a whole store or backup, and name what is damaged",
		Long: `Read a whole store, or the backup FILE, test every checksum, and name what is damaged.

The exit code is 1 if anything is. An embedded store must not be open in a server.
To check one that is, pipe its backup in.`,
		Example: `  uniques check --data uniques-data
  uniques check monday.backup
  uniques backup - | uniques check -`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	cmd.Flags().SortFlags = false
	c.store.Register(cmd, "the store's `folder` (default: UNIQUES_DATA, or ./uniques-data)")
	cmd.Flags().StringVar(&c.tmp, "tmp", "", "the `folder` that holds a piped backup (default: the system's temporary folder)")
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		c.store.ReadEnvironment()
		report, err := c.store.Check(cmd.Context(), backend.TextLog(cmd))
		if err != nil {
			return err
		}
		return writeReport(cmd.OutOrStdout(), "store", report)
	}
	if c.store.Given() {
		return usage.WrongCall("give a backup or a store, not both")
	}
	if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
		return usage.WrongCall("that is a folder; name a store with --data")
	}
	return withBackup(cmd, args[0], c.tmp, func(content io.ReaderAt, size int64, name string) error {
		report, err := backup.CheckFile(cmd.Context(), content, size)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return writeReport(cmd.OutOrStdout(), "backup", report)
	})
}

// writeReport fails if anything is damaged.
func writeReport(out io.Writer, noun string, report backup.Report) error {
	if len(report.Damage) == 0 {
		summary := render.Grouped(report.Keys) + " keys"
		if !report.Taken.IsZero() {
			summary += " from " + report.Taken.Format(time.RFC3339)
		}
		_, err := fmt.Fprintf(out, "the %s is whole: %s\n", noun, summary)
		return err
	}
	var text strings.Builder
	for _, d := range report.Damage {
		line := fmt.Sprintf("damaged: %s: %.300s", d.What, d.Why)
		if d.Parts > 1 {
			line += fmt.Sprintf(" (and %d more)", d.Parts-1)
		}
		text.WriteString(render.Printable(line) + "\n")
	}
	fmt.Fprint(out, text.String()) // a closed pipe must not hide the exit code
	return errors.New("the " + noun + " is damaged")
}
