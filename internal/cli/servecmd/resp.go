package servecmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/keyspace"
	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/serve/httpapi"
	"github.com/uniques-dev/uniques/internal/serve/resp"
)

// respFlags are those of the server for Redis clients.
type respFlags struct {
	address, sync string
	listener      net.Listener // nil unless it is asked for
}

func (f *respFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.address, "resp", "", "also listen for Redis clients on this `address`, such as 127.0.0.1:6380")
	cmd.Flags().StringVar(&f.sync, "resp-sync", "", "`when` their writes are synced: always, before the reply, or 1s (default: always)")
	usage.CompleteWith(cmd, "resp-sync", "always", "1s")
}

func (f *respFlags) listen(tokens auth.Tokens, certFile, keyFile string) (err error) {
	f.address = cmp.Or(f.address, os.Getenv("UNIQUES_RESP"))
	if f.address == "" && f.sync != "" {
		return usage.WrongCall("--resp-sync needs --resp")
	}
	if f.address == "" {
		return nil
	}
	f.sync = cmp.Or(f.sync, os.Getenv("UNIQUES_RESP_SYNC"), "always")
	if f.sync != "always" && f.sync != "1s" {
		return usage.WrongFlag("resp-sync", fmt.Errorf("%q is not always or 1s", f.sync))
	}
	f.listener, err = auth.Listen(f.address, tokens, certFile, keyFile)
	if errors.Is(err, api.ErrInvalid) {
		return usage.WrongFlag("resp", err)
	}
	return err
}

func (f *respFlags) close() {
	if f.listener != nil {
		_ = f.listener.Close() // closed already, unless the store would not open
	}
}

// serveAll serves HTTP, and Redis clients if that is asked for, until ctx ends.
func (f *respFlags) serveAll(ctx context.Context, config httpapi.Config, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if f.listener == nil {
		go memory.PaceCollector(ctx, 100)
		return httpapi.New(config).Serve(ctx, listener)
	}
	// Most of the heap is caches of fixed size, and by default Go would let as much again pile up as garbage.
	go memory.PaceCollector(ctx, 10)
	server, err := resp.Open(ctx, resp.Config{
		Engine: config.Engine, Tokens: config.Tokens, Log: config.Log, Version: config.Version,
		Keyspace: keyspace.Options{SyncEverySecond: f.sync == "1s"},
	})
	if err != nil {
		return err
	}
	config.Log.Info("listening for Redis clients", "address", f.listener.Addr().String(), "sync", f.sync)
	config.Collectors = append(config.Collectors, server.Collectors()...)
	served := make(chan error, 1)
	go func() { served <- server.Serve(ctx, f.listener) }()
	err = httpapi.New(config).Serve(ctx, listener)
	stop()
	return errors.Join(err, <-served, server.Close())
}
