package main

import (
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/backup"
	"github.com/uniques-dev/uniques/internal/engine"
)

func newBackupCommand() *cobra.Command {
	var connect connectFlags
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy a whole store to one file",
		Long: `Copy a whole store to one compressed, checksummed file, or with - to standard output.

The file appears whole or not at all. A server needs the admin token, and goes on
serving. An embedded store is copied as it was at one moment. A Redis store is
copied over a span of time, so stop its writers first for an exact copy.`,
		Example: `  uniques backup monday.backup
  uniques backup --data uniques-data monday.backup`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := args[0]
			if ending := strings.ToLower(filepath.Ext(path)); ending == ".gz" || ending == ".zst" {
				return wrongCall("a backup is compressed already; leave " + ending + " out of its name")
			}
			if (path == "-" || path == "") && terminalColumns(cmd.OutOrStdout()) > 0 {
				return wrongCall("a backup is not text; name a file, or send it to a pipe")
			}
			_, missing := os.Stat(path)
			err := writeOutput(cmd, path, func(w io.Writer) error { return writeBackup(cmd, &connect, w) })
			if err == nil && errors.Is(missing, fs.ErrNotExist) {
				_ = os.Chmod(path, 0o600) // it has every id; not all file systems have modes
			}
			return err
		},
	}
	connect.register(cmd)
	return cmd
}

func writeBackup(cmd *cobra.Command, connect *connectFlags, w io.Writer) error {
	ctx := cmd.Context()
	if connect.server == "" && os.Getenv("UNIQUES_SERVER") == "" {
		connect.store.readEnvironment()
	}
	// Unlike other commands, this goes around the server's routes, which with no network hold a reply in memory.
	if connect.server == "" && connect.store.given() {
		connect.store.readEnvironment()
		log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
		return withEngine(ctx, &connect.store, log, false, func(e *engine.Engine) error { return backup.Write(ctx, e.Store, w, e.Now()) })
	}
	return connect.with(cmd, func(c *client.Client) error {
		checker := backup.NewChecker()
		if err := c.Backup(ctx, io.MultiWriter(w, checker)); err != nil {
			return err
		}
		return checker.Check()
	})
}
