package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/report"
)

const setsHelp = `

The set is the ids that are in every --all, in some --any, and in no --none. Each
takes list=NAME, or a stream and after commas any of id=, from=, to=, last= and F=V.
--id, --where and the range flags apply to each set that does not say otherwise.
For anything nested, give the expression as JSON, or - to read it from standard input.`

// setFlags make an expression.
type setFlags struct {
	all, any, none []string
	shared         selectionFlags
}

func (s *setFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&s.all, "all", nil, "ids must be in this `set`")
	cmd.Flags().StringArrayVar(&s.any, "any", nil, "ids must be in this `set` or another --any")
	cmd.Flags().StringArrayVar(&s.none, "none", nil, "ids must not be in this `set`")
	s.shared.register(cmd)
}

func (s *setFlags) given() bool { return len(s.all)+len(s.any)+len(s.none) > 0 }

func newSetsCommand() *cobra.Command {
	return newGroup("sets", "Count and list overlaps, unions and differences",
		newSetCommand("count", "Count a set", "--all site,page=/pricing --none shop --last 30d", countSet),
		newSetCommand("members", "List a set's ids", "--all site,from=yesterday,to=yesterday --none site,last=1d -o gone.txt", listMembers))
}

type setAnswer func(cmd *cobra.Command, c *client.Client, set client.Set, w io.Writer, style report.Style) error

func newSetCommand(name, short, example string, answer setAnswer) *cobra.Command {
	var s setFlags
	var a asking
	cmd := &cobra.Command{
		Use: name + " [EXPRESSION]", Short: short, Long: short + "." + setsHelp, Example: "  uniques sets " + name + " " + example,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			set, err := s.expression(cmd, args)
			if err != nil {
				return err
			}
			return a.ask(cmd, func(c *client.Client, w io.Writer, style report.Style) error { return answer(cmd, c, set, w, style) })
		},
	}
	s.register(cmd)
	a.register(cmd)
	return cmd
}

func (s *setFlags) expression(cmd *cobra.Command, args []string) (set client.Set, err error) {
	if (len(args) > 0) == s.given() {
		return set, wrongCall("give either --all, --any and --none, or an expression as JSON")
	}
	if len(args) > 0 {
		text := io.Reader(strings.NewReader(args[0]))
		if args[0] == "-" {
			text = cmd.InOrStdin()
		}
		decoder := json.NewDecoder(text)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&set); err != nil {
			return set, usageError{fmt.Errorf("cannot read the expression as JSON: %w", err)}
		}
	}
	for sets, texts := range map[*[]client.Set][]string{&set.All: s.all, &set.Any: s.any, &set.None: s.none} {
		for _, text := range texts {
			*sets = append(*sets, parseSet(text))
		}
	}
	share(&set, s.shared.selection())
	return set, nil
}

// parseSet reads "list=vip" or "site,id=user,page=/,last=7d". "where=F=V" is for a dimension with one of those names.
func parseSet(text string) client.Set {
	if name, isList := strings.CutPrefix(text, "list="); isList {
		return client.Set{List: name}
	}
	terms := strings.Split(text, ",")
	set := client.Set{Stream: terms[0]}
	for _, term := range terms[1:] {
		name, value, _ := strings.Cut(term, "=")
		if setting := map[string]*string{"id": &set.ID, "from": &set.From, "to": &set.To, "last": &set.Last}[name]; setting != nil {
			*setting = value
		} else {
			set.Where = append(set.Where, strings.TrimPrefix(term, "where="))
		}
	}
	return set
}

// share gives each stream's set the parts of a selection that it lacks.
func share(set *client.Set, shared client.Selection) {
	for _, sets := range [][]client.Set{set.All, set.Any, set.None} {
		for i := range sets {
			share(&sets[i], shared)
		}
	}
	if set.Stream == "" {
		return
	}
	if set.ID = cmp.Or(set.ID, shared.ID); set.Where == nil {
		set.Where = shared.Where
	}
	if set.From+set.To+set.Last == "" {
		set.From, set.To, set.Last = shared.From, shared.To, shared.Last
	}
}

func countSet(cmd *cobra.Command, c *client.Client, set client.Set, w io.Writer, style report.Style) error {
	size, err := c.CountSet(cmd.Context(), set)
	if err != nil {
		return err
	}
	if printWarnings(cmd.ErrOrStderr(), size.Warnings); style.Format == report.JSON {
		return report.WriteJSON(w, size, style)
	}
	total := client.Count{Uniques: size.Uniques, Exact: size.Exact, Low: size.Low, High: &size.High}
	return report.CountOf(client.CountReply{Total: total}, false, nil).Write(w, style)
}

func listMembers(cmd *cobra.Command, c *client.Client, set client.Set, w io.Writer, style report.Style) error {
	return writePages(cmd, w, style, func(page client.Page) (client.MembersPage, error) {
		return c.Members(cmd.Context(), set, page)
	})
}

// writePages writes the ids of all the pages of a listing.
func writePages(cmd *cobra.Command, w io.Writer, style report.Style, read func(client.Page) (client.MembersPage, error)) error {
	list, warn := report.NewIDs(w, style), warnOnce(cmd.ErrOrStderr())
	for page, err := range client.Pages(10_000, read) {
		for _, warning := range page.Warnings {
			warn(warning)
		}
		if err = cmp.Or(err, list.WriteAll(page.IDs)); err != nil {
			return err
		}
	}
	return list.Close()
}
