// Command uniques counts and deduplicates ids.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/render"
)

// version is set by a release build. Otherwise it comes from the module.
var version string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// Exit codes.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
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
	_, isUsage := errors.AsType[usageError](err)
	switch {
	case err == nil, isClosedOutput(err):
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case !started:
		fmt.Fprintf(stderr, "uniques: %s\nSee '%s --help'.\n", printableLines(err.Error()), cmd.CommandPath())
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

func newRootCommand() *cobra.Command {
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
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(suggestFlag)
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Files:", []*cobra.Command{newCountCommand(), newDedupCommand()}},
		{"Live counts:", []*cobra.Command{
			newServeCommand(), newStreamCommand(), newIngestCommand(), newConsumeCommand(), newQueryCommand(), newMemberCommand(), newCohortsCommand(), newSetsCommand(),
		}},
		{"Never twice:", []*cobra.Command{newSeenCommand(), newDeckCommand(), newListCommand(), newChannelCommand(), newCampaignCommand()}},
		{"Moving data:", []*cobra.Command{newBackupCommand(), newRestoreCommand(), newRedisCommand()}},
		{"Trying it out:", []*cobra.Command{newSimulateCommand(), newAccuracyCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
