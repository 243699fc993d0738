package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/report"
)

func newStreamCommand() *cobra.Command {
	return newGroup("stream", "Make, list, show, change and delete streams",
		newStreamCreateCommand(), newStreamListCommand(), newStreamShowCommand(), newStreamUpdateCommand(), newStreamDeleteCommand())
}

// putStream shows the settings in force.
func putStream(cmd *cobra.Command, c *client.Client, name string, settings client.StreamSettings, asJSON bool) error {
	settings, err := c.PutStream(cmd.Context(), name, settings)
	if err != nil {
		return err
	}
	if asJSON {
		return report.WriteJSON(cmd.OutOrStdout(), settings, report.Style{Columns: terminalColumns(cmd.OutOrStdout())})
	}
	return report.Settings(cmd.OutOrStdout(), settings)
}

func newStreamCreateCommand() *cobra.Command {
	var flags settingsFlags
	var base client.StreamSettings
	var asJSON bool
	connect := connectFlags{writes: true}
	cmd := &cobra.Command{
		Use:   "create STREAM",
		Short: "Make a stream",
		Example: `  uniques stream create site --id user --id device --by page --by page,channel --tz Asia/Shanghai
  uniques stream create app --mode exact --id user --id device --link device=user --keep day=400d`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := flags.apply(cmd, base)
			if err != nil {
				return err
			}
			return connect.with(cmd, func(c *client.Client) error { return putStream(cmd, c, args[0], settings, asJSON) })
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&base.Time, "time", "time", "the `field` with an event's time")
	cmd.Flags().StringVar(&base.TZ, "tz", "UTC", "the `zone` of periods, and of times that carry none")
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	connect.register(cmd)
	return cmd
}

func newStreamUpdateCommand() *cobra.Command {
	var flags settingsFlags
	var asJSON bool
	connect := connectFlags{writes: true}
	cmd := &cobra.Command{
		Use:     "update STREAM",
		Short:   "Change how long a stream keeps periods, its cap on values, or add dimensions",
		Example: `  uniques stream update site --keep hour=2d --by country`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return connect.with(cmd, func(c *client.Client) error {
				settings, err := c.StreamSettings(cmd.Context(), args[0])
				if err == nil {
					settings, err = flags.apply(cmd, settings)
				}
				if err != nil {
					return err
				}
				return putStream(cmd, c, args[0], settings, asJSON)
			})
		},
	}
	flags.registerChangeable(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	connect.register(cmd)
	return cmd
}

func newStreamListCommand() *cobra.Command {
	var a asking
	cmd := &cobra.Command{Use: "list", Short: "List the streams", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		return a.ask(cmd, func(c *client.Client, w io.Writer, style report.Style) error {
			streams, err := c.Streams(cmd.Context())
			if err != nil {
				return err
			}
			return report.Streams(w, streams, style)
		})
	}}
	a.register(cmd)
	return cmd
}

func newStreamShowCommand() *cobra.Command {
	var a asking
	cmd := &cobra.Command{Use: "show STREAM", Short: "Show a stream's settings, and what each grain and dimension stores", Args: cobra.ExactArgs(1)}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.ask(cmd, func(c *client.Client, w io.Writer, style report.Style) error {
			details, err := c.Stream(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return report.Stream(w, details, style)
		})
	}
	a.register(cmd)
	return cmd
}

func newStreamDeleteCommand() *cobra.Command {
	return silent("delete STREAM", "Delete a stream and all its data", func(c *client.Client, ctx context.Context, args []string) error {
		return c.DeleteStream(ctx, args[0])
	})
}
