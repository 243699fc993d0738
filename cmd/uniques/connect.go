package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/report"
	"github.com/uniques-dev/uniques/internal/server"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
	"github.com/uniques-dev/uniques/internal/stream"
)

// connectFlags say where the streams are.
type connectFlags struct {
	server, data, token string
	// writes is set for a command that may make the store, and that keeps it in order as a server does.
	writes bool
}

func (f *connectFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.server, "server", "", "the server's `URL` (default: UNIQUES_SERVER, or "+client.DefaultServer+")")
	flags.StringVar(&f.data, "data", "", "open the store in this `folder`, with no server (default: UNIQUES_DATA)")
	flags.StringVar(&f.token, "token", "", "the `token` to show the server (default: UNIQUES_TOKEN)")
	cmd.MarkFlagsMutuallyExclusive("server", "data")
}

// with runs use with a client of the server, or of the store that it opens.
func (f *connectFlags) with(cmd *cobra.Command, use func(c *client.Client) error) error {
	address, dir := f.server, f.data
	if address == "" && dir == "" {
		address, dir = os.Getenv("UNIQUES_SERVER"), os.Getenv("UNIQUES_DATA")
	}
	if address == "" && dir != "" {
		log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
		return withStreams(cmd.Context(), dir, log, f.writes, func(streams *stream.Service) error {
			return use(server.New(server.Config{Streams: streams, Log: slog.New(slog.DiscardHandler)}).Client())
		})
	}
	address = cmp.Or(address, client.DefaultServer)
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" {
		return wrongCall("--server: want a URL such as " + client.DefaultServer)
	}
	err = use(client.New(address, cmp.Or(f.token, os.Getenv("UNIQUES_TOKEN"))))
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return fmt.Errorf("cannot reach %s: %w; start 'uniques serve', or open a store with --data", parsed.Redacted(), failure.Err)
	}
	return err
}

// withStreams opens a store for the length of use. With writes, it also folds and sweeps.
func withStreams(ctx context.Context, dir string, log *slog.Logger, writes bool, use func(*stream.Service) error) (err error) {
	s, err := pebblestore.Open(dir, pebblestore.Options{Log: log, MustExist: !writes})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	streams := stream.New(s, time.Now)
	if !writes {
		return use(streams)
	}
	note := func(err error) {
		if err != nil {
			log.Error("upkeep failed, and will be tried again", "error", server.Loggable(err))
		}
	}
	upkeep, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { streams.Run(upkeep, note) })
	err = use(streams)
	stop()
	running.Wait()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if failed := errors.Join(streams.Settle(last), streams.Sweep(last)); last.Err() == nil {
		note(failed)
	}
	return err
}

// asking is a command that asks one thing and writes the answer.
type asking struct {
	connect connectFlags
	output  outputFlags
}

func (a *asking) register(cmd *cobra.Command) {
	a.output.register(cmd)
	a.connect.register(cmd)
}

func (a *asking) ask(cmd *cobra.Command, answer func(c *client.Client, w io.Writer, style report.Style) error) error {
	return a.connect.with(cmd, func(c *client.Client) error {
		return writeOutput(cmd, a.output.path, func(w io.Writer) error { return answer(c, w, a.output.style(w)) })
	})
}

// newGroup returns a command that only holds others. An unknown one is a wrong call.
func newGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	group.AddCommand(commands...)
	return group
}
