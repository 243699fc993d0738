package movecmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/cli/backend"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/backup"
	"github.com/uniques-dev/uniques/internal/memory/spill"
	"github.com/uniques-dev/uniques/internal/render"
)

type restoreCommand struct {
	store  backend.StoreFlags
	tmp    string
	dryRun bool
}

func NewRestoreCommand() *cobra.Command {
	var c restoreCommand
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Fill an empty store from a backup",
		Long: `Fill an empty store of either kind from a backup, or with - from standard input.

All of the backup is checked before the store is opened. A store that has data is
never overwritten. Start its servers afterwards. If a restore is stopped, run it again.`,
		Example: `  uniques restore monday.backup --data uniques-data
  uniques restore monday.backup --dry-run`,
		Args: usage.ArgsOfUse,
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	c.store.Register(cmd, "the new store's `folder` (default: UNIQUES_DATA, or ./uniques-data)")
	flags.BoolVar(&c.dryRun, "dry-run", false, "check the backup, and open no store")
	flags.StringVar(&c.tmp, "tmp", "", "the `folder` that holds a piped backup (default: the system's temporary folder)")
	return cmd
}

func (c *restoreCommand) run(cmd *cobra.Command, args []string) error {
	return withBackup(cmd, args[0], c.tmp, func(content io.ReaderAt, size int64, name string) error { return c.restore(cmd, content, size, name) })
}

func (c *restoreCommand) restore(cmd *cobra.Command, content io.ReaderAt, size int64, name string) error {
	ctx := cmd.Context()
	file, err := backup.Open(ctx, content, size)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	summary := fmt.Sprintf("%s keys from %s", render.Grouped(file.Keys), file.Taken.Format(time.RFC3339))
	if c.dryRun {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), "the backup is whole:", summary)
		return err
	}
	c.store.ReadEnvironment()
	s, err := c.store.Open(ctx, backend.TextLog(cmd), true)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Restore(ctx, s), s.Close()); err != nil {
		return fmt.Errorf("restore into %s: %w", &c.store, err)
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "restored %s into %s\n", summary, render.Printable(c.store.String()))
	return err
}

// withBackup opens a backup for the length of use. A path of - is standard input.
func withBackup(cmd *cobra.Command, path, tmp string, use func(content io.ReaderAt, size int64, name string) error) error {
	in, name := cmd.InOrStdin(), "standard input"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }() // it is only read
		in, name = file, path
	}
	disk := spill.New(tmp)
	defer disk.Close()
	content, size, err := rereadable(in, disk)
	if err != nil {
		return err
	}
	return use(content, size, name)
}

// rereadable returns a file as it is, and copies a pipe to disk.
func rereadable(in io.Reader, disk *spill.File) (io.ReaderAt, int64, error) {
	if file, ok := in.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file, info.Size(), nil
		}
	}
	copied := disk.NewBuffer()
	size, err := io.Copy(copied, in)
	return copied, size, err
}
