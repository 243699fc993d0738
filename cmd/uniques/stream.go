package main

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/render"
)

func newStreamCommand() *cobra.Command {
	return newGroup("stream", "Make, list, show, change and delete streams",
		newStreamCreateCommand(),
		newStreamUpdateCommand(),
		mirror{use: "list", short: "List the streams", run: func(r request) error {
			streams, err := r.Streams(r.ctx)
			if err != nil {
				return err
			}
			return render.Streams(r.w, streams, r.style)
		}}.command(),
		mirror{use: "show STREAM", short: "Show a stream's settings, and what each grain and dimension stores", run: func(r request) error {
			details, err := r.Stream(r.ctx, r.args[0])
			if err != nil {
				return err
			}
			return render.Stream(r.w, details, r.style)
		}}.command(),
		silent("delete STREAM", "Delete a stream and all its data", func(c *client.Client, ctx context.Context, args []string) error {
			return c.DeleteStream(ctx, args[0])
		}),
	)
}

func newStreamCreateCommand() *cobra.Command {
	var flags settingsFlags
	var base api.StreamSettings
	return mirror{
		use: "create STREAM", short: "Make a stream", writes: true,
		long: "Later, --keep and --max-values may change and --by may grow. The rest is fixed.",
		example: `  uniques stream create site --id user --id device --by page --by page,channel --tz Asia/Shanghai
  uniques stream create app --mode exact --id user --id device --link device=user --keep day=400d`,
		flags: func(cmd *cobra.Command) {
			flags.register(cmd)
			cmd.Flags().StringVar(&base.Time, "time", "time", "the `field` with an event's time")
			cmd.Flags().StringVar(&base.TZ, "tz", "UTC", "the `zone` of periods, and of times that carry none")
		},
		check: func(cmd *cobra.Command, _ []string) error {
			_, err := flags.apply(cmd, base)
			return err
		},
		run: func(r request) error {
			old, err := r.StreamSettings(r.ctx, r.args[0])
			if err != nil && client.StatusOf(err) != http.StatusNotFound {
				return err
			}
			// Running it again must not undo an update, least of all by sweeping what a longer keep held.
			base.Keep, base.MaxValues, base.By = old.Keep, old.MaxValues, old.By
			return putStream(r, &flags, base)
		},
	}.command()
}

func newStreamUpdateCommand() *cobra.Command {
	var flags settingsFlags
	return mirror{
		use: "update STREAM", short: "Change how long a stream keeps periods, its cap on values, or add dimensions", writes: true,
		long:    "A new dimension counts only the events that arrive afterwards.",
		example: "  uniques stream update site --keep hour=2d --by country", flags: flags.registerChangeable,
		run: func(r request) error {
			old, err := r.StreamSettings(r.ctx, r.args[0])
			if err != nil {
				return err
			}
			return putStream(r, &flags, old)
		},
	}.command()
}

// putStream lays the flags over some settings, and writes those that are then in force.
func putStream(r request, flags *settingsFlags, base api.StreamSettings) error {
	settings, err := flags.apply(r.cmd, base)
	if err == nil {
		settings, err = r.PutStream(r.ctx, r.args[0], settings)
	}
	switch {
	case err != nil:
		return err
	case r.style.Format == render.JSON:
		return render.WriteJSON(r.w, settings, r.style)
	case r.style.Format == render.CSV:
		return render.Streams(r.w, []api.Stream{{Name: r.args[0], StreamSettings: settings}}, r.style)
	}
	return render.Settings(r.w, settings)
}
