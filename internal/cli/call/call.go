// Package call builds the commands that run one operation and write its reply. A [Spec] says
// what is particular to a command, and gets the flags for the output and the backend added.
package call

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/backend"
	"github.com/uniques-dev/uniques/internal/cli/report"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/render"
)

// Request is one run of a command that a [Spec] describes.
type Request struct {
	ops.Operations
	Ctx   context.Context
	Cmd   *cobra.Command
	Args  []string
	Out   io.Writer
	Style render.Style
	Key   string // the idempotency key, for a command that takes one
}

func (r Request) Warn(warnings ...string) { report.PrintWarnings(r.Cmd.ErrOrStderr(), warnings) }

// Spec describes a command that makes a call and writes the reply.
type Spec struct {
	Use, Short, Long, Example string
	Writes, Keyed             bool
	Flags                     func(cmd *cobra.Command)
	// Check refuses a wrong call before a store is opened or a file is made.
	Check func(cmd *cobra.Command, args []string) error
	// Page is given by a command that can write its reply as a web page.
	Page *report.PageFlag
	Run  func(r Request) error
}

func (m Spec) Command() *cobra.Command {
	connect := backend.Flags{Writes: m.Writes || m.Keyed}
	var output report.Flags
	var key string
	cmd := &cobra.Command{Use: m.Use, Short: m.Short, Example: m.Example, Args: usage.ArgsOfUse, RunE: func(cmd *cobra.Command, args []string) error {
		if m.Check != nil {
			if err := m.Check(cmd, args); err != nil {
				return err
			}
		}
		if m.Page == nil {
			output.InferFormat()
		} else if err := m.Page.Resolve(cmd, &output); err != nil {
			return err
		}
		return Ask(cmd, &connect, &output, func(c ops.Operations, w io.Writer, style render.Style) error {
			return m.Run(Request{c, cmd.Context(), cmd, args, w, style, key})
		})
	}}
	if m.Long != "" {
		cmd.Long = m.Short + ".\n\n" + m.Long
	}
	if m.Flags != nil {
		m.Flags(cmd)
	}
	if m.Keyed {
		RegisterKey(cmd, &key)
	}
	output.Register(cmd)
	if m.Page != nil {
		m.Page.Register(cmd)
	}
	connect.Register(cmd)
	return cmd
}

// Ask connects and opens the output, in that order, so that nothing is asked whose answer has no place to go.
func Ask(cmd *cobra.Command, connect *backend.Flags, output *report.Flags, answer func(c ops.Operations, w io.Writer, style render.Style) error) error {
	return connect.With(cmd, func(c ops.Operations) error {
		return report.Write(cmd, output.Path, func(w io.Writer) error { return answer(c, w, output.ReplyStyle(cmd, w)) })
	})
}

func RegisterKey(cmd *cobra.Command, key *string) {
	cmd.Flags().StringVar(key, "idempotency-key", "", "for 24 hours, a repeat with this `key` changes nothing and gets the first reply")
}

// Silent returns a command that changes something and has nothing to say.
func Silent(use, short string, run func(c ops.Operations, ctx context.Context, args []string) error) *cobra.Command {
	connect := backend.Flags{Writes: true}
	cmd := &cobra.Command{Use: use, Short: short, Args: usage.ArgsOfUse, RunE: func(cmd *cobra.Command, args []string) error {
		return connect.With(cmd, func(c ops.Operations) error { return run(c, cmd.Context(), args) })
	}}
	connect.Register(cmd)
	return cmd
}

// WriteItem writes a reply that is one row, unless the call failed.
func WriteItem[Item any](r Request, columns render.Columns[Item], item Item, err error) error {
	if err != nil {
		return err
	}
	return render.WriteItems(r.Out, r.Style, item, columns, item)
}

// WriteNumber writes a reply that is one number, unless the call failed.
func WriteNumber[Reply any](r Request, reply Reply, name string, n int64, err error) error {
	if err != nil {
		return err
	}
	return render.WriteNumber(r.Out, r.Style, reply, name, n)
}

// WritePages writes the ids of all the pages of a listing.
func WritePages(r Request, read func(api.Page) (api.MembersPage, error)) error {
	list, warn := render.NewIDs(r.Out, r.Style), report.WarnOnce(r.Cmd.ErrOrStderr())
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

// Given returns a flag's value, or nil if it was left out.
func Given[Value any](cmd *cobra.Command, flag string, value Value) *Value {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return &value
}
