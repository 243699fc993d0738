package movecmd

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/cobra"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/connect/redisio"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/render"
)

// scanned is a family of keys, and how to import it.
type scanned struct {
	redisio.Family
	Command string `json:"command,omitempty"`
}

func newRedisScanCommand() *cobra.Command {
	var keys keyFlags
	var glob string
	cmd := &cobra.Command{
		Use:   "scan",
		Short: "List the patterns of a Redis's keys, and the command that imports each",
		Long: `List the patterns of a Redis's keys, and the command that imports each.

It gives each pattern's type, its number of keys and their memory, the largest first. The
patterns are guessed from the keys' names, so rename their fields to those of your events.
It never writes to the source. The names of the keys are held in memory.`,
		Example: `  uniques redis scan --source redis://localhost:6379`,
		Args:    usage.ArgsOfUse,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return keys.with(cmd, func(source redis.UniversalClient) error {
				families, err := redisio.Survey(cmd.Context(), source, glob)
				if err != nil {
					return err
				}
				patterns := withCommands(families, keys.sourceFlag(cmd))
				if keys.json {
					return render.WriteJSON(cmd.OutOrStdout(), map[string][]scanned{"patterns": patterns}, render.Style{})
				}
				return writePatterns(cmd.OutOrStdout(), patterns)
			})
		},
	}
	keys.registerURL(cmd, "source")
	cmd.Flags().StringVar(&glob, "match", "*", "look only at the keys that match this `glob`, as SCAN reads it")
	return cmd
}

// sourceFlag returns the flag that names the same Redis again, unless that would print a password.
func (f *keyFlags) sourceFlag(cmd *cobra.Command) string {
	if strings.Contains(f.url, "@") || strings.Contains(f.url, "password") {
		fmt.Fprintf(cmd.ErrOrStderr(), "the commands leave out the URL, which has a password; put it in %s\n", f.variable())
		return ""
	}
	if f.url == "" {
		return ""
	}
	return " --source " + shellWord(f.url)
}

func shellWord(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789:/.,-+", r) }) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// withCommands gives each family a stream of its own, since only the user knows which of them count the same thing.
func withCommands(families []redisio.Family, sourceFlag string) []scanned {
	now := time.Now().UTC()
	lastMonth := now.AddDate(0, 0, -now.Day()).Format("2006-01")
	patterns, uses := []scanned{}, map[string]int{}
	for _, f := range families {
		if !slices.Contains(redisio.Types(), f.Type) {
			patterns = append(patterns, scanned{Family: f})
			continue
		}
		name := f.Name
		uses[name]++
		if uses[name] > 1 {
			name += "-" + strconv.Itoa(uses[name])
		}
		command := "uniques redis import " + name + sourceFlag + " --key " + shellWord(f.Pattern)
		if f.Type == redisio.Counter || f.IsShared && f.Bit == "" {
			command += " --type " + f.Type
		}
		if f.Bit != "" {
			command += " --bit " + f.Bit
		}
		if f.Bit != "" && strings.Contains(f.Pattern, "{value") {
			command += " --id user"
		}
		if f.Serializer != "" {
			command += " --serializer " + string(f.Serializer)
		}
		if !f.HasPeriod {
			command += " --period " + lastMonth
		}
		if f.Serializer != "" && !slices.Contains(rediskey.SerializerNames(), string(f.Serializer)) {
			command = "" // its ids cannot be read
		}
		patterns = append(patterns, scanned{f, command})
	}
	return patterns
}

func writePatterns(w io.Writer, patterns []scanned) error {
	if len(patterns) == 0 {
		_, err := fmt.Fprintln(w, "no keys; check the database's number in the URL")
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "pattern\ttype\tkeys\tbytes\texample")
	commands := ""
	for _, p := range patterns {
		kind, bytes := p.Type, "?"
		if p.Serializer != "" {
			kind += " (" + string(p.Serializer) + ")"
		}
		if p.Bytes != nil {
			bytes = render.Grouped(*p.Bytes)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%.60s\n", render.Printable(p.Pattern), kind, render.Grouped(p.Keys), bytes, render.Printable(p.Example))
		if p.Command != "" {
			commands += "\n" + render.Printable(p.Command)
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w, cmp.Or(commands, "\nnone of these can be imported"))
	return err
}
