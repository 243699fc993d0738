package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/report"
)

// selectionFlags choose events of a stream, and one of their ids.
type selectionFlags struct {
	id     string
	where  []string
	within rangeFlags
}

func (f *selectionFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.id, "id", "", "the `name` of one of the stream's ids (default: the first)")
	cmd.Flags().StringArrayVar(&f.where, "where", nil, "a `condition` F=V on a dimension; several on one field mean any of them")
	f.within.register(cmd)
}

func (f *selectionFlags) selection() client.Selection {
	return client.Selection{ID: f.id, Where: f.where, From: f.within.from, To: f.within.to, Last: f.within.last}
}

func newQueryCommand() *cobra.Command {
	var a asking
	var selected selectionFlags
	var rows rowFlags
	var page pageFlag
	cmd := &cobra.Command{
		Use:   "query STREAM",
		Short: "Count a stream's events and uniques",
		Long: `Count a stream's events and uniques.

With no range it counts all that is kept. The fields of --where and --by together
must be one of the stream's dimensions. An estimate is marked with ~ and its margin.`,
		Example: `  uniques query site --last 30d --by page --top 10
  uniques query site --per day --rolling 7 --id device --where page=/pricing
  uniques query site --last 30d --per day --html report.html`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			by, per, err := rows.parse(cmd)
			if err != nil {
				return err
			}
			if err := page.settle(cmd, &a.output); err != nil {
				return err
			}
			query := client.CountQuery{Selection: selected.selection(), By: strings.Join(by, ","), Top: rows.top, Per: string(per), Rolling: rows.rolling}
			return a.ask(cmd, func(c *client.Client, w io.Writer, style report.Style) error {
				reply, err := c.Count(cmd.Context(), args[0], query)
				if err != nil {
					return err
				}
				printWarnings(cmd.ErrOrStderr(), reply.Warnings)
				return page.write(w, style, pageTitle(cmd, args[0]), report.CountOf(reply, per != "", by))
			})
		},
	}
	rows.register(cmd)
	selected.register(cmd)
	a.register(cmd)
	page.register(cmd)
	return cmd
}
