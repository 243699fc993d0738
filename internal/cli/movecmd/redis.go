package movecmd

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/connect/redisio"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/render"
	"github.com/uniques-dev/uniques/internal/store/redisurl"
)

func NewRedisCommand() *cobra.Command {
	return usage.NewGroup("redis", "Move HyperLogLogs, bitmaps, Sets and counters between Redis keys and a stream",
		newRedisScanCommand(), newRedisImportCommand(), newRedisExportCommand())
}

// keyFlags say which keys of which Redis.
type keyFlags struct {
	urlFlag, url string
	key, id      string
	json         bool
}

func (f *keyFlags) variable() string { return "UNIQUES_REDIS_" + strings.ToUpper(f.urlFlag) }

func (f *keyFlags) registerURL(cmd *cobra.Command, urlFlag string) {
	f.urlFlag = urlFlag
	flags := cmd.Flags()
	flags.StringVar(&f.url, urlFlag, "", "the `URL` of the Redis with the keys (default: "+f.variable()+", the safer place for a password)")
	flags.BoolVar(&f.json, "json", false, "write JSON")
}

func (f *keyFlags) register(cmd *cobra.Command, urlFlag string) {
	f.registerURL(cmd, urlFlag)
	flags := cmd.Flags()
	flags.StringVar(&f.key, "key", "", "the keys' `pattern`, with {date}, {date} and {hour}, or {month}, and any {FIELD} of a dimension")
	flags.StringVar(&f.id, "id", "", "the `name` of one of the stream's ids (default: the first)")
}

func (f *keyFlags) pattern() (*rediskey.Pattern, error) {
	pattern, err := rediskey.ParsePattern(f.key)
	if f.key == "" {
		err = rediskey.ErrNoPeriod
	}
	return pattern, usage.WrongFlag("key", err)
}

func (f *keyFlags) with(cmd *cobra.Command, use func(redis.UniversalClient) error) error {
	address := cmp.Or(f.url, os.Getenv(f.variable()))
	if address == "" {
		return usage.WrongCall("name the Redis with the keys: --" + f.urlFlag + " redis://HOST:PORT; --redis is only for the store that has the stream")
	}
	where, err := redisurl.Parse(address)
	if err != nil {
		return usage.WrongFlag(f.urlFlag, err)
	}
	c, err := where.Connect(cmd.Context())
	if err != nil {
		return err
	}
	defer func() { _ = c.Close() }() // every command has had its answer
	return use(c)
}

// summarize fails if a key was skipped.
func (f *keyFlags) summarize(cmd *cobra.Command, verb string, summary redisio.Summary) error {
	err := f.print(cmd, verb, summary)
	if err == nil && summary.Skipped > 0 {
		return fmt.Errorf("skipped %s of the keys, for the reasons above", render.Grouped(summary.Skipped))
	}
	return err
}

func (f *keyFlags) print(cmd *cobra.Command, verb string, summary redisio.Summary) (err error) {
	if f.json {
		err = render.WriteJSON(cmd.OutOrStdout(), summary, render.Style{})
	} else {
		var details []string
		for _, kind := range slices.Sorted(maps.Keys(summary.Types)) {
			details = append(details, render.Grouped(summary.Types[kind])+" "+kind)
		}
		line := fmt.Sprintf("%s %s, skipped %s", verb, render.Grouped(summary.Keys), render.Grouped(summary.Skipped))
		if summary.Keys > 0 {
			line += fmt.Sprintf("; %s, from %s to %s", strings.Join(details, ", "), summary.First, summary.Last)
		}
		if summary.Outside > 0 {
			line += "; " + render.Grouped(summary.Outside) + " outside the range"
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), line)
	}
	return err
}
