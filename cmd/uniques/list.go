package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/render"
)

func newListCommand() *cobra.Command {
	lists := kind[api.List, api.ListList]{
		noun: "list", deletion: "Delete a list that no channel or campaign uses", columns: render.Lists,
		get: (*client.Client).List, list: (*client.Client).Lists, remove: (*client.Client).DeleteList,
		listing: func(all []api.List) api.ListList { return api.ListList{Lists: all} },
	}
	return newGroup("list", "Keep lists of ids, for audiences and blocklists", append(lists.commands(),
		uploading(mirror{
			use: "put LIST [FILE]", short: "Make a list of a file's ids, or replace one", writes: true,
			example: "  uniques list put customers customers.xlsx --id phone --normalize phone:US",
		}, func(r request, file io.Reader, u api.Upload) (api.UploadReply, error) {
			return r.PutList(r.ctx, r.args[0], file, u)
		}),
		uploading(mirror{use: "add LIST [FILE]", short: "Add a file's ids to a list", example: "  echo '(202) 555-0143' | uniques list add optouts", keyed: true},
			func(r request, file io.Reader, u api.Upload) (api.UploadReply, error) {
				return r.AddToList(r.ctx, r.args[0], r.key, file, u)
			}),
		uploading(mirror{use: "remove LIST [FILE]", short: "Remove a file's ids from a list", keyed: true},
			func(r request, file io.Reader, u api.Upload) (api.UploadReply, error) {
				return r.RemoveFromList(r.ctx, r.args[0], r.key, file, u)
			}),
		mirror{use: "members LIST", short: "List a list's ids", run: func(r request) error {
			return writePages(r, func(page api.Page) (api.MembersPage, error) { return r.ListMembers(r.ctx, r.args[0], page) })
		}}.command(),
	)...)
}
