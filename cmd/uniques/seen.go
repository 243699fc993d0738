package main

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/render"
)

func newSeenCommand() *cobra.Command {
	filters := kind[api.SeenFilter, api.SeenFilterList]{
		noun: "seen filter", deletion: "Delete a seen filter that no deck uses", columns: render.SeenFilters,
		get: (*client.Client).SeenFilter, list: (*client.Client).SeenFilters, remove: (*client.Client).DeleteSeenFilter,
		listing: func(all []api.SeenFilter) api.SeenFilterList { return api.SeenFilterList{Filters: all} },
	}
	var keep string
	putting := filters.putting(mirror{example: "  uniques seen create swipes --keep 30d", flags: func(cmd *cobra.Command) {
		cmd.Flags().StringVar(&keep, "keep", "", "forget a mark after this many whole `days`, such as 30d (default: forever)")
	}}, "Change how long a seen filter remembers", func(r request, old api.SeenFilter) (api.SeenFilter, error) {
		return r.PutSeenFilter(r.ctx, r.args[0], api.SeenSettings{Keep: cmp.Or(keep, old.Keep)})
	})
	return newGroup("seen", "Never show anyone the same item twice", slices.Concat(putting, filters.commands(), []*cobra.Command{
		newUnseenCommand(),
		withItems("mark", "Mark items as seen, and say how many were not", func(r request, items []string) error {
			n, err := r.Mark(r.ctx, r.args[0], r.key, r.args[1], items...)
			return writeNumber(r, api.MarkReply{Marked: n}, "marked", n, err)
		}).command(),
		withItems("unmark", "Make items unseen again, and say how many were seen", func(r request, items []string) error {
			n, err := r.Unmark(r.ctx, r.args[0], r.key, r.args[1], items...)
			return writeNumber(r, api.UnmarkReply{Unmarked: n}, "unmarked", n, err)
		}).command(),
		mirror{use: "count FILTER SUBJECT", short: "Count a subject's items", run: func(r request) error {
			n, err := r.CountSeen(r.ctx, r.args[0], r.args[1])
			return writeNumber(r, api.SeenCount{Size: n}, "size", n, err)
		}}.command(),
		mirror{use: "members FILTER SUBJECT", short: "List a subject's items", run: func(r request) error {
			return writePages(r, func(page api.Page) (api.MembersPage, error) {
				return r.SeenMembers(r.ctx, r.args[0], r.args[1], page)
			})
		}}.command(),
		silent("forget FILTER SUBJECT", "Delete all that a subject has seen", func(c *client.Client, ctx context.Context, args []string) error {
			return c.Forget(ctx, args[0], args[1])
		}),
	})...)
}

// idsOf returns the arguments, or for "-" the lines of standard input.
func idsOf(r request, args []string) ([]string, error) {
	if !slices.Equal(args, []string{"-"}) {
		return args, nil
	}
	text, err := io.ReadAll(r.cmd.InOrStdin())
	ids := []string{}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if line = strings.TrimSpace(line); line != "" {
			ids = append(ids, line)
		}
	}
	return ids, err
}

func withItems(verb, short string, run func(r request, items []string) error) mirror {
	return mirror{use: verb + " FILTER SUBJECT ITEM...", short: short, long: "With - for the items, they are the lines of standard input.", keyed: true, run: func(r request) error {
		items, err := idsOf(r, r.args[2:])
		if err != nil {
			return err
		}
		return run(r, items)
	}}
}

func newUnseenCommand() *cobra.Command {
	var limit int
	var mark bool
	m := withItems("unseen", "Print the items that a subject has not seen, and mark them", func(r request, items []string) error {
		items, err := r.Unseen(r.ctx, r.args[0], r.key, api.UnseenQuery{Subject: r.args[1], Items: items, Limit: given(r.cmd, "limit", limit), Mark: &mark})
		if err != nil {
			return err
		}
		return render.WriteIDs(r.w, r.style, api.UnseenReply{Items: items}, items)
	})
	m.example = "  uniques seen unseen swipes u1 a b c --limit 2"
	m.flags = func(cmd *cobra.Command) {
		cmd.Flags().IntVar(&limit, "limit", 0, "print and mark at most this many (default: all)")
		cmd.Flags().BoolVar(&mark, "mark", true, "mark those that are printed; --mark=false only asks")
	}
	return m.command()
}
