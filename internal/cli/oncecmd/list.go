package oncecmd

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/render"
)

func NewListCommand() *cobra.Command {
	lists := call.Kind[api.List, api.ListList]{
		Noun: "list", Deletion: "Delete a list that no channel or campaign uses", Columns: render.Lists,
		Get: ops.Operations.List, List: ops.Operations.Lists, Remove: ops.Operations.DeleteList,
		Listing: func(all []api.List) api.ListList { return api.ListList{Lists: all} },
	}
	return usage.NewGroup("list", "Keep lists of ids, for audiences and blocklists", append(lists.Commands(),
		uploading(call.Spec{
			Use: "put LIST [FILE]", Short: "Make a list of a file's ids, or replace one", Writes: true,
			Example: "  uniques list put customers customers.xlsx --id phone --normalize phone:US",
		}, func(r call.Request, file io.Reader, u api.Upload) (api.UploadReply, error) {
			return r.PutList(r.Ctx, r.Args[0], file, u)
		}),
		uploading(call.Spec{Use: "add LIST [FILE]", Short: "Add a file's ids to a list", Example: "  echo '(202) 555-0143' | uniques list add optouts", Keyed: true},
			func(r call.Request, file io.Reader, u api.Upload) (api.UploadReply, error) {
				return r.AddToList(r.Ctx, r.Args[0], r.Key, file, u)
			}),
		uploading(call.Spec{Use: "remove LIST [FILE]", Short: "Remove a file's ids from a list", Keyed: true},
			func(r call.Request, file io.Reader, u api.Upload) (api.UploadReply, error) {
				return r.RemoveFromList(r.Ctx, r.Args[0], r.Key, file, u)
			}),
		call.Spec{Use: "members LIST", Short: "List a list's ids", Run: func(r call.Request) error {
			return call.WritePages(r, func(page api.Page) (api.MembersPage, error) { return r.ListMembers(r.Ctx, r.Args[0], page) })
		}}.Command(),
	)...)
}
