// Package backend gives a command the operations that it runs: a client of a server, or an
// engine on a store that it opens. It is the one part of the command line that knows the stores.
package backend

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/engine/ops"
)

// Flags say where the store is, or the server that has it.
type Flags struct {
	Server, token string
	Store         StoreFlags
	// Writes is set for a command that may make the store, and that keeps it in order as a server does.
	Writes bool
}

func (f *Flags) Register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.Server, "server", "", "the server's `URL` (default: UNIQUES_SERVER, or "+api.DefaultServer+")")
	f.Store.Register(cmd, "open the store in this `folder`, with no server (default: UNIQUES_DATA)")
	flags.StringVar(&f.token, "token", "", "the `token` to show the server (default: UNIQUES_TOKEN)")
}

// With runs use on a client of the server, or on the engine of a store that it opens.
// Flags come before variables, and among variables a server comes before a store.
func (f *Flags) With(cmd *cobra.Command, use func(ops.Operations) error) error {
	address := f.Server
	if address != "" && f.Store.Given() {
		return usage.WrongCall("give a server or a store, not both")
	}
	if address == "" && !f.Store.Given() {
		address = os.Getenv("UNIQUES_SERVER")
	}
	f.Store.ReadEnvironment()
	if address == "" && f.Store.Given() {
		return WithEngine(cmd.Context(), &f.Store, TextLog(cmd), f.Writes, func(e *engine.Engine) error { return use(e) })
	}
	address = cmp.Or(address, api.DefaultServer)
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" {
		return usage.WrongCall("--server: want a URL such as " + api.DefaultServer)
	}
	err = use(client.New(address, cmp.Or(f.token, os.Getenv("UNIQUES_TOKEN"))))
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return fmt.Errorf("cannot reach %s: %w; start 'uniques serve', or open a store with --data", parsed.Redacted(), failure.Err)
	}
	return err
}
