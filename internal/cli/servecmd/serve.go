// Package servecmd has the serve command, which opens a store and puts the servers in front of it.
package servecmd

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/backend"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/serve/httpapi"
)

type serveCommand struct {
	store           backend.StoreFlags
	listen          string
	tlsCert, tlsKey string
	tokens          auth.Tokens
	web             httpapi.WebConfig
	demo            bool
	resp            respFlags
}

func NewServeCommand() *cobra.Command {
	var c serveCommand
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Count live events over HTTP",
		Long: `Count live events over HTTP.

Events are synced to disk before they are acknowledged. With no token set, it
listens only on loopback. Each flag also comes from a variable, such as
UNIQUES_DATA or UNIQUES_ADMIN_TOKEN, which is the safer place for a token.

With --demo it serves made-up data from memory, with live traffic. No store is
opened, and nothing is kept.`,
		Example: `  uniques serve
  uniques serve --demo
  uniques serve --resp 127.0.0.1:6380
  uniques serve --data /var/lib/uniques --listen :8647 --tls-cert cert.pem --tls-key key.pem`,
		Args: usage.ArgsOfUse,
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&c.demo, "demo", false, "serve a throw-away store with 90 days of made-up traffic")
	c.store.Register(cmd, "the store's `folder` (default: ./uniques-data)")
	flags.StringVar(&c.listen, "listen", "", "the `address` to listen on (default: 127.0.0.1:8647)")
	c.resp.register(cmd)
	flags.StringVar(&c.tlsCert, "tls-cert", "", "serve HTTPS with the certificate chain in this `file`")
	flags.StringVar(&c.tlsKey, "tls-key", "", "the `file` with the certificate's key")
	flags.StringVar(&c.tokens.Read, "read-token", "", "the `token` that may ask")
	flags.StringVar(&c.tokens.Write, "write-token", "", "the `token` that may send events, and take cards and claims")
	flags.StringVar(&c.tokens.Admin, "admin-token", "", "the `token` that may do anything")
	flags.IntVar(&c.web.Rate, "web-rate", 0, "let one address make `N` requests a minute to a website's hit and counter (default: 600)")
	flags.BoolVar(&c.web.TrustProxy, "trust-proxy", false, "for --web-rate, take the address from the end of X-Forwarded-For")
	return cmd
}

func (c *serveCommand) run(cmd *cobra.Command, _ []string) error {
	for name, setting := range map[string]*string{
		"LISTEN": &c.listen, "TLS_CERT": &c.tlsCert, "TLS_KEY": &c.tlsKey,
		"READ_TOKEN": &c.tokens.Read, "WRITE_TOKEN": &c.tokens.Write, "ADMIN_TOKEN": &c.tokens.Admin,
	} {
		*setting = cmp.Or(*setting, os.Getenv("UNIQUES_"+name))
	}
	if (c.tlsCert == "") != (c.tlsKey == "") {
		return usage.WrongCall("--tls-cert and --tls-key go together")
	}
	if err := c.readWebEnvironment(cmd); err != nil {
		return err
	}
	if c.demo && c.store.Given() {
		return usage.WrongCall("--demo has a throw-away store of its own; name no other")
	}
	if os.Getenv("GOTRACEBACK") == "" {
		// Go ends a crash with exit code 2, which here means a wrong call, and so is not restarted. This makes it a signal.
		debug.SetTraceback("crash")
	}
	log := slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
	listener, err := auth.Listen(cmp.Or(c.listen, "127.0.0.1:8647"), c.tokens, c.tlsCert, c.tlsKey)
	if errors.Is(err, api.ErrInvalid) {
		return usage.WrongFlag("listen", err)
	} else if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("%w; stop what is there, or give another address with --listen", err)
	} else if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // closed already, unless the store would not open
	if err := c.resp.listen(c.tokens, c.tlsCert, c.tlsKey); err != nil {
		return err
	}
	defer c.resp.close()
	// The heap starts so small that it would be collected all the time, and with cgo the store's caches never add to it.
	// This is never touched, and so takes no memory.
	defer runtime.KeepAlive(make([]byte, 48<<20))
	if os.Getenv("GOMAXPROCS") == "" {
		// With spare threads, one that comes back from a disk sync need not queue behind the requests.
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2))
	}
	address := "http://" + listener.Addr().String()
	if c.tlsCert != "" {
		address = "https://" + listener.Addr().String()
	}
	config := httpapi.Config{Tokens: c.tokens, Web: c.web, Log: log, Version: cmd.Root().Version}
	if c.demo {
		return serveDemo(cmd, &c.resp, config, listener, address)
	}
	c.store.ReadEnvironment()
	return backend.WithEngine(cmd.Context(), &c.store, log, true, func(e *engine.Engine) error {
		log.Info("listening", "url", address, "store", c.store.String(), "version", config.Version)
		defer log.Info("stopping")
		config.Engine = e
		return c.resp.serveAll(cmd.Context(), config, listener)
	})
}

// readWebEnvironment takes the web's flags that were left out from their variables, and checks them.
func (c *serveCommand) readWebEnvironment(cmd *cobra.Command) error {
	for flag, variable := range map[string]string{"web-rate": "UNIQUES_WEB_RATE", "trust-proxy": "UNIQUES_TRUST_PROXY"} {
		if os.Getenv(variable) == "" || cmd.Flags().Changed(flag) {
			continue
		}
		if err := cmd.Flags().Set(flag, os.Getenv(variable)); err != nil {
			return usage.Wrong(fmt.Errorf("%s: %w", variable, err))
		}
	}
	if cmd.Flags().Changed("web-rate") && c.web.Rate < 1 {
		return usage.WrongCall("--web-rate takes a number from 1")
	}
	return nil
}
