// Command campaign sends a text to each customer, by printing it. It needs a running server:
//
//	uniques serve &
//	go run ./examples/campaign
//
// Run it again, or several at once, and nobody gets a second text.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/client"
)

const campaign = "example-spring"

func main() {
	c := client.New(cmp.Or(os.Getenv("UNIQUES_SERVER"), client.DefaultServer), os.Getenv("UNIQUES_TOKEN"))
	if err := setUp(context.Background(), c); err != nil {
		log.Fatal(err)
	}
	if err := send(context.Background(), c, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// setUp is safe to repeat. The numbers are from the range kept for fiction.
func setUp(ctx context.Context, c *client.Client) error {
	for name, file := range map[string]string{
		"example-customers": "(202) 555-0143\n+1 202 555 0143\n202.555.0144\n202-555-0145\n202-555-0146\n",
		"example-optouts":   "+12025550145\n",
	} {
		if _, err := c.PutList(ctx, name, strings.NewReader(file), client.Upload{Normalize: []string{"phone:US"}}); err != nil {
			return err
		}
	}
	if _, err := c.PutChannel(ctx, "example-sms", client.ChannelSettings{OncePer: "30d", Blocklists: []string{"example-optouts"}}); err != nil {
		return err
	}
	_, err := c.PutCampaign(ctx, campaign, client.CampaignSettings{Channel: "example-sms", Audience: client.Set{List: "example-customers"}})
	return err
}

func send(ctx context.Context, c *client.Client, gateway io.Writer) error {
	reach, err := c.Reach(ctx, campaign)
	if err != nil {
		return err
	}
	log.Printf("%d of %d are reachable", reach.Reachable, reach.Audience)
	for done := false; !done; {
		page, err := claim(ctx, c)
		if err != nil {
			return err
		}
		for i, phone := range page.IDs {
			if _, failed := fmt.Fprintf(gateway, "to %s: Spring is here\n", phone); failed != nil {
				_, err := c.Release(ctx, campaign, "", client.ReleaseQuery{Claim: page.Claim, IDs: page.IDs[i:]})
				return cmp.Or(err, failed)
			}
		}
		done = page.Done
	}
	return nil
}

// claim repeats one key, so that a lost reply loses no ids.
func claim(ctx context.Context, c *client.Client) (page client.ClaimReply, err error) {
	key := rand.Text()
	for range 5 {
		page, err = c.Claim(ctx, campaign, key, client.ClaimQuery{Limit: new(2)})
		if err == nil || client.StatusOf(err)/100 == 4 {
			break
		}
		time.Sleep(time.Second)
	}
	return page, err
}
