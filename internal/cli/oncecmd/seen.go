// Package oncecmd has the commands that keep anything from reaching anyone twice: seen, deck,
// list, channel and campaign.
package oncecmd

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/render"
)

func NewSeenCommand() *cobra.Command {
	filters := call.Kind[api.SeenFilter, api.SeenFilterList]{
		Noun: "seen filter", Deletion: "Delete a seen filter that no deck uses", Columns: render.SeenFilters,
		Get: ops.Operations.SeenFilter, List: ops.Operations.SeenFilters, Remove: ops.Operations.DeleteSeenFilter,
		Listing: func(all []api.SeenFilter) api.SeenFilterList { return api.SeenFilterList{Filters: all} },
	}
	var keep string
	putting := filters.Putting(call.Spec{Example: "  uniques seen create swipes --keep 30d", Flags: func(cmd *cobra.Command) {
		cmd.Flags().StringVar(&keep, "keep", "", "forget a mark after this many whole `days`, such as 30d (default: forever)")
	}}, "Change how long a seen filter remembers", func(r call.Request, old api.SeenFilter) (api.SeenFilter, error) {
		return r.PutSeenFilter(r.Ctx, r.Args[0], api.SeenSettings{Keep: cmp.Or(keep, old.Keep)})
	})
	return usage.NewGroup("seen", "Never show anyone the same item twice", slices.Concat(putting, filters.Commands(), []*cobra.Command{
		newUnseenCommand(),
		withItems("mark", "Mark items as seen, and say how many were not", func(r call.Request, items []string) error {
			n, err := r.Mark(r.Ctx, r.Args[0], r.Key, r.Args[1], items...)
			return call.WriteNumber(r, api.MarkReply{Marked: n}, "marked", n, err)
		}).Command(),
		withItems("unmark", "Make items unseen again, and say how many were seen", func(r call.Request, items []string) error {
			n, err := r.Unmark(r.Ctx, r.Args[0], r.Key, r.Args[1], items...)
			return call.WriteNumber(r, api.UnmarkReply{Unmarked: n}, "unmarked", n, err)
		}).Command(),
		call.Spec{Use: "count FILTER SUBJECT", Short: "Count a subject's items", Run: func(r call.Request) error {
			n, err := r.CountSeen(r.Ctx, r.Args[0], r.Args[1])
			return call.WriteNumber(r, api.SeenCount{Size: n}, "size", n, err)
		}}.Command(),
		call.Spec{Use: "members FILTER SUBJECT", Short: "List a subject's items", Run: func(r call.Request) error {
			return call.WritePages(r, func(page api.Page) (api.MembersPage, error) {
				return r.SeenMembers(r.Ctx, r.Args[0], r.Args[1], page)
			})
		}}.Command(),
		call.Silent("forget FILTER SUBJECT", "Delete all that a subject has seen", func(c ops.Operations, ctx context.Context, args []string) error {
			return c.Forget(ctx, args[0], args[1])
		}),
	})...)
}

// idsOf returns the arguments, or for "-" the lines of standard input.
func idsOf(r call.Request, args []string) ([]string, error) {
	if !slices.Equal(args, []string{"-"}) {
		return args, checkUTF8(strings.Join(args, " "))
	}
	text, err := io.ReadAll(r.Cmd.InOrStdin())
	ids := []string{}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = strings.TrimSpace(line)
		if line != "" {
			ids = append(ids, line)
		}
	}
	return ids, cmp.Or(err, checkUTF8(string(text)))
}

// checkUTF8 refuses ids that JSON cannot carry. On their way to a server, different ones would become the same.
func checkUTF8(ids string) error {
	if !utf8.ValidString(ids) {
		return errors.New("the ids are not UTF-8; convert them first, as with iconv")
	}
	return nil
}

func withItems(verb, short string, run func(r call.Request, items []string) error) call.Spec {
	return call.Spec{Use: verb + " FILTER SUBJECT ITEM...", Short: short, Long: "With - for the items, they are the lines of standard input.", Keyed: true, Run: func(r call.Request) error {
		items, err := idsOf(r, r.Args[2:])
		if err != nil {
			return err
		}
		return run(r, items)
	}}
}

func newUnseenCommand() *cobra.Command {
	var limit int
	var mark bool
	m := withItems("unseen", "Print the items that a subject has not seen, and mark them", func(r call.Request, items []string) error {
		items, err := r.Unseen(r.Ctx, r.Args[0], r.Key, api.UnseenQuery{Subject: r.Args[1], Items: items, Limit: call.Given(r.Cmd, "limit", limit), Mark: &mark})
		if err != nil {
			return err
		}
		return render.WriteIDs(r.Out, r.Style, api.UnseenReply{Items: items}, items)
	})
	m.Example = "  uniques seen unseen swipes u1 a b c --limit 2"
	m.Flags = func(cmd *cobra.Command) {
		cmd.Flags().IntVar(&limit, "limit", 0, "print and mark at most this many (default: all)")
		cmd.Flags().BoolVar(&mark, "mark", true, "mark those that are printed; --mark=false only asks")
	}
	return m.Command()
}
