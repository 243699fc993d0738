package cli

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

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
