//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
)

var allowWorkloads = []workload{
	{name: "allow/one", run: func(b *bench) error { return b.allowInCalls(b.scaled(100e3), 1, 64) }},
	{name: "allow/thousand", run: func(b *bench) error { return b.allowInCalls(b.scaled(1000), 1000, 4) }},
	{name: "allow/reach", run: (*bench).reachUnderCaps},
}

func threeCaps() []api.Cap {
	return []api.Cap{{Count: 1, Per: "1d"}, {Count: 3, Per: "7d"}, {Count: 6, Per: "30d"}}
}

// allowScript holds the same three rules, with a sorted set of send times for each id.
const allowScript = `
local now, day, results = tonumber(ARGV[1]), 86400000, {}
for i, key in ipairs(KEYS) do
  results[i] = 0
  redis.call('ZREMRANGEBYSCORE', key, 0, now - 30*day)
  if redis.call('ZCARD', key) < 6 and redis.call('ZCOUNT', key, now - 7*day, '+inf') < 3 and redis.call('ZCOUNT', key, now - day, '+inf') < 1 then
    redis.call('ZADD', key, now, now)
    redis.call('PEXPIRE', key, 30*day)
    results[i] = 1
  end
end
return redis.status_reply(table.concat(results))`

// allowInCalls gives both sides new numbers, so that every one is allowed and stored.
func (b *bench) allowInCalls(calls, idsACall, connections int) error {
	port, err := freePort()
	if err != nil {
		return err
	}
	respAddress := "127.0.0.1:" + port
	return b.pair(client.StreamSettings{}, synced, func(ours *ourServer, peer *redisServer) error {
		_, err := ours.PutChannel(background, "sms", client.ChannelSettings{Caps: threeCaps()})
		script, loadErr := peer.ScriptLoad(background, allowScript).Result()
		if err := errors.Join(err, loadErr); err != nil {
			return err
		}
		var ids []string
		overHTTP, overRESP, scripted := batch{process: ours.process}, batch{process: &process{address: respAddress}}, batch{process: peer.process}
		for call := range 2 * calls {
			ids = ids[:0]
			for i := range idsACall {
				ids = append(ids, phone(call*idsACall+i))
			}
			var allow, eval message
			if call%2 == 0 {
				body, _ := json.Marshal(api.AllowQuery{IDs: ids}) // it has only plain values
				overHTTP.messages = append(overHTTP.messages, httpMessage("POST", "/v1/channels/sms/allow", body))
			} else {
				allow.command(append([]string{"UQ.ALLOW", "sms"}, ids...)...)
				allow.commands += idsACall // the lines of its array
				overRESP.messages = append(overRESP.messages, allow)
			}
			eval.command(append(append([]string{"EVALSHA", script, fmt.Sprint(idsACall)}, ids...), fmt.Sprint(time.Now().UnixMilli()))...)
			scripted.messages = append(scripted.messages, eval)
		}
		times, err := inRounds(4, connections, overHTTP, overRESP, scripted)
		why, whyErr := ours.ChannelWhy(background, "sms", ids[0])
		disk, stopErr := ours.stopAndMeasure()
		if err := errors.Join(err, whyErr, stopErr, agree("the sends", int64(len(why.Sends)), peer.ZCard(background, ids[0]).Val())); err != nil {
			return err
		}
		// Redis has had both halves of the ids.
		work := fmt.Sprintf("allow of %d under three rules, %d connections, synced", idsACall, connections)
		theirs := side{"Redis script", total(times[2]) / 2, peer.usedMB()}
		compare(work+", over HTTP", amount{calls * idsACall, "ids"}, side{"uniques", total(times[0]), disk}, theirs)
		compare(work+", by UQ.ALLOW", amount{calls * idsACall, "ids"}, side{"uniques", total(times[1]), disk}, theirs)
		return nil
	}, "--resp", respAddress)
}

// reachUnderCaps compares a reach under three rules with one under once_per, on the same sends.
// Those of a day go to a thirtieth of the audience, drawn from half of it, so the same numbers come again.
func (b *bench) reachUnderCaps() error {
	ours, err := b.startOurs(client.StreamSettings{})
	if err != nil {
		return err
	}
	defer ours.remove()
	audience, random := b.scaled(30e6), rand.New(rand.NewPCG(1, 1))
	var file bytes.Buffer
	for n := range audience {
		file.WriteString(phone(n) + "\n")
	}
	_, listErr := ours.PutList(background, "audience", &file, client.Upload{})
	_, channelErr := ours.PutChannel(background, "sms", client.ChannelSettings{})
	_, campaignErr := ours.PutCampaign(background, "c", client.CampaignSettings{Channel: "sms", Audience: client.Set{List: "audience"}})
	err = errors.Join(listErr, channelErr, campaignErr)
	days := make([]uint32, audience/2+1) // for each number, a bit for each day ago
	for n := 0; n < 30 && err == nil; n++ {
		ids, _ := choose(random, b.scaled(1e6), len(days), func(drawn uint64) string {
			days[drawn] |= 1 << n
			return phone(int(drawn))
		})
		_, err = ours.AddSends(background, "sms", "", date(n), strings.NewReader(strings.Join(ids, "\n")), client.Upload{})
	}
	if err != nil {
		return err
	}
	var capped [2]int64
	for _, sent := range days {
		// A day's sends count as at its end, so 24 hours reach into yesterday, and 7 days into the eighth.
		if sent&3 != 0 || bits.OnesCount8(uint8(sent)) >= 3 || bits.OnesCount32(sent) >= 6 {
			capped[0]++
		}
		capped[1] += int64(min(sent, 1))
	}
	settle()
	sides := []side{{name: "uniques, under three rules"}, {name: "uniques, under once_per"}}
	for i, caps := range [][]api.Cap{threeCaps(), {}} {
		_, putErr := ours.PutChannel(background, "sms", client.ChannelSettings{Caps: caps})
		reach, reachErr := ours.Reach(background, "c")
		times, err := medians(7, asker{ours.process, func(int) message { return httpMessage("GET", "/v1/campaigns/c/reach", nil) }})
		if err := errors.Join(putErr, reachErr, err, agree("the capped", reach.Capped, capped[i])); err != nil {
			return err
		}
		sides[i].time = times[0]
	}
	compare("reach of 30M phones, with 30 days of 1M sends", once, sides...)
	return nil
}
