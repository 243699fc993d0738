package oncecmd

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/render"
)

func NewDeckCommand() *cobra.Command {
	decks := call.Kind[api.Deck, api.DeckList]{
		Noun: "deck", Deletion: "Delete a deck and its profiles", Columns: render.Decks,
		Get: ops.Operations.Deck, List: ops.Operations.Decks, Remove: ops.Operations.DeleteDeck,
		Listing: func(all []api.Deck) api.DeckList { return api.DeckList{Decks: all} },
	}
	var seen string
	putting := decks.Putting(call.Spec{Example: "  uniques deck create near --seen swipes", Flags: func(cmd *cobra.Command) {
		cmd.Flags().StringVar(&seen, "seen", "", "the seen `filter` that the cards pass through")
		cobra.CheckErr(cmd.MarkFlagRequired("seen"))
	}}, "", func(r call.Request, _ api.Deck) (api.Deck, error) {
		return r.PutDeck(r.Ctx, r.Args[0], api.DeckSettings{Seen: seen})
	})
	return usage.NewGroup("deck", "Deal nearby profiles as cards, each once", slices.Concat(putting, decks.Commands(), []*cobra.Command{
		call.Spec{
			Use: "add DECK [FILE]", Short: "Add or replace profiles, and say how many", Writes: true, Run: addProfiles,
			Long: `The file, or standard input, is an array or JSON Lines of profiles such as
{"id":"u1","lat":52.52,"lon":13.40,"tags":["jazz"]}. It is safe to run again.`,
		}.Command(),
		call.Spec{Use: "profile DECK ID", Short: "Show a profile", Run: func(r call.Request) error {
			profile, err := r.Profile(r.Ctx, r.Args[0], r.Args[1])
			return call.WriteItem(r, render.Profiles, profile, err)
		}}.Command(),
		call.Silent("remove DECK ID", "Take a profile out of a deck", func(c ops.Operations, ctx context.Context, args []string) error {
			return c.DeleteProfile(ctx, args[0], args[1])
		}),
		newNextCommand(),
	})...)
}

func addProfiles(r call.Request) error {
	const partBytes = 4 << 20
	file, err := openInput(r.Cmd, r.Args[1:])
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	text, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	isArray := bytes.HasPrefix(bytes.TrimLeft(text, "\ufeff \t\r\n"), []byte("["))
	total := api.EventsReply{Errors: []api.EventError{}}
	for lines, more := 0, true; more; more = len(text) > 0 {
		part := text
		if end := bytes.IndexByte(text[min(partBytes, len(text)):], '\n'); end >= 0 && !isArray {
			part = text[:partBytes+end+1]
		}
		reply, err := r.SendProfilesJSON(r.Ctx, r.Args[0], "", part)
		if err != nil {
			return err
		}
		for _, problem := range reply.Errors {
			problem.Line += lines
			total.Errors = append(total.Errors, problem)
			r.Warn(fmt.Sprintf("line %d: %s", problem.Line, problem.Reason))
		}
		total.Accepted, total.Rejected = total.Accepted+reply.Accepted, total.Rejected+reply.Rejected
		lines, text = lines+bytes.Count(part, []byte("\n")), text[len(part):]
	}
	return render.WriteNumber(r.Out, r.Style, total, "accepted", total.Accepted)
}

func newNextCommand() *cobra.Command {
	var limit int
	var maxKM float64
	return call.Spec{
		Use: "next DECK SUBJECT", Short: "Deal a subject's next cards, and mark them as seen", Example: "  uniques deck next near u1 --limit 5 --max-km 10", Keyed: true,
		Flags: func(cmd *cobra.Command) {
			cmd.Flags().IntVar(&limit, "limit", 20, "the most cards to deal")
			cmd.Flags().Float64Var(&maxKM, "max-km", 50, "how far to look, in `kilometres`")
		},
		Run: func(r call.Request) error {
			cards, err := r.Next(r.Ctx, r.Args[0], r.Key, api.NextQuery{Subject: r.Args[1], Limit: &limit, MaxKM: &maxKM})
			if err != nil {
				return err
			}
			return render.WriteItems(r.Out, r.Style, api.NextReply{Cards: cards}, render.Cards, cards...)
		},
	}.Command()
}
