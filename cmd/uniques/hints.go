package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/input/record"
)

var missingResource = regexp.MustCompile(`there is no (stream|seen|deck|list|channel|campaign)( filter)? ".*"$`)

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
	if missing := missingResource.FindStringSubmatch(err.Error()); missing != nil && client.StatusOf(err) != 0 {
		err = fmt.Errorf("%w; 'uniques %s list' shows those there are", err, missing[1])
		if missing[1] == "stream" && cmd.Flags().Lookup("any") != nil {
			return fmt.Errorf("%w, and a list is written list=NAME", err)
		}
	}
	return err
}

// suggestFlag names the flags that an unknown one is the start of, or that it starts with.
func suggestFlag(cmd *cobra.Command, err error) error {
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

// checkNotAFile refuses a name that is one of the files, and so shows that the real name was left out.
func checkNotAFile(noun, name, otherwise string) error {
	if isRegular(name) && filepath.Ext(name) != "" {
		return wrongCall(fmt.Sprintf("%s is a file: name the %s before it; for a %[2]s of that name, %s", name, noun, otherwise))
	}
	return nil
}
