package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/render"
)

func newDeckCommand() *cobra.Command {
	decks := kind[api.Deck, api.DeckList]{
		noun: "deck", deletion: "Delete a deck and its profiles", columns: render.Decks,
		get: (*client.Client).Deck, list: (*client.Client).Decks, remove: (*client.Client).DeleteDeck,
		listing: func(all []api.Deck) api.DeckList { return api.DeckList{Decks: all} },
	}
	var seen string
	putting := decks.putting(mirror{example: "  uniques deck create near --seen swipes", flags: func(cmd *cobra.Command) {
		cmd.Flags().StringVar(&seen, "seen", "", "the seen `filter` that the cards pass through")
		cobra.CheckErr(cmd.MarkFlagRequired("seen"))
	}}, "", func(r request, _ api.Deck) (api.Deck, error) {
		return r.PutDeck(r.ctx, r.args[0], api.DeckSettings{Seen: seen})
	})
	return newGroup("deck", "Deal nearby profiles as cards, each once", slices.Concat(putting, decks.commands(), []*cobra.Command{
		mirror{
			use: "add DECK [FILE]", short: "Add or replace profiles, and say how many", writes: true, run: addProfiles,
			long: `The file, or standard input, is an array or JSON Lines of profiles such as
{"id":"u1","lat":52.52,"lon":13.40,"tags":["jazz"]}. It is safe to run again.`,
		}.command(),
		mirror{use: "profile DECK ID", short: "Show a profile", run: func(r request) error {
			profile, err := r.Profile(r.ctx, r.args[0], r.args[1])
			return writeItem(r, render.Profiles, profile, err)
		}}.command(),
		silent("remove DECK ID", "Take a profile out of a deck", func(c *client.Client, ctx context.Context, args []string) error {
			return c.DeleteProfile(ctx, args[0], args[1])
		}),
		newNextCommand(),
	})...)
}

func addProfiles(r request) error {
	const partBytes = 4 << 20
	file, err := openInput(r.cmd, r.args[1:])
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
		reply, err := r.SendProfilesJSON(r.ctx, r.args[0], "", part)
		if err != nil {
			return err
		}
		for _, problem := range reply.Errors {
			problem.Line += lines
			total.Errors = append(total.Errors, problem)
			r.warn(fmt.Sprintf("line %d: %s", problem.Line, problem.Reason))
		}
		total.Accepted, total.Rejected = total.Accepted+reply.Accepted, total.Rejected+reply.Rejected
		lines, text = lines+bytes.Count(part, []byte("\n")), text[len(part):]
	}
	return render.WriteNumber(r.w, r.style, total, "accepted", total.Accepted)
}

func newNextCommand() *cobra.Command {
	var limit int
	var maxKM float64
	return mirror{
		use: "next DECK SUBJECT", short: "Deal a subject's next cards, and mark them as seen", example: "  uniques deck next near u1 --limit 5 --max-km 10", keyed: true,
		flags: func(cmd *cobra.Command) {
			cmd.Flags().IntVar(&limit, "limit", 20, "the most cards to deal")
			cmd.Flags().Float64Var(&maxKM, "max-km", 50, "how far to look, in `kilometres`")
		},
		run: func(r request) error {
			cards, err := r.Next(r.ctx, r.args[0], r.key, api.NextQuery{Subject: r.args[1], Limit: &limit, MaxKM: &maxKM})
			if err != nil {
				return err
			}
			return render.WriteItems(r.w, r.style, api.NextReply{Cards: cards}, render.Cards, cards...)
		},
	}.command()
}
