package servecmd

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/demo"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/serve/httpapi"
)

// serveDemo serves a store of its own. Callers wait in the listener's queue until it is filled.
func serveDemo(cmd *cobra.Command, resp *respFlags, config httpapi.Config, listener net.Listener, address string) (err error) {
	s, err := demo.OpenStore(config.Log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	e := engine.New(s, time.Now)
	config.Engine = e
	ctx, stop := context.WithCancel(cmd.Context())
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()
	note := func(err error) {
		if err != nil && ctx.Err() == nil {
			config.Log.Error("the demo's background work failed", "error", httpapi.Loggable(err))
		}
	}
	filled, err := demo.Fill(ctx, e, time.Now())
	if err != nil {
		return fmt.Errorf("fill the demo: %w", err)
	}
	debug.FreeOSMemory() // little is allocated from now on, so the garbage would stay
	background.Go(func() { e.Run(ctx, note) })
	background.Go(func() { note(filled.Run(ctx)) })
	fmt.Fprintf(cmd.OutOrStdout(), "Open %s to see the demo. Its data is made up, and is gone when you press Ctrl-C.\n", address)
	return resp.serveAll(ctx, config, listener)
}
