package main

import (
	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/render"
)

func newSetsCommand() *cobra.Command {
	return newGroup("sets", "Count and list overlaps, unions and differences",
		newSetCommand("count", "Count a set", "--all site,page=/pricing --none shop --last 30d", countSet),
		newSetCommand("members", "List a set's ids", "--all site,from=yesterday,to=yesterday --none site,last=1d -o gone.txt", listMembers))
}

func newSetCommand(name, short, example string, answer func(r request, set api.Set) error) *cobra.Command {
	var flags setFlags
	var set api.Set
	return mirror{
		use: name + " [EXPRESSION]", short: short, long: setsHelp, example: "  uniques sets " + name + " " + example, flags: flags.register,
		check: func(cmd *cobra.Command, args []string) (err error) {
			set, err = flags.expression(cmd, args)
			return err
		},
		run: func(r request) error { return answer(r, set) },
	}.command()
}

func countSet(r request, set api.Set) error {
	size, err := r.CountSet(r.ctx, set)
	if err != nil {
		return err
	}
	if r.warn(size.Warnings...); r.style.Format == render.JSON {
		return render.WriteJSON(r.w, size, r.style)
	}
	total := api.Count{Uniques: size.Uniques, Exact: size.Exact, Low: size.Low, High: &size.High}
	return render.CountOf(api.CountReply{Total: total}, false, nil).Write(r.w, r.style)
}

func listMembers(r request, set api.Set) error {
	return writePages(r, func(page api.Page) (api.MembersPage, error) { return r.Members(r.ctx, set, page) })
}
