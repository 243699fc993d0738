package movecmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/backend"
	"github.com/uniques-dev/uniques/internal/cli/report"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/connect/redisio"
	"github.com/uniques-dev/uniques/internal/connect/retry"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/period"
)

type importCommand struct {
	keys                 keyFlags
	importer             redisio.Importer
	tz, mode, serializer string
	dryRun, follow       bool
	every                time.Duration
	connect              backend.Flags

	idField string // of a check-in pattern
}

func newRedisImportCommand() *cobra.Command {
	c := &importCommand{}
	cmd := &cobra.Command{
		Use:   "import STREAM",
		Short: "Read HyperLogLogs, bitmaps, Sets and counters from Redis into a stream",
		Long: `Read HyperLogLogs, bitmaps, Sets and counters from Redis into a stream.

Their ids unite with the stream's own. A period that gains ids has unknown events, until
--type counter imports them; one that gains none is left as it is. It never writes to the
source, and is safe to repeat. A new stream is made exact for bitmaps and Sets, and approx
for the others. If any key is skipped, the exit code is 1.
'uniques redis scan' suggests the flags. --from may stand for --source, and --offset for --first-id.`,
		Example: `  uniques redis import site --source redis://localhost:6379 --key 'uv:{page}:{date}' --id user --dry-run
  uniques redis import site --source redis://localhost:6379 --key 'pv:{page}:{date}' --type counter
  uniques redis import app --source redis://localhost:6379 --key 'active:{date}' --first-id 1 --tz Asia/Shanghai`,
		Args: usage.ArgsOfUse,
		RunE: c.run,
	}
	c.keys.register(cmd, "source")
	flags, im := cmd.Flags(), &c.importer
	flags.StringVar(&im.Type, "type", "auto", "the keys' `type`: auto, hll, bitmap, set or counter")
	flags.StringVar(&c.serializer, "serializer", "", "the `kind` of wrapping that the client gave ids: jdk, jdk-long, jdk-int, json, json-php, php, php-int or none")
	flags.StringVar(&im.Bit, "bit", "", "`what` a bit stands for: id, or day for a check-in bitmap such as sign:{user}:{month}")
	flags.Int64Var(&im.Offset, "first-id", 0, "the `id` of a bitmap's bit 0")
	flags.IntVar(&im.FirstDay, "first-day", 1, "the `day` of a check-in bitmap's bit 0: 0 where bit 1 is the first day")
	flags.StringVar(&im.Period, "period", "", "the day or month that keys with no date go to, as a `period` such as 2026-06")
	flags.StringVar(&im.Since, "since", "", "the first `period` to take, such as 2026-07-01 or yesterday")
	flags.StringVar(&im.Until, "until", "", "the last `period` to take")
	flags.BoolVar(&c.follow, "follow", false, "repeat until interrupted")
	flags.DurationVar(&c.every, "every", 10*time.Second, "the `pause` between the rounds of --follow")
	flags.BoolVar(&c.dryRun, "dry-run", false, "read and check the keys, and store nothing")
	flags.StringVar(&c.tz, "tz", "", "the `zone` of the keys' dates, which must be the stream's (default for a new one: UTC)")
	flags.StringVar(&c.mode, "mode", "", "a new stream's `mode`: approx or exact")
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(cmp.Or(map[string]string{"from": "source", "offset": "first-id"}[name], name))
	})
	usage.CompleteWith(cmd, "type", append([]string{"auto"}, redisio.Types()...)...)
	usage.CompleteWith(cmd, "serializer", append(rediskey.SerializerNames(), "none")...)
	usage.CompleteWith(cmd, "bit", redisio.BitID, redisio.BitDay)
	usage.CompleteWith(cmd, "mode", api.ModeApprox, api.ModeExact)
	c.connect.Register(cmd)
	return cmd
}

func (c *importCommand) run(cmd *cobra.Command, args []string) error {
	im := &c.importer
	im.Stream, im.ID, im.Warn = args[0], c.keys.id, report.WarnOnce(cmd.ErrOrStderr())
	if err := c.readFlags(cmd); err != nil {
		return err
	}
	return c.keys.with(cmd, func(source redis.UniversalClient) error {
		im.Redis = source
		if c.dryRun {
			return c.rehearse(cmd)
		}
		c.connect.Writes = true
		return c.connect.With(cmd, func(server ops.Operations) error {
			im.API = server
			summary, err := c.importOnce(cmd, server)
			if c.follow && err == nil {
				return c.repeat(cmd, server, summary)
			}
			if err != nil {
				return err
			}
			return c.keys.summarize(cmd, "imported", summary)
		})
	})
}

// importOnce makes the stream if it is new.
func (c *importCommand) importOnce(cmd *cobra.Command, server ops.Operations) (summary redisio.Summary, err error) {
	im := &c.importer
	settings, err := c.existingSettings(cmd, server)
	isNew := errors.Is(err, api.ErrNotFound)
	if err != nil && !isNew {
		return summary, err
	}
	if settings, err = c.scan(cmd, settings, isNew); err != nil {
		return summary, err
	}
	if isNew {
		if settings, err = server.PutStream(cmd.Context(), im.Stream, settings); err != nil {
			return summary, err
		}
		c.announce(cmd, "made", settings)
	}
	return im.Run(cmd.Context(), settings)
}

// scan finds the keys. It returns the stream's settings, which for a new one depend on them.
func (c *importCommand) scan(cmd *cobra.Command, settings api.StreamSettings, isNew bool) (api.StreamSettings, error) {
	im := &c.importer
	im.Zone, _ = period.LoadZone(cmp.Or(settings.TZ, c.tz)) // both have been checked
	if c.serializer == "" {
		im.Serializer = rediskey.Serializer(settings.Serializer)
	}
	if im.ID == "" && c.idField != "" && (isNew || stream.IndexOf(settings.ID, c.idField) >= 0) {
		im.ID = c.idField
	}
	wantsApprox, err := im.Scan(cmd.Context())
	if err != nil {
		return settings, err
	}
	if isNew {
		settings, _ = c.newSettings(wantsApprox) // checked with the flags
	}
	return settings, im.Check(settings)
}

// announce says what a new stream got that cannot change later.
func (c *importCommand) announce(cmd *cobra.Command, verb string, s api.StreamSettings) {
	line := fmt.Sprintf("%s the %s stream %q in the zone %s", verb, s.Mode, c.importer.Stream, s.TZ)
	if c.tz == "" {
		line += "; if the keys' dates are in another, it needs --tz, since a stream's zone cannot change"
	}
	if s.Mode == api.ModeApprox && c.serializer == "" {
		// No sketch shows whether its ids were wrapped.
		line += "\nit hashes ids as plain text; if Spring or phpredis serialized those given to PFADD, it needs --serializer"
	}
	fmt.Fprintln(cmd.ErrOrStderr(), line)
}

// repeat imports until it is interrupted. It outlasts a Redis or a server that is away, but not a refusal.
func (c *importCommand) repeat(cmd *cobra.Command, server ops.Operations, summary redisio.Summary) error {
	ctx := cmd.Context()
	for printed := ""; ; {
		if fmt.Sprint(summary) != printed {
			printed = fmt.Sprint(summary)
			if err := c.keys.print(cmd, "imported", summary); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(c.every):
		}
		next, err := c.importOnce(cmd, server)
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // an interrupt is how it ends
		case err == nil:
			summary = next
		case retry.IsFinal(err):
			return err
		default:
			report.PrintWarnings(cmd.ErrOrStderr(), []string{"trying again: " + err.Error()})
		}
	}
}

// rehearse needs no stream, and not even a store.
func (c *importCommand) rehearse(cmd *cobra.Command) error {
	var settings api.StreamSettings
	err := c.connect.With(cmd, func(server ops.Operations) (err error) {
		settings, err = c.existingSettings(cmd, server)
		return err
	})
	isNew := settings.Mode == ""
	if err != nil && !isNew {
		return err
	}
	if err != nil && !errors.Is(err, api.ErrNotFound) {
		c.importer.Warn("checking as for a new stream: " + err.Error())
	}
	if settings, err = c.scan(cmd, settings, isNew); err != nil {
		return err
	}
	if isNew {
		c.announce(cmd, "would make", settings)
	}
	summary, err := c.importer.Run(cmd.Context(), settings)
	if err != nil {
		return err
	}
	return c.keys.summarize(cmd, "would import", summary)
}

// existingSettings returns the settings too where they are at odds with the flags.
func (c *importCommand) existingSettings(cmd *cobra.Command, server ops.Operations) (api.StreamSettings, error) {
	s, err := server.StreamSettings(cmd.Context(), c.importer.Stream)
	if err != nil {
		return api.StreamSettings{}, err
	}
	zone, _ := period.LoadZone(cmp.Or(c.tz, s.TZ)) // both have been checked
	if zone.String() != s.TZ || cmp.Or(c.mode, s.Mode) != s.Mode {
		err = fmt.Errorf("the stream %q is %s and in the zone %s, and neither can change", c.importer.Stream, s.Mode, s.TZ)
	}
	return s, err
}

func (c *importCommand) newSettings(wantsApprox bool) (api.StreamSettings, error) {
	im := &c.importer
	s := api.StreamSettings{TZ: c.tz, Mode: c.mode, Serializer: string(im.Serializer)}
	if !wantsApprox {
		s.Mode = cmp.Or(s.Mode, api.ModeExact)
	}
	if im.ID != "" {
		s.ID = []string{im.ID}
	}
	if len(im.Fields()) > 0 {
		s.By = []string{strings.Join(im.Fields(), ",")}
	}
	if im.Pattern.Per == period.Hour {
		s.Keep.Hour = "forever" // or most of them would be dropped at once
	}
	return stream.Complete(s)
}
