// Package cli is the command line: flags in, one call, a report out.
//
// This package puts the commands together and turns their errors into messages and exit codes.
// Each family of commands has a folder whose name ends in cmd. They share usage (wrong calls),
// queryflags (ranges, rows and sets), report (output), call (a command that runs one operation)
// and backend, which is the only one that opens a store.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/cli/filecmd"
	"github.com/uniques-dev/uniques/internal/cli/ingestcmd"
	"github.com/uniques-dev/uniques/internal/cli/movecmd"
	"github.com/uniques-dev/uniques/internal/cli/oncecmd"
	"github.com/uniques-dev/uniques/internal/cli/report"
	"github.com/uniques-dev/uniques/internal/cli/servecmd"
	"github.com/uniques-dev/uniques/internal/cli/streamcmd"
	"github.com/uniques-dev/uniques/internal/cli/trycmd"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/render"
)

// Exit codes.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// Run runs one command line, and returns its exit code.
func Run(ctx context.Context, version string, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := NewRoot(version)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	// Whatever cobra refuses before a command starts is a wrong call.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	_, isUsage := errors.AsType[usage.Error](err)
	switch {
	case err == nil, isClosedOutput(err):
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case !started:
		fmt.Fprintf(stderr, "uniques: %s\nSee '%s --help'.\n", report.PrintableLines(err.Error()), cmd.CommandPath())
		return exitUsage
	}
	fmt.Fprintln(stderr, "uniques:", render.Printable(withHint(cmd, err).Error()))
	if isUsage {
		return exitUsage
	}
	return exitFailure
}

// isClosedOutput tells a reader that has had enough, such as head, from a socket that broke.
func isClosedOutput(err error) bool {
	failed, ok := errors.AsType[*fs.PathError](err)
	return ok && errors.Is(failed, syscall.EPIPE)
}

// NewRoot returns the command that holds all the others.
func NewRoot(version string) *cobra.Command {
	root := &cobra.Command{
		Use:   "uniques",
		Short: "Count distinct ids and remove repeats, exactly and fast",
		Long: `Count distinct ids and remove repeats, exactly and fast.

Results go to standard output; progress, warnings and errors to standard error.
The exit code is 0 for success, 1 for a failure and 2 for a wrong call.`,
		Example: `  uniques count ids.txt
  uniques count --per day access.log*
  uniques dedup --id email --normalize lower contacts.csv -o clean.csv
  uniques serve --demo`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(usage.SuggestFlag)
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Files:", []*cobra.Command{filecmd.NewCountCommand(), filecmd.NewDedupCommand()}},
		{"Live counts:", []*cobra.Command{
			servecmd.NewServeCommand(), servecmd.NewTokenCommand(), streamcmd.NewStreamCommand(), ingestcmd.NewIngestCommand(), ingestcmd.NewConsumeCommand(), streamcmd.NewQueryCommand(), streamcmd.NewMemberCommand(), streamcmd.NewCohortsCommand(),
			streamcmd.NewLifecycleCommand(), streamcmd.NewFrequencyCommand(), streamcmd.NewSetsCommand(), streamcmd.NewHitCommand(), streamcmd.NewCounterCommand(),
		}},
		{"Never twice:", []*cobra.Command{oncecmd.NewSeenCommand(), oncecmd.NewDeckCommand(), oncecmd.NewListCommand(), oncecmd.NewChannelCommand(), oncecmd.NewCampaignCommand(), oncecmd.NewEraseCommand()}},
		{"Moving data:", []*cobra.Command{movecmd.NewBackupCommand(), movecmd.NewRestoreCommand(), movecmd.NewCheckCommand(), movecmd.NewStorageCommand(), movecmd.NewRedisCommand()}},
		{"Trying it out:", []*cobra.Command{trycmd.NewSimulateCommand(), trycmd.NewAccuracyCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	return root
}
