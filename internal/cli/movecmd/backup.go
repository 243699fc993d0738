// Package movecmd has the commands that move data in and out as a whole: backup, restore, check, and
// redis import and export.
package movecmd

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/cli/backend"
	"github.com/uniques-dev/uniques/internal/cli/report"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/backup"
	"github.com/uniques-dev/uniques/internal/engine/ops"
)

func NewBackupCommand() *cobra.Command {
	var connect backend.Flags
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy a whole store to one file",
		Long: `Copy a whole store to one compressed, checksummed file, or with - to standard output.

The file appears whole or not at all. A server needs the admin token, and goes on
serving. A store of either kind is copied as it was at one moment.`,
		Example: `  uniques backup monday.backup
  uniques backup --data uniques-data monday.backup`,
		Args: usage.ArgsOfUse,
		RunE: func(cmd *cobra.Command, args []string) error {
			path := args[0]
			if ending := strings.ToLower(filepath.Ext(path)); ending == ".gz" || ending == ".zst" {
				return usage.WrongCall("a backup is compressed already; leave " + ending + " out of its name")
			}
			if (path == "-" || path == "") && report.TerminalColumns(cmd.OutOrStdout()) > 0 {
				return usage.WrongCall("a backup is not text; name a file, or send it to a pipe")
			}
			_, missing := os.Stat(path)
			err := report.Write(cmd, path, func(w io.Writer) error { return writeBackup(cmd, &connect, w) })
			if err == nil && errors.Is(missing, fs.ErrNotExist) {
				_ = os.Chmod(path, 0o600) // it has every id; not all file systems have modes
			}
			return err
		},
	}
	connect.Register(cmd)
	return cmd
}

// writeBackup checks the backup as it passes, since a connection may cut it short.
func writeBackup(cmd *cobra.Command, connect *backend.Flags, w io.Writer) error {
	return connect.With(cmd, func(source ops.Operations) error {
		checker := backup.NewChecker()
		if err := source.Backup(cmd.Context(), io.MultiWriter(w, checker)); err != nil {
			return err
		}
		return checker.Check()
	})
}
