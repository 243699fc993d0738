// Package streamcmd has the commands that make streams and ask about them: stream, query,
// member, cohorts, lifecycle, frequency, sets, hit and counter.
package streamcmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/render"
)

func NewStreamCommand() *cobra.Command {
	return usage.NewGroup("stream", "Make, list, show, change and delete streams",
		newStreamCreateCommand(),
		newStreamUpdateCommand(),
		call.Spec{Use: "list", Short: "List the streams", Run: func(r call.Request) error {
			streams, err := r.Streams(r.Ctx)
			if err != nil {
				return err
			}
			return render.Streams(r.Out, streams, r.Style)
		}}.Command(),
		call.Spec{Use: "show STREAM", Short: "Show a stream's settings, and what each grain and dimension stores", Run: func(r call.Request) error {
			details, err := r.Stream(r.Ctx, r.Args[0])
			if err != nil {
				return err
			}
			return render.Stream(r.Out, details, r.Style)
		}}.Command(),
		call.Silent("delete STREAM", "Delete a stream and all its data", func(c ops.Operations, ctx context.Context, args []string) error {
			return c.DeleteStream(ctx, args[0])
		}),
	)
}

func newStreamCreateCommand() *cobra.Command {
	var flags SettingsFlags
	var base api.StreamSettings
	return call.Spec{
		Use: "create STREAM", Short: "Make a stream", Writes: true,
		Long: "Later, --keep, --feed, --max-values, --origin and --counter may change and --by may grow. The rest is fixed.",
		Example: `  uniques stream create site --id user --id device --by page --by page,channel --tz Asia/Shanghai
  uniques stream create app --mode exact --id user --id device --link device=user --keep day=400d
  uniques stream create blog --origin https://blog.example --counter`,
		Flags: func(cmd *cobra.Command) {
			flags.Register(cmd)
			flags.web.register(cmd)
			cmd.Flags().StringVar(&base.Time, "time", "time", "the `field` with an event's time")
			cmd.Flags().StringVar(&base.TZ, "tz", "UTC", "the `zone` of periods, and of times that carry none")
		},
		Check: func(cmd *cobra.Command, _ []string) error {
			_, err := flags.Apply(cmd, base)
			return err
		},
		Run: func(r call.Request) error {
			old, err := r.StreamSettings(r.Ctx, r.Args[0])
			if err != nil && !errors.Is(err, api.ErrNotFound) {
				return err
			}
			// Running it again must not undo an update, least of all by sweeping what a longer keep held.
			base.Keep, base.MaxValues, base.By, base.Web = old.Keep, old.MaxValues, old.By, old.Web
			return putStream(r, &flags, base)
		},
	}.Command()
}

func newStreamUpdateCommand() *cobra.Command {
	var flags SettingsFlags
	return call.Spec{
		Use: "update STREAM", Short: "Change how long a stream keeps periods, its cap on values or its websites, or add dimensions", Writes: true,
		Long:    "A new dimension counts only the events that arrive afterwards.",
		Example: "  uniques stream update site --keep hour=2d --by country",
		Flags: func(cmd *cobra.Command) {
			flags.registerChangeable(cmd)
			flags.web.register(cmd)
		},
		Run: func(r call.Request) error {
			old, err := r.StreamSettings(r.Ctx, r.Args[0])
			if err != nil {
				return err
			}
			return putStream(r, &flags, old)
		},
	}.Command()
}

// putStream lays the flags over some settings, and writes those that are then in force.
func putStream(r call.Request, flags *SettingsFlags, base api.StreamSettings) error {
	settings, err := flags.Apply(r.Cmd, base)
	if err == nil {
		settings, err = r.PutStream(r.Ctx, r.Args[0], settings)
	}
	switch {
	case err != nil:
		return err
	case r.Style.Format == render.JSON:
		return render.WriteJSON(r.Out, settings, r.Style)
	case r.Style.Format == render.CSV:
		return render.Streams(r.Out, []api.Stream{{Name: r.Args[0], StreamSettings: settings}}, r.Style)
	}
	return render.Settings(r.Out, settings)
}
