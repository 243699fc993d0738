package main

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/render"
)

// request is one run of a command that mirrors a route.
type request struct {
	*client.Client
	ctx   context.Context
	cmd   *cobra.Command
	args  []string
	w     io.Writer
	style render.Style
	key   string // the idempotency key, for a command that takes one
}

func (r request) warn(warnings ...string) { printWarnings(r.cmd.ErrOrStderr(), warnings) }

// mirror describes a command that makes a call and writes the reply.
type mirror struct {
	use, short, long, example string
	writes, keyed             bool
	flags                     func(cmd *cobra.Command)
	// check refuses a wrong call before a store is opened or a file is made.
	check func(cmd *cobra.Command, args []string) error
	// page is given by a command that can write its reply as a web page.
	page *pageFlag
	run  func(r request) error
}

func (m mirror) command() *cobra.Command {
	connect := connectFlags{writes: m.writes || m.keyed}
	var output outputFlags
	var key string
	cmd := &cobra.Command{Use: m.use, Short: m.short, Example: m.example, Args: argsOfUse, RunE: func(cmd *cobra.Command, args []string) error {
		if m.check != nil {
			if err := m.check(cmd, args); err != nil {
				return err
			}
		}
		if m.page == nil {
			output.inferFormat()
		} else if err := m.page.settle(cmd, &output); err != nil {
			return err
		}
		return ask(cmd, &connect, &output, func(c *client.Client, w io.Writer, style render.Style) error {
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
	if output.register(cmd); m.page != nil {
		m.page.register(cmd)
	}
	connect.register(cmd)
	return cmd
}

// ask connects and opens the output, in that order, so that nothing is asked whose answer has no place to go.
func ask(cmd *cobra.Command, connect *connectFlags, output *outputFlags, answer func(c *client.Client, w io.Writer, style render.Style) error) error {
	return connect.with(cmd, func(c *client.Client) error {
		return writeOutput(cmd, output.path, func(w io.Writer) error { return answer(c, w, output.style(w)) })
	})
}

func registerKey(cmd *cobra.Command, key *string) {
	cmd.Flags().StringVar(key, "idempotency-key", "", "for 24 hours, a repeat with this `key` changes nothing and gets the first reply")
}

// silent returns a command that changes something and has nothing to say.
func silent(use, short string, run func(c *client.Client, ctx context.Context, args []string) error) *cobra.Command {
	connect := connectFlags{writes: true}
	cmd := &cobra.Command{Use: use, Short: short, Args: argsOfUse, RunE: func(cmd *cobra.Command, args []string) error {
		return connect.with(cmd, func(c *client.Client) error { return run(c, cmd.Context(), args) })
	}}
	connect.register(cmd)
	return cmd
}

// writeItem writes a reply that is one row, unless the call failed.
func writeItem[Item any](r request, columns render.Columns[Item], item Item, err error) error {
	if err != nil {
		return err
	}
	return render.WriteItems(r.w, r.style, item, columns, item)
}

// writeNumber writes a reply that is one number, unless the call failed.
func writeNumber[Reply any](r request, reply Reply, name string, n int64, err error) error {
	if err != nil {
		return err
	}
	return render.WriteNumber(r.w, r.style, reply, name, n)
}

// writePages writes the ids of all the pages of a listing.
func writePages(r request, read func(api.Page) (api.MembersPage, error)) error {
	list, warn := render.NewIDs(r.w, r.style), warnOnce(r.cmd.ErrOrStderr())
	for page, err := range api.Pages(10_000, read) {
		for _, warning := range page.Warnings {
			warn(warning)
		}
		if err = cmp.Or(err, list.WriteAll(page.IDs)); err != nil {
			return err
		}
	}
	return list.Close()
}

// given returns a flag's value, or nil if it was left out.
func given[Value any](cmd *cobra.Command, flag string, value Value) *Value {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return &value
}
