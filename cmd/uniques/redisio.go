package main

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/redisio"
	"github.com/uniques-dev/uniques/internal/redisurl"
	"github.com/uniques-dev/uniques/internal/report"
	"github.com/uniques-dev/uniques/internal/stream"
)

func newRedisCommand() *cobra.Command {
	return newGroup("redis", "Move HyperLogLogs, bitmaps and Sets between Redis keys and a stream", newRedisImportCommand(), newRedisExportCommand())
}

// keyFlags say which keys of which Redis.
type keyFlags struct {
	urlFlag, url string
	key, id      string
	json         bool
}

func (f *keyFlags) variable() string { return "UNIQUES_REDIS_" + strings.ToUpper(f.urlFlag) }

func (f *keyFlags) register(cmd *cobra.Command, urlFlag string) {
	f.urlFlag = urlFlag
	flags := cmd.Flags()
	flags.StringVar(&f.url, urlFlag, "", "the `URL` of the Redis with the keys (default: "+f.variable()+", the safer place for a password)")
	flags.StringVar(&f.key, "key", "", "the keys' `pattern`, with {date}, {date} and {hour}, or {month}, and any {FIELD} of a dimension")
	flags.StringVar(&f.id, "id", "", "the `name` of one of the stream's ids (default: the first)")
	flags.BoolVar(&f.json, "json", false, "write the summary as JSON")
}

func (f *keyFlags) pattern() (*redisio.Pattern, error) {
	pattern, err := redisio.ParsePattern(f.key)
	return pattern, wrongFlag("key", err)
}

func (f *keyFlags) with(cmd *cobra.Command, use func(redis.UniversalClient) error) error {
	where, err := redisurl.Parse(cmp.Or(f.url, os.Getenv(f.variable())))
	if err != nil {
		return wrongFlag(f.urlFlag, err)
	}
	c, err := where.Connect(cmd.Context())
	if err != nil {
		return err
	}
	defer func() { _ = c.Close() }() // every command has had its answer
	return use(c)
}

// summarize fails if a key was skipped.
func (f *keyFlags) summarize(cmd *cobra.Command, verb string, summary redisio.Summary) (err error) {
	if f.json {
		err = report.WriteJSON(cmd.OutOrStdout(), summary, report.Style{})
	} else {
		var details []string
		for _, kind := range slices.Sorted(maps.Keys(summary.Types)) {
			details = append(details, report.Grouped(summary.Types[kind])+" "+kind)
		}
		line := fmt.Sprintf("%s %s, skipped %s", verb, report.Grouped(summary.Keys), report.Grouped(summary.Skipped))
		if summary.Keys > 0 {
			line += fmt.Sprintf("; %s, from %s to %s", strings.Join(details, ", "), summary.First, summary.Last)
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), line)
	}
	if err == nil && summary.Skipped > 0 {
		return fmt.Errorf("skipped %s of the keys; each is named above", report.Grouped(summary.Skipped))
	}
	return err
}

type importCommand struct {
	keys     keyFlags
	importer redisio.Importer
	tz, mode string
	dryRun   bool
	connect  connectFlags
}

func newRedisImportCommand() *cobra.Command {
	c := &importCommand{}
	cmd := &cobra.Command{
		Use:   "import STREAM",
		Short: "Read HyperLogLogs, bitmaps and Sets from Redis into a stream",
		Long: `Read HyperLogLogs, bitmaps and Sets from Redis into a stream.

Their ids unite with the stream's own, and the events of their periods become unknown.
It never writes to the source, and is safe to repeat. A new stream is made approx for
HyperLogLogs, and exact for the others. If any key is skipped, the exit code is 1.`,
		Example: `  uniques redis import site --from redis://localhost:6379 --key 'uv:{page}:{date}' --id user --dry-run
  uniques redis import app --from redis://localhost:6379 --key 'active:{date}' --offset 1 --tz Asia/Shanghai`,
		Args: cobra.ExactArgs(1),
		RunE: c.run,
	}
	c.keys.register(cmd, "from")
	flags := cmd.Flags()
	flags.StringVar(&c.importer.Type, "type", "auto", "the keys' `type`: auto, hll, bitmap or set")
	flags.Int64Var(&c.importer.Offset, "offset", 0, "the `id` of a bitmap's bit 0")
	flags.BoolVar(&c.dryRun, "dry-run", false, "read and check the keys, and store nothing")
	flags.StringVar(&c.tz, "tz", "", "the `zone` of the keys' dates, which must be the stream's (default for a new one: UTC)")
	flags.StringVar(&c.mode, "mode", "", "a new stream's `mode`: approx or exact")
	completeWith(cmd, "type", "auto", redisio.Sketch, redisio.Bitmap, redisio.Set)
	completeWith(cmd, "mode", client.ModeApprox, client.ModeExact)
	c.connect.register(cmd)
	return cmd
}

func (c *importCommand) run(cmd *cobra.Command, args []string) (err error) {
	im := &c.importer
	if im.Pattern, err = c.keys.pattern(); err != nil {
		return err
	}
	if im.Type == "auto" {
		im.Type = ""
	} else if !slices.Contains([]string{redisio.Sketch, redisio.Bitmap, redisio.Set}, im.Type) {
		return wrongCall("--type: want auto, hll, bitmap or set")
	}
	if im.Offset < 0 || im.Offset > 1<<61 {
		return wrongCall("--offset: want a number from 0 to 2^61")
	}
	if _, err := c.newSettings(true); err != nil {
		return usageError{err}
	}
	im.Stream, im.ID, im.Warn = args[0], c.keys.id, warnOnce(cmd.ErrOrStderr())
	return c.keys.with(cmd, func(source redis.UniversalClient) error {
		im.Redis = source
		hasSketches, err := im.Scan(cmd.Context())
		if err != nil {
			return err
		}
		if c.dryRun {
			return c.rehearse(cmd, hasSketches)
		}
		c.connect.writes = true
		return c.connect.with(cmd, func(server *client.Client) error {
			settings, err := c.existingSettings(cmd, server)
			if client.StatusOf(err) == http.StatusNotFound {
				settings, _ = c.newSettings(hasSketches) // checked above
				if err = im.Check(settings); err == nil {
					settings, err = server.PutStream(cmd.Context(), im.Stream, settings)
				}
			}
			if err != nil {
				return err
			}
			im.Client = server
			return c.finish(cmd, "imported", settings)
		})
	})
}

// rehearse needs no stream, and not even a store.
func (c *importCommand) rehearse(cmd *cobra.Command, hasSketches bool) error {
	settings, _ := c.newSettings(hasSketches) // checked before
	var mismatch error
	err := c.connect.with(cmd, func(server *client.Client) error {
		existing, err := c.existingSettings(cmd, server)
		if existing.Mode == "" {
			return err
		}
		settings, mismatch = existing, err
		return nil
	})
	if err != nil && client.StatusOf(err) != http.StatusNotFound {
		c.importer.Warn("checking as for a new stream: " + err.Error())
	}
	if mismatch != nil {
		return mismatch
	}
	return c.finish(cmd, "would import", settings)
}

func (c *importCommand) finish(cmd *cobra.Command, verb string, settings client.StreamSettings) error {
	summary, err := c.importer.Run(cmd.Context(), settings)
	if err != nil {
		return err
	}
	return c.keys.summarize(cmd, verb, summary)
}

// existingSettings returns the settings too where they are at odds with the flags.
func (c *importCommand) existingSettings(cmd *cobra.Command, server *client.Client) (client.StreamSettings, error) {
	s, err := server.StreamSettings(cmd.Context(), c.importer.Stream)
	if zone, _ := period.LoadZone(cmp.Or(c.tz, s.TZ)); err == nil && (zone.String() != s.TZ || cmp.Or(c.mode, s.Mode) != s.Mode) {
		err = fmt.Errorf("the stream %q is %s and in the zone %s, and neither can change", c.importer.Stream, s.Mode, s.TZ)
	}
	return s, err
}

func (c *importCommand) newSettings(hasSketches bool) (client.StreamSettings, error) {
	s := client.StreamSettings{TZ: c.tz, Mode: c.mode}
	if !hasSketches {
		s.Mode = cmp.Or(s.Mode, client.ModeExact)
	}
	if c.keys.id != "" {
		s.ID = []string{c.keys.id}
	}
	if fields := c.importer.Pattern.Fields; len(fields) > 0 {
		s.By = []string{strings.Join(fields, ",")}
	}
	if c.importer.Pattern.Per == period.Hour {
		s.Keep.Hour = "forever" // or most of them would be dropped at once
	}
	return stream.Complete(s)
}

func newRedisExportCommand() *cobra.Command {
	var keys keyFlags
	var connect connectFlags
	var e redisio.Exporter
	cmd := &cobra.Command{
		Use:   "export STREAM",
		Short: "Write a stream's periods to Redis, as keys that PFCOUNT reads",
		Long: `Write a stream's periods to Redis, as keys that PFCOUNT reads.

A HyperLogLog that is there already is united with the stream's, so it is safe to repeat.
A key that holds anything else is left alone and named, and the exit code is then 1.`,
		Example: `  uniques redis export site --to redis://localhost:6379 --key 'uv:{page}:{date}' --last 30d`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if e.Pattern, err = keys.pattern(); err == nil {
				err = wrongFlag("key", e.Pattern.CheckExport())
			}
			if err != nil {
				return err
			}
			e.Stream, e.Selection.ID, e.Warn = args[0], keys.id, warnOnce(cmd.ErrOrStderr())
			return keys.with(cmd, func(target redis.UniversalClient) error {
				return connect.with(cmd, func(server *client.Client) error {
					e.Redis, e.Client = target, server
					summary, err := e.Run(cmd.Context())
					if err != nil {
						return err
					}
					return keys.summarize(cmd, "exported", summary)
				})
			})
		},
	}
	keys.register(cmd, "to")
	flags := cmd.Flags()
	flags.StringArrayVar(&e.Selection.Where, "where", nil, "a `condition` F=V on a field of the pattern")
	flags.StringVar(&e.Selection.From, "since", "", "the first `period`")
	flags.StringVar(&e.Selection.To, "until", "", "the last `period`, which is included")
	flags.StringVar(&e.Selection.Last, "last", "", "the latest `periods`, such as 30d")
	flags.BoolVar(&e.NoDashes, "no-dashes", false, "write dates as 20260701")
	connect.register(cmd)
	return cmd
}
