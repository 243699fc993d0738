package ingestcmd

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"time"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/cli/backend"
	"github.com/uniques-dev/uniques/internal/cli/streamcmd"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/connect/kafka"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/render"
)

type consumeCommand struct {
	kafka    KafkaFlags
	consumer kafka.Consumer
	settings streamcmd.SettingsFlags
	time, tz string
	connect  backend.Flags
	json     bool
}

func NewConsumeCommand() *cobra.Command {
	c := &consumeCommand{connect: backend.Flags{Writes: true}}
	cmd := &cobra.Command{
		Use:   "consume STREAM",
		Short: "Count the JSON events of a Kafka topic, each once",
		Long: `Count the JSON events of a Kafka topic, each once.

It joins a consumer group, and makes the stream from the flags if it is new. Offsets are
stored with the counts, so any number may run, and any may be killed. A message that
cannot be counted is logged and passed over. It runs until it is interrupted.`,
		Example: `  uniques consume site --brokers localhost:9092 --topic user_visit --id user --by page
  uniques consume site --brokers localhost:9092 --topic user_visit --data ./uniques-data --until-end`,
		Args: usage.ArgsOfUse,
		RunE: c.run,
	}
	c.kafka.Register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.consumer.Group, "group", "", "the consumer group's `name` (default: uniques-STREAM)")
	flags.StringVar(&c.consumer.DeadLetter, "dead-letter", "", "copy the messages that cannot be counted to this `topic`")
	flags.BoolVar(&c.consumer.UntilEnd, "until-end", false, "stop once all that the topic has now is counted")
	c.settings.Register(cmd)
	flags.StringVar(&c.time, "time", "", "the `field` with an event's time (default: time, or else the record's timestamp)")
	flags.StringVar(&c.tz, "tz", "", "the `zone` of periods, and of times that carry none (default: UTC)")
	flags.BoolVar(&c.json, "json", false, "write the summary as JSON")
	c.connect.Register(cmd)
	return cmd
}

func (c *consumeCommand) run(cmd *cobra.Command, args []string) (err error) {
	ctx, consumer := cmd.Context(), &c.consumer
	if consumer.Options, err = c.kafka.Options(); err != nil {
		return err
	}
	if consumer.DeadLetter == c.kafka.Topic {
		return usage.WrongCall("--dead-letter must be another topic than the one that is read")
	}
	consumer.Stream, consumer.Topic, consumer.Group = args[0], c.kafka.Topic, cmp.Or(consumer.Group, "uniques-"+args[0])
	consumer.Log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
	if consumer.UntilEnd {
		consumer.RetryFor = 15 * time.Second
	}
	if err := consumer.Check(ctx); err != nil {
		return err
	}
	return c.connect.With(cmd, func(server ops.Operations) error {
		consumer.API = server
		if err := c.bindStream(cmd, server, args[0]); err != nil {
			return err
		}
		if err := consumer.Run(ctx); err != nil {
			return err
		}
		if err := c.summarize(cmd.OutOrStdout(), consumer.Summary()); err != nil || !consumer.UntilEnd {
			return err
		}
		return ctx.Err() // it has not reached the end
	})
}

// bindStream makes the stream if it is new. Flags that differ from its settings change it if they may.
func (c *consumeCommand) bindStream(cmd *cobra.Command, server ops.Operations, name string) error {
	existing, _, err := c.settings.Existing(cmd.Context(), server, name)
	if err != nil {
		return err
	}
	base := existing
	base.Time, base.TZ = cmp.Or(c.time, base.Time), cmp.Or(c.tz, base.TZ)
	settings, err := c.settings.Apply(cmd, base)
	if err == nil && !reflect.DeepEqual(settings, existing) {
		_, err = server.PutStream(cmd.Context(), name, settings)
	}
	return err
}

func (c *consumeCommand) summarize(w io.Writer, summary kafka.Summary) error {
	if c.json {
		return render.WriteJSON(w, summary, render.Style{})
	}
	n := render.Grouped
	_, err := fmt.Fprintf(w, "accepted %s, rejected %s, empty %s, lost %s\n", n(summary.Accepted), n(summary.Rejected), n(summary.Empty), n(summary.Lost))
	return err
}
