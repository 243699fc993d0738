// Command swipe is a tiny swiping app. It needs a running server:
//
//	uniques serve &
//	go run ./examples/swipe
//
// Answer each card with y or n, with u to take the last one back, or with q. Run it
// again, and it goes on where it stopped.
package main

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/uniques-dev/uniques/client"
)

const filter, deck, me = "example-swipes", "example-near", "me"

func main() {
	c := client.New(cmp.Or(os.Getenv("UNIQUES_SERVER"), client.DefaultServer), os.Getenv("UNIQUES_TOKEN"))
	if err := setUp(context.Background(), c); err != nil {
		log.Fatal(err)
	}
	if err := swipe(context.Background(), c, os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// setUp is safe to repeat.
func setUp(ctx context.Context, c *client.Client) error {
	if _, err := c.PutSeenFilter(ctx, filter, client.SeenSettings{Keep: "90d"}); err != nil {
		return err
	}
	if _, err := c.PutDeck(ctx, deck, client.DeckSettings{Seen: filter}); err != nil {
		return err
	}
	_, err := c.SendProfiles(ctx, deck, "",
		client.Profile{ID: me, Lat: 52.520, Lon: 13.405, Tags: []string{"jazz", "climbing"}},
		client.Profile{ID: "p1", Lat: 52.522, Lon: 13.410, Tags: []string{"chess"}},
		client.Profile{ID: "p2", Lat: 52.500, Lon: 13.420, Tags: []string{"jazz", "climbing"}},
		client.Profile{ID: "p3", Lat: 52.400, Lon: 13.060, Tags: []string{"jazz"}},
		client.Profile{ID: "p4", Lat: 48.137, Lon: 11.575, Tags: []string{"jazz"}}) // too far away
	return err
}

func swipe(ctx context.Context, c *client.Client, in io.Reader, out io.Writer) error {
	answers := bufio.NewScanner(in)
	for last := ""; ; {
		// With a key, a request whose reply was lost can be sent again for the same cards.
		cards, err := c.Next(ctx, deck, rand.Text(), client.NextQuery{Subject: me, Limit: new(1)})
		if err != nil {
			return err
		} else if len(cards) == 0 {
			_, err = fmt.Fprintln(out, "nobody else is near")
			return err
		}
		card := cards[0]
		fmt.Fprintf(out, "%s: %.1f km away, %d shared tags [y/n/u/q]\n", card.ID, card.KM, card.SharedTags)
		switch more := answers.Scan(); {
		case !more || answers.Text() == "q":
			_, err := c.Unmark(ctx, filter, "", me, card.ID) // it was dealt, but not answered
			return err
		case answers.Text() == "u":
			if _, err := c.Unmark(ctx, filter, "", me, card.ID, cmp.Or(last, card.ID)); err != nil {
				return err
			}
		default:
			last = card.ID
		}
	}
}
