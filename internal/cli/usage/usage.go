// Package usage tells a wrong call from a failure, and has the checks of arguments that all
// commands share. A wrong call ends with exit code 2.
package usage

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"
)

// Error is a wrong call, as against a failure.
type Error struct{ error }

// Wrong marks an error as a wrong call.
func Wrong(err error) error { return Error{err} }

// WrongFlag blames a flag's value for err, if there is one.
func WrongFlag(name string, err error) error {
	if err == nil {
		return nil
	}
	return Error{fmt.Errorf("--%s: %w", name, err)}
}

func WrongCall(message string) error { return Error{errors.New(message)} }

func usageOf(cmd *cobra.Command) string {
	return cmd.CommandPath() + strings.TrimPrefix(cmd.Use, cmd.Name())
}

// ArgsOfUse takes as many arguments as a usage line such as "mark FILTER SUBJECT [ITEM...]" shows.
func ArgsOfUse(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	switch {
	case len(args) < len(names)-strings.Count(cmd.Use, "["):
		return fmt.Errorf("%s is missing: want '%s'", strings.TrimSuffix(names[len(args)], "..."), usageOf(cmd))
	case len(args) > len(names) && !strings.Contains(cmd.Use, "..."):
		return fmt.Errorf("%.100q is one argument too many: want '%s'", args[len(names)], usageOf(cmd))
	}
	return nil
}

// NewGroup returns a command that only holds others. An unknown one is a wrong call.
func NewGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{Use: name, Short: short, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	group.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		var names []string
		for _, child := range cmd.Commands() {
			names = append(names, child.Name())
		}
		return fmt.Errorf("'%s' has no command %.100q; it has %s", cmd.CommandPath(), args[0], strings.Join(names, ", "))
	}
	// Otherwise a slip in a command's name would be blamed on the first of its flags.
	group.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if cmd != group {
			return SuggestFlag(cmd, err)
		}
		return cmp.Or(cmd.ValidateArgs(cmd.Flags().Args()), err)
	})
	group.AddCommand(commands...)
	return group
}

// SuggestFlag names the flags that an unknown one is the start of, or that it starts with.
func SuggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	var near []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if typed := strings.ReplaceAll(unknown.GetSpecifiedName(), "_", "-"); strings.HasPrefix(f.Name, typed) || len(f.Name) > 2 && strings.HasPrefix(typed, f.Name) {
			near = append(near, "--"+f.Name)
		}
	})
	if len(near) == 0 {
		return err
	}
	return fmt.Errorf("%w; did you mean %s?", err, strings.Join(near, " or "))
}

// CheckNotAFile refuses a name that is one of the files, and so shows that the real name was left out.
func CheckNotAFile(noun, name, otherwise string) error {
	if IsRegular(name) && filepath.Ext(name) != "" {
		return WrongCall(fmt.Sprintf("%s is a file: name the %s before it; for a %[2]s of that name, %s", name, noun, otherwise))
	}
	return nil
}

func IsRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func CompleteWith(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// CheckPiped keeps a command that was given no file from waiting on the keyboard.
func CheckPiped(cmd *cobra.Command) error {
	if file, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return WrongCall("name a file, or pipe one in: want '" + usageOf(cmd) + "'")
	}
	return nil
}
