package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// withHint adds what to type to a failure from a package that knows nothing of commands.
func withHint(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*record.UnknownFieldError](err); ok {
		switch name := strings.ToLower(unknown.Name); {
		case strings.ContainsAny(name, "<>"):
			return fmt.Errorf("%w; --where has no < or >, but takes a pattern, as in 'status~^[45]'", err)
		case slices.Contains([]string{"hour", "day", "date", "week", "month"}, name) && cmd.Flags().Lookup("per") != nil:
			return fmt.Errorf("%w; for a row each %s, give --per %[2]s", err, strings.Replace(name, "date", "day", 1))
		}
	}
	setting := api.SettingOf(err)
	switch {
	case setting == "":
		return err
	case errors.Is(err, api.ErrNotFound):
		return withListHint(cmd, err, setting)
	}
	// The text names the setting as JSON does. Where the user gave it as a flag, that is its name.
	flag := strings.ReplaceAll(setting, "_", "-")
	if cmd.Flags().Changed(flag) {
		return errors.New(strings.Replace(err.Error(), setting+": ", "--"+flag+": ", 1))
	}
	return err
}

// withListHint says how to list the resources of the kind that is missing, such as "seen filter".
func withListHint(cmd *cobra.Command, err error, kind string) error {
	command, _, _ := strings.Cut(kind, " ")
	err = fmt.Errorf("%w; 'uniques %s list' shows those there are", err, command)
	if kind == "stream" && cmd.Flags().Lookup("any") != nil {
		return fmt.Errorf("%w, and a list is written list=NAME", err)
	}
	return err
}
