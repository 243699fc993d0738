package movecmd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/backend"
	"github.com/uniques-dev/uniques/internal/cli/report"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/connect/redisio"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/period"
)

type importCommand struct {
	keys     keyFlags
	importer redisio.Importer
	tz, mode string
	dryRun   bool
	connect  backend.Flags
}

func newRedisImportCommand() *cobra.Command {
	c := &importCommand{}
	cmd := &cobra.Command{
		Use:   "import STREAM",
		Short: "Read HyperLogLogs, bitmaps and Sets from Redis into a stream",
		Long: `Read HyperLogLogs, bitmaps and Sets from Redis into a stream.

Their ids unite with the stream's own, and the events of their periods become unknown.
It never writes to the source, and is safe to repeat. A new stream is made approx for
HyperLogLogs, and exact for the others. If any key is skipped, the exit code is 1.
--from may stand for --source, and --offset for --first-id.`,
		Example: `  uniques redis import site --source redis://localhost:6379 --key 'uv:{page}:{date}' --id user --dry-run
  uniques redis import app --source redis://localhost:6379 --key 'active:{date}' --first-id 1 --tz Asia/Shanghai`,
		Args: usage.ArgsOfUse,
		RunE: c.run,
	}
	c.keys.register(cmd, "source")
	flags := cmd.Flags()
	flags.StringVar(&c.importer.Type, "type", "auto", "the keys' `type`: auto, hll, bitmap or set")
	flags.Int64Var(&c.importer.Offset, "first-id", 0, "the `id` of a bitmap's bit 0")
	flags.BoolVar(&c.dryRun, "dry-run", false, "read and check the keys, and store nothing")
	flags.StringVar(&c.tz, "tz", "", "the `zone` of the keys' dates, which must be the stream's (default for a new one: UTC)")
	flags.StringVar(&c.mode, "mode", "", "a new stream's `mode`: approx or exact")
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(cmp.Or(map[string]string{"from": "source", "offset": "first-id"}[name], name))
	})
	usage.CompleteWith(cmd, "type", "auto", redisio.Sketch, redisio.Bitmap, redisio.Set)
	usage.CompleteWith(cmd, "mode", api.ModeApprox, api.ModeExact)
	c.connect.Register(cmd)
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
		return usage.WrongCall("--type: want auto, hll, bitmap or set")
	}
	if im.Offset < 0 || im.Offset > 1<<61 {
		return usage.WrongCall("--first-id: want a number from 0 to 2^61")
	}
	if _, err := c.newSettings(true); err != nil {
		return usage.Wrong(err)
	}
	im.Stream, im.ID, im.Warn = args[0], c.keys.id, report.WarnOnce(cmd.ErrOrStderr())
	return c.keys.with(cmd, func(source redis.UniversalClient) error {
		im.Redis = source
		hasSketches, err := im.Scan(cmd.Context())
		if err != nil {
			return err
		}
		if c.dryRun {
			return c.rehearse(cmd, hasSketches)
		}
		c.connect.Writes = true
		return c.connect.With(cmd, func(server ops.Operations) error {
			settings, err := c.existingSettings(cmd, server)
			if errors.Is(err, api.ErrNotFound) {
				settings, _ = c.newSettings(hasSketches) // checked above
				if err = im.Check(settings); err == nil {
					settings, err = server.PutStream(cmd.Context(), im.Stream, settings)
				}
			}
			if err != nil {
				return err
			}
			im.API = server
			return c.finish(cmd, "imported", settings)
		})
	})
}

// rehearse needs no stream, and not even a store.
func (c *importCommand) rehearse(cmd *cobra.Command, hasSketches bool) error {
	settings, _ := c.newSettings(hasSketches) // checked before
	var mismatch error
	err := c.connect.With(cmd, func(server ops.Operations) error {
		existing, err := c.existingSettings(cmd, server)
		if existing.Mode == "" {
			return err
		}
		settings, mismatch = existing, err
		return nil
	})
	if err != nil && !errors.Is(err, api.ErrNotFound) {
		c.importer.Warn("checking as for a new stream: " + err.Error())
	}
	if mismatch != nil {
		return mismatch
	}
	return c.finish(cmd, "would import", settings)
}

func (c *importCommand) finish(cmd *cobra.Command, verb string, settings api.StreamSettings) error {
	summary, err := c.importer.Run(cmd.Context(), settings)
	if err != nil {
		return err
	}
	return c.keys.summarize(cmd, verb, summary)
}

// existingSettings returns the settings too where they are at odds with the flags.
func (c *importCommand) existingSettings(cmd *cobra.Command, server ops.Operations) (api.StreamSettings, error) {
	s, err := server.StreamSettings(cmd.Context(), c.importer.Stream)
	if zone, _ := period.LoadZone(cmp.Or(c.tz, s.TZ)); err == nil && (zone.String() != s.TZ || cmp.Or(c.mode, s.Mode) != s.Mode) {
		err = fmt.Errorf("the stream %q is %s and in the zone %s, and neither can change", c.importer.Stream, s.Mode, s.TZ)
	}
	return s, err
}

func (c *importCommand) newSettings(hasSketches bool) (api.StreamSettings, error) {
	s := api.StreamSettings{TZ: c.tz, Mode: c.mode}
	if !hasSketches {
		s.Mode = cmp.Or(s.Mode, api.ModeExact)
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
