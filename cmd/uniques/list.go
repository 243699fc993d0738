package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/report"
)

func newListCommand() *cobra.Command {
	lists := kind[client.List, client.ListList]{
		noun: "list", deletion: "Delete a list that no channel or campaign uses", columns: report.Lists,
		get: (*client.Client).List, list: (*client.Client).Lists, remove: (*client.Client).DeleteList,
		listing: func(all []client.List) client.ListList { return client.ListList{Lists: all} },
	}
	return newGroup("list", "Keep lists of ids, for audiences and blocklists", append(lists.commands(),
		uploading(mirror{
			use: "put LIST [FILE]", short: "Make a list of a file's ids, or replace one", writes: true,
			example: "  uniques list put customers customers.xlsx --id phone --normalize phone:US",
		}, func(r request, file io.Reader, u client.Upload) (client.UploadReply, error) {
			return r.PutList(r.ctx, r.args[0], file, u)
		}),
		uploading(mirror{use: "add LIST [FILE]", short: "Add a file's ids to a list", example: "  echo '(202) 555-0143' | uniques list add optouts", keyed: true},
			func(r request, file io.Reader, u client.Upload) (client.UploadReply, error) {
				return r.AddToList(r.ctx, r.args[0], r.key, file, u)
			}),
		uploading(mirror{use: "remove LIST [FILE]", short: "Remove a file's ids from a list", keyed: true},
			func(r request, file io.Reader, u client.Upload) (client.UploadReply, error) {
				return r.RemoveFromList(r.ctx, r.args[0], r.key, file, u)
			}),
		mirror{use: "members LIST", short: "List a list's ids", run: func(r request) error {
			return writePages(r.cmd, r.w, r.style, func(page client.Page) (client.MembersPage, error) { return r.ListMembers(r.ctx, r.args[0], page) })
		}}.command(),
	)...)
}

// openInput opens the one file of the arguments, or with none or "-" standard input.
func openInput(cmd *cobra.Command, args []string) (io.ReadCloser, error) {
	if len(args) > 0 && args[0] != "-" {
		if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
			return nil, errors.New(args[0] + " is a folder; name a file")
		}
		return os.Open(args[0])
	}
	if file, ok := cmd.InOrStdin().(*os.File); ok && len(args) == 0 && term.IsTerminal(int(file.Fd())) {
		return nil, wrongCall("name a file, or pipe one in; see '" + cmd.CommandPath() + " --help'")
	}
	return io.NopCloser(cmd.InOrStdin()), nil
}

// uploading returns a command that sends a file of ids, with the flags that say how to read it.
func uploading(m mirror, send func(r request, file io.Reader, u client.Upload) (client.UploadReply, error)) *cobra.Command {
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
	m.run = func(r request) error {
		_, readErr := read.options()
		_, idErr := id.parse()
		if err := cmp.Or(readErr, idErr); err != nil {
			return err
		}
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
		printWarnings(r.cmd.ErrOrStderr(), reply.Warnings)
		return writeItem(r, report.Uploads, reply, err)
	}
	return m.command()
}
