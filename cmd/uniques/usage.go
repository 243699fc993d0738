package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// usageError is a wrong call, as against a failure.
type usageError struct{ error }

// wrongFlag blames a flag's value for err, if there is one.
func wrongFlag(name string, err error) error {
	if err == nil {
		return nil
	}
	return usageError{fmt.Errorf("--%s: %w", name, err)}
}

func wrongCall(message string) error { return usageError{errors.New(message)} }

func usageOf(cmd *cobra.Command) string {
	return cmd.CommandPath() + strings.TrimPrefix(cmd.Use, cmd.Name())
}

// argsOfUse takes as many arguments as a usage line such as "mark FILTER SUBJECT [ITEM...]" shows.
func argsOfUse(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	switch {
	case len(args) < len(names)-strings.Count(cmd.Use, "["):
		return fmt.Errorf("%s is missing: want '%s'", strings.TrimSuffix(names[len(args)], "..."), usageOf(cmd))
	case len(args) > len(names) && !strings.Contains(cmd.Use, "..."):
		return fmt.Errorf("%.100q is one argument too many: want '%s'", args[len(names)], usageOf(cmd))
	}
	return nil
}

// newGroup returns a command that only holds others. An unknown one is a wrong call.
func newGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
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
			return suggestFlag(cmd, err)
		}
		return cmp.Or(cmd.ValidateArgs(cmd.Flags().Args()), err)
	})
	group.AddCommand(commands...)
	return group
}
