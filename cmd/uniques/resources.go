package main

import (
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/report"
)

// request is one run of a command that mirrors a route.
type request struct {
	*client.Client
	ctx   context.Context
	cmd   *cobra.Command
	args  []string
	w     io.Writer
	style report.Style
	key   string // the idempotency key, for a command that takes one
}

// mirror describes a command that makes a call and writes the reply.
type mirror struct {
	use, short, long, example string
	writes, keyed             bool
	flags                     func(cmd *cobra.Command)
	run                       func(r request) error
}

// argsOf takes as many arguments as a usage line such as "mark FILTER SUBJECT [ITEM...]" shows.
func argsOf(use string) cobra.PositionalArgs {
	most := strings.Count(use, " ")
	least := most - strings.Count(use, "[")
	switch {
	case strings.Contains(use, "..."):
		return cobra.MinimumNArgs(least)
	case least == most:
		return cobra.ExactArgs(most)
	}
	return cobra.RangeArgs(least, most)
}

func (m mirror) command() *cobra.Command {
	a := asking{connect: connectFlags{writes: m.writes || m.keyed}}
	var key string
	cmd := &cobra.Command{Use: m.use, Short: m.short, Example: m.example, Args: argsOf(m.use), RunE: func(cmd *cobra.Command, args []string) error {
		return a.ask(cmd, func(c *client.Client, w io.Writer, style report.Style) error {
			return m.run(request{c, cmd.Context(), cmd, args, w, style, key})
		})
	}}
	if m.long != "" {
		cmd.Long = m.short + ".\n\n" + m.long
	}
	if m.flags != nil {
		m.flags(cmd)
	}
	if m.keyed {
		registerKey(cmd, &key)
	}
	a.register(cmd)
	return cmd
}

func registerKey(cmd *cobra.Command, key *string) {
	cmd.Flags().StringVar(key, "idempotency-key", "", "for 24 hours, a repeat with this `key` changes nothing and gets the first reply")
}

// silent returns a command that changes something and has nothing to say.
func silent(use, short string, run func(c *client.Client, ctx context.Context, args []string) error) *cobra.Command {
	connect := connectFlags{writes: true}
	cmd := &cobra.Command{Use: use, Short: short, Args: argsOf(use), RunE: func(cmd *cobra.Command, args []string) error {
		return connect.with(cmd, func(c *client.Client) error { return run(c, cmd.Context(), args) })
	}}
	connect.register(cmd)
	return cmd
}

// writeItem writes a reply that is one row, unless the call failed.
func writeItem[Item any](r request, columns report.Columns[Item], item Item, err error) error {
	if err != nil {
		return err
	}
	return report.WriteItems(r.w, r.style, item, columns, item)
}

// kind is a kind of resource, with the calls that all have.
type kind[Item, Listing any] struct {
	noun, deletion string
	columns        report.Columns[Item]
	get            func(*client.Client, context.Context, string) (Item, error)
	list           func(*client.Client, context.Context) ([]Item, error)
	listing        func([]Item) Listing
	remove         func(*client.Client, context.Context, string) error
}

func (k kind[Item, Listing]) argument() string {
	return strings.ToUpper(k.noun[strings.LastIndex(k.noun, " ")+1:])
}

// commands returns list, show and delete.
func (k kind[Item, Listing]) commands() []*cobra.Command {
	return []*cobra.Command{
		mirror{use: "list", short: "List the " + k.noun + "s", run: func(r request) error {
			items, err := k.list(r.Client, r.ctx)
			if err != nil {
				return err
			}
			return report.WriteItems(r.w, r.style, k.listing(items), k.columns, items...)
		}}.command(),
		mirror{use: "show " + k.argument(), short: "Show a " + k.noun, run: func(r request) error {
			item, err := k.get(r.Client, r.ctx, r.args[0])
			return writeItem(r, k.columns, item, err)
		}}.command(),
		silent("delete "+k.argument(), k.deletion, func(c *client.Client, ctx context.Context, args []string) error { return k.remove(c, ctx, args[0]) }),
	}
}

// putting returns create, and update if there is a text for it. Both start from the settings
// in force, so that a flag that is left out never drops one, such as a blocklist.
func (k kind[Item, Listing]) putting(m mirror, updates string, put func(r request, old Item) (Item, error)) []*cobra.Command {
	command := func(verb, short string) *cobra.Command {
		own := m
		own.use, own.short, own.writes = verb+" "+k.argument()+m.use, short, true
		own.example = strings.ReplaceAll(m.example, " create ", " "+verb+" ")
		own.run = func(r request) error {
			item, err := k.get(r.Client, r.ctx, r.args[0])
			if err == nil || verb == "create" && client.StatusOf(err) == http.StatusNotFound {
				item, err = put(r, item)
			}
			return writeItem(r, k.columns, item, err)
		}
		return own.command()
	}
	commands := []*cobra.Command{command("create", "Make a "+k.noun)}
	if updates != "" {
		commands = append(commands, command("update", updates))
	}
	return commands
}

// given returns a flag's value, or nil if it was left out.
func given[Value any](cmd *cobra.Command, flag string, value Value) *Value {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return &value
}
