package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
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
	if err := checkPiped(cmd); err != nil && len(args) == 0 {
		return nil, err
	}
	return io.NopCloser(cmd.InOrStdin()), nil
}

// uploading returns a command that sends a file of ids, with the flags that say how to read it.
func uploading(m mirror, send func(r request, file io.Reader, u api.Upload) (api.UploadReply, error)) *cobra.Command {
	var read readFlags
	var id idFlags
	var within rangeFlags
	var where []string
	own := m.flags
	m.long = strings.TrimSpace(m.long + `

It takes any file that dedup reads, or standard input. An unreadable row changes
nothing and is a failure, unless --strict=false.`)
	m.flags = func(cmd *cobra.Command) {
		if own != nil {
			own(cmd)
		}
		id.register(cmd, "the file's one column")
		cmd.Flags().StringArrayVar(&where, "where", nil, "keep rows that meet a `condition`: F=V, F!=V, F~REGEXP or F!~REGEXP")
		within.register(cmd)
		read.register(cmd)
		read.strict, cmd.Flag("strict").DefValue = true, "true"
	}
	m.check = func(_ *cobra.Command, args []string) error {
		if noun := strings.ToLower(strings.Fields(m.use)[1]); len(args) == 1 {
			if err := checkNotAFile(noun, args[0], "give - for standard input"); err != nil {
				return err
			}
		}
		_, readErr := read.options()
		_, idErr := id.parse()
		return cmp.Or(readErr, idErr)
	}
	m.run = func(r request) error {
		u := read.upload()
		u.ID, u.Normalize, u.Where, u.From, u.To, u.Last = strings.Join(id.id, ""), id.normalize, where, within.from, within.to, within.last
		if !r.cmd.Flags().Changed("tz") {
			u.TZ = "" // a channel has its own
		}
		file, err := openInput(r.cmd, r.args[1:])
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }() // it was only read
		reply, err := send(r, file, u)
		r.warn(reply.Warnings...)
		return writeItem(r, render.Uploads, reply, err)
	}
	return m.command()
}
