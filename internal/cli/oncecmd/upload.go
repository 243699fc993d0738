package oncecmd

import (
	"cmp"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/cli/filecmd"
	"github.com/uniques-dev/uniques/internal/cli/queryflags"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/render"
)

// openInput opens the one file of the arguments, or with none or "-" standard input.
func openInput(cmd *cobra.Command, args []string) (io.ReadCloser, error) {
	if len(args) > 0 && args[0] != "-" {
		if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
			return nil, errors.New(args[0] + " is a folder; name a file")
		}
		return os.Open(args[0])
	}
	if err := usage.CheckPiped(cmd); err != nil && len(args) == 0 {
		return nil, err
	}
	return io.NopCloser(cmd.InOrStdin()), nil
}

// uploading returns a command that sends a file of ids, with the flags that say how to read it.
func uploading(m call.Spec, send func(r call.Request, file io.Reader, u api.Upload) (api.UploadReply, error)) *cobra.Command {
	var read filecmd.ReadFlags
	var id filecmd.IDFlags
	var within queryflags.Range
	var where []string
	own := m.Flags
	m.Long = strings.TrimSpace(m.Long + `

It takes any file that dedup reads, or standard input. An unreadable row changes
nothing and is a failure, unless --strict=false.`)
	m.Flags = func(cmd *cobra.Command) {
		if own != nil {
			own(cmd)
		}
		id.Register(cmd, "the file's one column")
		cmd.Flags().StringArrayVar(&where, "where", nil, "keep rows that meet a `condition`: F=V, F!=V, F~REGEXP or F!~REGEXP")
		within.Register(cmd)
		read.Register(cmd)
		read.Strict, cmd.Flag("strict").DefValue = true, "true"
	}
	m.Check = func(_ *cobra.Command, args []string) error {
		if noun := strings.ToLower(strings.Fields(m.Use)[1]); len(args) == 1 {
			if err := usage.CheckNotAFile(noun, args[0], "give - for standard input"); err != nil {
				return err
			}
		}
		_, readErr := read.Options()
		_, idErr := id.Parse()
		return cmp.Or(readErr, idErr)
	}
	m.Run = func(r call.Request) error {
		u := read.Upload()
		u.ID, u.Normalize, u.Where, u.From, u.To, u.Last = strings.Join(id.ID, ""), id.Normalize, where, within.From, within.To, within.Last
		if !r.Cmd.Flags().Changed("tz") {
			u.TZ = "" // a channel has its own
		}
		file, err := openInput(r.Cmd, r.Args[1:])
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }() // it was only read
		reply, err := send(r, file, u)
		r.Warn(reply.Warnings...)
		return call.WriteItem(r, render.Uploads, reply, err)
	}
	return m.Command()
}
