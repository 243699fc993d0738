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
	"github.com/uniques-dev/uniques/internal/backup"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/report"
	"github.com/uniques-dev/uniques/internal/server"
)

// connectFlags say where the store is, or the server that has it.
type connectFlags struct {
	server, token string
	store         storeFlags
	// writes is set for a command that may make the store, and that keeps it in order as a server does.
	writes bool
}

func (f *connectFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.server, "server", "", "the server's `URL` (default: UNIQUES_SERVER, or "+client.DefaultServer+")")
	f.store.register(cmd, "open the store in this `folder`, with no server (default: UNIQUES_DATA)")
	flags.StringVar(&f.token, "token", "", "the `token` to show the server (default: UNIQUES_TOKEN)")
}

// with runs use with a client of the server, or of the store that it opens.
func (f *connectFlags) with(cmd *cobra.Command, use func(c *client.Client) error) error {
	address := f.server
	if address != "" && f.store.given() {
		return wrongCall("give a server or a store, not both")
	}
	if address == "" && !f.store.given() {
		address = os.Getenv("UNIQUES_SERVER")
	}
	if f.store.readEnvironment(); address == "" && f.store.given() {
		log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
		return withEngine(cmd.Context(), &f.store, log, f.writes, func(e *engine.Engine) error {
			return use(server.New(server.Config{Engine: e, Log: slog.New(slog.DiscardHandler)}).Client())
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

// withEngine opens a store for the length of use. With writes, it also folds and sweeps.
func withEngine(ctx context.Context, where *storeFlags, log *slog.Logger, writes bool, use func(*engine.Engine) error) (err error) {
	s, err := where.open(ctx, log, writes)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if err := backup.CheckWhole(ctx, s); err != nil {
		return err
	}
	e := engine.New(s, time.Now)
	if !writes {
		return use(e)
	}
	note := func(err error) {
		if err != nil {
			log.Error("upkeep failed, and will be tried again", "error", server.Loggable(err))
		}
	}
	upkeep, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { e.Run(upkeep, note) })
	err = use(e)
	stop()
	running.Wait()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if failed := e.Tidy(last); last.Err() == nil {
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
	a.output.inferFormat()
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
