// Package trycmd has the commands for trying the product out: simulate and accuracy.
package trycmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/backend"
	"github.com/uniques-dev/uniques/internal/cli/ingestcmd"
	"github.com/uniques-dev/uniques/internal/cli/queryflags"
	"github.com/uniques-dev/uniques/internal/cli/report"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/demo/simulate"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/render"
)

const (
	maxEventsPerDay = 1_000_000_000
	maxRate         = 10_000_000
)

type simulateCommand struct {
	within       queryflags.Range
	tz           string
	seed         uint64
	eventsPerDay int
	rate         float64
	duration     time.Duration

	id       string
	rows     queryflags.Rows // only by and per
	audience audienceFlags

	output  report.Flags // its path is for the events, and its format for the counts
	connect backend.Flags
	kafka   ingestcmd.KafkaFlags
}

func NewSimulateCommand() *cobra.Command {
	c := simulateCommand{connect: backend.Flags{Writes: true}}
	cmd := &cobra.Command{
		Use:   "simulate [STREAM]",
		Short: "Make up a web site's traffic, and print its true counts",
		Long: `Make up a web site's traffic, and print its true counts.

Events go to a stream, which is made if it is new; to a Kafka topic; to a file; or
else to standard output, and then the counts go to standard error. A range gives
history, by default the last 7 days. --rate gives live traffic, after any range.

Events have the ids device and user, and the dimensions page, source, platform and
country. The true counts take about 40 bytes of memory for each different id.`,
		Example: `  uniques simulate site --last 30d && uniques query site --per day
  uniques simulate site --rate 50
  uniques simulate --from 2026-07-01 --to 2026-07-07 --id user -o events.jsonl.gz
  uniques simulate --brokers localhost:9092 --topic visits --rate 1000 --duration 1m`,
		Args: usage.ArgsOfUse,
		RunE: c.run,
	}
	flags := cmd.Flags()
	c.within.Register(cmd)
	flags.IntVar(&c.eventsPerDay, "events-per-day", 10_000, "about `N` events on an ordinary day of history")
	flags.Float64Var(&c.rate, "rate", 0, "send `N` events a second as they happen, until interrupted")
	flags.DurationVar(&c.duration, "duration", 0, "stop the live traffic after this `time`, such as 30s or 5m")
	flags.Uint64Var(&c.seed, "seed", 1, "the `number` that decides the events")
	flags.StringVar(&c.tz, "tz", "UTC", "the `zone` of periods, and of the daily rhythm")
	flags.StringVar(&c.id, "id", simulate.IDs[0], "the `name` of the id to count: device or user")
	flags.StringArrayVar(&c.rows.By, "by", nil, "count each value of these `fields`")
	flags.StringVar(&c.rows.Per, "per", "", "count each `period`: hour, day, week or month (default: day, without --by)")
	c.audience.register(cmd)
	flags.BoolVar(&c.output.JSON, "json", false, "write the counts as JSON")
	flags.BoolVar(&c.output.CSV, "csv", false, "write the counts as CSV")
	flags.StringVarP(&c.output.Path, "output", "o", "", "write the events to this `file` as JSON Lines; .gz and .zst compress")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	usage.CompleteWith(cmd, "id", simulate.IDs...)
	usage.CompleteWith(cmd, "by", simulate.Dimensions...)
	c.connect.Register(cmd)
	c.kafka.Register(cmd)
	return cmd
}

func (c *simulateCommand) check(cmd *cobra.Command, toStream bool) error {
	switch toFile, toTopic := c.output.Path != "", c.kafka.Given(); {
	case toStream && (toFile || toTopic) || toFile && toTopic:
		return usage.WrongCall("give one place for the events: a stream, --topic or --output")
	case !toStream && (c.connect.Server != "" || c.connect.Store.Given()):
		return usage.WrongCall("name the stream to send to, as in 'uniques simulate site'")
	case c.eventsPerDay < 1 || c.eventsPerDay > maxEventsPerDay:
		return usage.WrongCall("--events-per-day: want 1 to " + render.Grouped(maxEventsPerDay))
	case cmd.Flags().Changed("rate") && !(c.rate > 0 && c.rate <= maxRate): //nolint:staticcheck // NaN must fail too
		return usage.WrongCall("--rate: want more than 0, and at most " + render.Grouped(maxRate))
	case cmd.Flags().Changed("duration") && (c.duration <= 0 || c.rate == 0):
		return usage.WrongCall("--duration takes a time above 0, and needs --rate")
	case slices.Contains([]string{".csv", ".tsv"}, report.EndingOf(c.output.Path)):
		return usage.WrongCall("the events are JSON Lines; name a file such as events.jsonl")
	case c.rate > 0 && slices.Contains([]string{".gz", ".zst"}, strings.ToLower(filepath.Ext(c.output.Path))):
		return usage.WrongCall("with --rate the file grows as events happen, so it cannot be compressed")
	}
	return nil
}

// history returns the range, up to now. It is empty for live traffic alone.
func (c *simulateCommand) history(zone *time.Location) (period.Span, error) {
	if c.within == (queryflags.Range{}) && c.rate > 0 {
		return period.Span{}, nil
	}
	span, err := new(cmp.Or(c.within, queryflags.Range{Last: "7d"})).Span(zone)
	span.End = min(span.End, time.Now().Unix()+1)
	switch {
	case err != nil:
	case span.Start == period.Always.Start:
		err = usage.WrongCall("--to needs --from")
	case span.Start >= span.End:
		err = usage.WrongCall("the range is in the future; for live traffic, give --rate")
	case span.Start < 0:
		err = usage.WrongCall("the range starts before 1970")
	}
	return span, err
}

func (c *simulateCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.check(cmd, len(args) > 0); err != nil {
		return err
	}
	zone, err := period.LoadZone(c.tz)
	if err != nil {
		return usage.WrongFlag("tz", err)
	}
	history, err := c.history(zone)
	if err != nil {
		return err
	}
	by, per, err := c.rows.Parse(cmd)
	if err != nil {
		return err
	}
	if by == nil {
		per = cmp.Or(per, period.Day)
	}
	truth, err := simulate.NewTruth(c.id, by, period.Calendar{Grain: per, Zone: zone})
	if err != nil {
		return usage.Wrong(err)
	}
	if err := c.audience.check(per); err != nil {
		return err
	}
	audience, counting := simulate.NewAudience(c.id, period.Calendar{Zone: zone}), truth.Counting
	if c.audience.given() {
		counting = audience.Counting
	}
	traffic := func(send simulate.Sink) error { return c.send(cmd, zone, history, counting(send)) }
	counts := cmd.OutOrStdout()
	switch {
	case len(args) > 0:
		err = c.toStream(cmd, args[0], zone, traffic)
	case c.kafka.Given():
		err = c.toTopic(cmd.Context(), traffic)
	case c.output.Path != "" && c.output.Path != "-":
		err = c.toFile(cmd, traffic)
	case c.output.Path == "" && report.TerminalColumns(counts) > 0:
		err = usage.WrongCall("say where the events go: a stream, as in 'uniques simulate site', --output FILE, --topic or a pipe")
	default:
		err, counts = traffic(simulate.ToWriter(counts)), cmd.ErrOrStderr()
	}
	if err != nil {
		return err
	}
	if c.audience.given() {
		return c.audience.write(counts, audience, per, c.output.Style(counts))
	}
	return render.CountOf(truth.Reply(), per != "", by).Write(counts, c.output.Style(counts))
}

func (c *simulateCommand) send(cmd *cobra.Command, zone *time.Location, history period.Span, send simulate.Sink) error {
	site := simulate.NewSite(c.seed, c.eventsPerDay, zone)
	if err := site.History(cmd.Context(), history, send); err != nil || c.rate == 0 {
		return err
	}
	if stderr := cmd.ErrOrStderr(); report.TerminalColumns(stderr) > 0 {
		fmt.Fprintf(stderr, "sending %g events a second; Ctrl-C stops, and prints the true counts\n", c.rate)
	}
	// An interrupt is the usual end of live traffic.
	if err := site.Live(cmd.Context(), c.rate, c.duration, send); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func (c *simulateCommand) toStream(cmd *cobra.Command, name string, zone *time.Location, traffic func(simulate.Sink) error) error {
	return c.connect.With(cmd, func(server ops.Operations) error {
		settings, err := server.StreamSettings(cmd.Context(), name)
		switch {
		case errors.Is(err, api.ErrNotFound):
			_, err = server.PutStream(cmd.Context(), name, simulate.Settings(zone))
		case err != nil:
		case !slices.ContainsFunc(settings.ID, func(id string) bool { return slices.Contains(simulate.IDs, id) }):
			err = fmt.Errorf("the stream %q has the ids %q, and simulated events have %q; name a new stream", name, settings.ID, simulate.IDs)
		case settings.TZ != zone.String():
			err = fmt.Errorf("the stream %q has its days in %s; give --tz %[2]s", name, settings.TZ)
		default:
			report.PrintWarnings(cmd.ErrOrStderr(), []string{fmt.Sprintf("the stream %q was there before, and the true counts leave out whatever it held", name)})
		}
		if err != nil {
			return err
		}
		return traffic(simulate.ToStream(server, name))
	})
}

func (c *simulateCommand) toTopic(ctx context.Context, traffic func(simulate.Sink) error) error {
	options, err := c.kafka.Options()
	if err != nil {
		return err
	}
	producer, err := kgo.NewClient(append(options, kgo.AllowAutoTopicCreation())...)
	if err != nil {
		return err
	}
	defer producer.Close()
	if err := producer.Ping(ctx); err != nil {
		return fmt.Errorf("cannot reach the Kafka brokers: %w", err)
	}
	return traffic(simulate.ToTopic(producer, c.kafka.Topic))
}

// toFile writes live traffic in place, so that 'ingest --follow' can read it as it comes.
func (c *simulateCommand) toFile(cmd *cobra.Command, traffic func(simulate.Sink) error) error {
	if c.rate == 0 {
		return report.Write(cmd, c.output.Path, func(w io.Writer) error { return traffic(simulate.ToWriter(w)) })
	}
	file, err := os.Create(c.output.Path)
	if err != nil {
		return err
	}
	return errors.Join(traffic(simulate.ToWriter(file)), file.Close())
}
