package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/engine"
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
	return f.either(cmd, use, func(e *engine.Engine) error { return use(localClient(e)) })
}

// either runs remote or local. Flags come before variables, and among variables a server comes before a store.
func (f *connectFlags) either(cmd *cobra.Command, remote func(*client.Client) error, local func(*engine.Engine) error) error {
	address := f.server
	if address != "" && f.store.given() {
		return wrongCall("give a server or a store, not both")
	}
	if address == "" && !f.store.given() {
		address = os.Getenv("UNIQUES_SERVER")
	}
	if f.store.readEnvironment(); address == "" && f.store.given() {
		return withEngine(cmd.Context(), &f.store, textLog(cmd), f.writes, local)
	}
	address = cmp.Or(address, client.DefaultServer)
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" {
		return wrongCall("--server: want a URL such as " + client.DefaultServer)
	}
	err = remote(client.New(address, cmp.Or(f.token, os.Getenv("UNIQUES_TOKEN"))))
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return fmt.Errorf("cannot reach %s: %w; start 'uniques serve', or open a store with --data", parsed.Redacted(), failure.Err)
	}
	return err
}
