//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// putCampaign makes one on the channel "sms" for the ids from one number up to another, and returns them.
func putCampaign(t *testing.T, c *client.Client, name string, from, to int) (ids []string) {
	for n := from; n < to; n++ {
		ids = append(ids, enginetest.ID(n))
	}
	enginetest.Must(c.PutChannel(t.Context(), "sms", api.ChannelSettings{}))
	enginetest.Must(c.PutList(t.Context(), name, enginetest.Lines(ids...), api.Upload{}))
	enginetest.Must(c.PutCampaign(t.Context(), name, api.CampaignSettings{Channel: "sms", Audience: api.Set{List: name}}))
	return ids
}

func sameIDs(t *testing.T, got, want []string) {
	t.Helper()
	if slices.Sort(got); !slices.Equal(got, slices.Compact(slices.Sorted(slices.Values(want)))) {
		t.Errorf("%d ids were claimed, of which %d differ", len(got), len(slices.Compact(got)))
	}
}

func TestSendersThroughKills(t *testing.T) {
	const kills = 10
	ctx, dir, address := t.Context(), t.TempDir(), freeAddress(t)
	server, c := startServer(t, dir, address), client.New("http://"+address, "")
	want := slices.Concat(putCampaign(t, c, "c0", 0, 12_000), putCampaign(t, c, "c1", 6000, 18_000))
	var got [16][]string
	var pages, killed atomic.Int64
	var senders sync.WaitGroup
	for sender := range got {
		senders.Go(func() {
			for page := 0; ctx.Err() == nil; {
				// Small pages until the last kill, so that each kill falls among claims.
				limit := map[bool]int{true: 3, false: 200}[page < 60]
				reply, err := c.Claim(ctx, fmt.Sprint("c", sender%2), fmt.Sprint(sender, "-", page), api.ClaimQuery{Limit: &limit})
				if err != nil {
					time.Sleep(5 * time.Millisecond)
					continue
				}
				pages.Add(1)
				if got[sender], page = append(got[sender], reply.IDs...), page+1; reply.Done {
					return
				}
				for int64(page) > 6*(killed.Load()+1) && killed.Load() < kills && ctx.Err() == nil {
					time.Sleep(time.Millisecond)
				}
			}
		})
	}
	for range kills {
		before := pages.Load()
		testkit.Eventually(t, "pages are claimed", func() bool { return pages.Load() > before+10 })
		time.Sleep(rand.N(5 * time.Millisecond))
		kill(server)
		killed.Add(1)
		server = startServer(t, dir, address)
	}
	senders.Wait()
	sameIDs(t, slices.Concat(got[:]...), want)
}

func TestKilledClaimAllCanBeRunAgain(t *testing.T) {
	address, path := freeAddress(t), filepath.Join(t.TempDir(), "send.csv")
	startServer(t, t.TempDir(), address)
	c := client.New("http://"+address, "")
	want := putCampaign(t, c, "c", 0, 20_000)
	args := []string{"campaign", "claim", "c", "--all", "--limit", "10", "-o", path, "--server", "http://" + address}
	claimed := func() int64 { return enginetest.Must(c.Reach(t.Context(), "c")).Claimed }
	for range 5 {
		before, cmd := claimed(), exec.Command("uniques", args...)
		testkit.Must(t, cmd.Start())
		testkit.Eventually(t, "it has got on", func() bool { n := claimed(); return n > before+20 || n == 20_000 })
		kill(cmd)
	}
	// The last page is only half written, and it is days before the run goes on.
	if journal, err := os.ReadFile(path + ".claims"); err == nil {
		lines := strings.SplitAfter(string(journal), "\n")
		testkit.Must(t, os.WriteFile(path+".claims", []byte(strings.Join(lines[:len(lines)-2], "")+`{"page":`), 0o600))
		testkit.Must(t, os.Chtimes(path+".claims", time.Time{}, time.Now().Add(-72*time.Hour)))
	}
	for range 2 {
		call(t, args...)
		lines := strings.Fields(string(enginetest.Must(os.ReadFile(path))))
		sameIDs(t, lines[1:], want)
	}
	putCampaign(t, c, "c", 0, 20_001)
	if failure(t, "move it away", args...); claimed() != 20_000 {
		t.Error("a refused run claimed an id")
	}
}
