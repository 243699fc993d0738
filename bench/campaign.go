//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/uniques-dev/uniques/client"
)

var campaignWorkloads = []workload{
	{name: "campaign/phones", run: func(b *bench) error { return b.pair(client.StreamSettings{}, synced, b.campaign) }},
}

// phone returns the nth of a series of different mobile numbers, strewn over 4.3 billion.
func phone(n int) string { return "+86" + decimal(13_000_000_000+scramble(uint64(n), 32)) }

// loadPhones gives both sides the numbers from one place in the series to another.
func loadPhones(peer *redisServer, key string, from, to int, upload func(file io.Reader) (client.UploadReply, error)) error {
	var file bytes.Buffer
	err := peer.load(func(emit func(message)) {
		for first := from; first < to; first += 10_000 {
			args := []string{"SADD", key}
			for n := first; n < min(first+10_000, to); n++ {
				args = append(args, phone(n))
				file.WriteString(args[len(args)-1] + "\n")
			}
			var m message
			m.command(args...)
			emit(m)
		}
	})
	reply, uploadErr := upload(&file)
	return errors.Join(err, uploadErr, agree(key, reply.Size, peer.SCard(background, key).Val()))
}

// loadCampaign returns the keys of Redis's audience, and then of the sets that are taken from it.
func (b *bench) loadCampaign(ours *ourServer, peer *redisServer) (keys []string, err error) {
	audience, blocked, daily := b.scaled(30e6), b.scaled(1e6), b.scaled(500e3)
	for name, span := range map[string][2]int{"audience": {0, audience}, "blocked": {audience - blocked, audience}} {
		err = errors.Join(err, loadPhones(peer, name, span[0], span[1], func(file io.Reader) (client.UploadReply, error) {
			return ours.PutList(background, name, file, client.Upload{})
		}))
	}
	_, channelErr := ours.PutChannel(background, "sms", client.ChannelSettings{OncePer: "30d", Blocklists: []string{"blocked"}})
	_, campaignErr := ours.PutCampaign(background, "c", client.CampaignSettings{Channel: "sms", Audience: client.Set{List: "audience"}})
	keys, err = []string{"audience", "blocked"}, errors.Join(err, channelErr, campaignErr)
	for day := 0; day < 30 && err == nil; day++ {
		keys = append(keys, "sent:"+date(day))
		err = loadPhones(peer, "sent:"+date(day), day*daily, (day+1)*daily, func(file io.Reader) (client.UploadReply, error) {
			return ours.AddSends(background, "sms", "", date(day), file, client.Upload{})
		})
	}
	return keys, err
}

func (b *bench) campaign(ours *ourServer, peer *redisServer) error {
	keys, err := b.loadCampaign(ours, peer)
	disk, stopErr := ours.stopAndMeasure()
	if err := errors.Join(err, stopErr, ours.restart()); err != nil {
		return err
	}
	space := peer.usedMB()
	// Ours is asked once after a start, with nothing in its cache.
	start := time.Now()
	reach, err := ours.Reach(background, "c")
	ourTime, start := time.Since(start), time.Now()
	reachable, peerErr := peer.SDiffStore(background, "reachable", keys...).Result()
	peerTime := time.Since(start)
	if err := errors.Join(err, peerErr, agree("the reach", reach.Reachable, reachable)); err != nil {
		return err
	}
	compare("reach of 30M phones, less 30 days of 500k and 1M blocked", once, side{"uniques", ourTime, disk}, side{"Redis SDIFFSTORE", peerTime, space})
	return claimAll(ours, peer, reachable)
}

// claimAll reads both sides' ids as bytes, since turning them into strings is the same work for either.
func claimAll(ours *ourServer, peer *redisServer, reachable int64) error {
	const pageIDs = 10_000
	ourConn, ourErr := ours.dial()
	peerConn, peerErr := peer.dial()
	if err := errors.Join(ourErr, peerErr); err != nil {
		return err
	}
	defer func() { _, _ = ourConn.Close(), peerConn.Close() }() // all has been read
	var pages []time.Duration
	var ourTime, peerTime time.Duration
	var claimed, popped int64
	for claimed < reachable {
		start := time.Now()
		n, err := ourConn.claim(len(pages), pageIDs)
		pages = append(pages, time.Since(start))
		ourTime, start = ourTime+pages[len(pages)-1], time.Now()
		m, popErr := peerConn.popAndAdd("reachable", "sent:"+date(0), pageIDs)
		peerTime, claimed, popped = peerTime+time.Since(start), claimed+n, popped+m
		if err := errors.Join(err, popErr, agree("the claimed", claimed, popped)); err != nil {
			return err
		}
	}
	compare("claiming them all in pages of 10,000", once, side{"uniques", ourTime, 0}, side{"Redis SPOP, SADD", peerTime, 0})
	tenth := len(pages)/10 + 1
	compare("a page of those", once, side{"the very last", pages[len(pages)-1], 0},
		side{"the last tenth", quantile(slices.Clone(pages[len(pages)-tenth:]), 0.5), 0}, side{"the first tenth", quantile(pages[:tenth], 0.5), 0})
	return nil
}

func (c *connection) claim(page, limit int) (ids int64, err error) {
	body := fmt.Sprintf(`{"limit":%d}`, limit)
	if _, err := fmt.Fprintf(c, "POST /v1/campaigns/c/claim HTTP/1.1\r\nHost: localhost\r\nIdempotency-Key: %d\r\nContent-Length: %d\r\n\r\n%s", page, len(body), body); err != nil {
		return 0, err
	}
	response, err := http.ReadResponse(c.r, nil)
	if err != nil {
		return 0, err
	}
	reply := make([]byte, max(response.ContentLength, 0))
	if _, err = io.ReadFull(response.Body, reply); response.StatusCode != http.StatusOK {
		err = errors.New(string(reply))
	}
	return int64(bytes.Count(reply, []byte("+"))), errors.Join(err, response.Body.Close())
}

// popAndAdd sends the members back just as they came, which spares the client all parsing.
func (c *connection) popAndAdd(from, to string, limit int) (ids int64, err error) {
	var pop message
	pop.command("SPOP", from, fmt.Sprint(limit))
	if err := c.exchangeLine(pop, &ids); err != nil || ids == 0 {
		return 0, errors.Join(err, errors.New("nothing was popped"))
	}
	head := fmt.Appendf(nil, "*%d\r\n$4\r\nSADD\r\n$%d\r\n%s\r\n", ids+2, len(to), to)
	add := append(head, make([]byte, int(ids)*len("$14\r\n"+phone(0)+"\r\n"))...)
	if _, err := io.ReadFull(c.r, add[len(head):]); err != nil {
		return 0, err
	}
	err = c.exchangeLine(message{bytes: add}, &ids)
	return ids, err
}

// exchangeLine reads the number in the first line of Redis's reply.
func (c *connection) exchangeLine(m message, number *int64) error {
	if _, err := c.Write(m.bytes); err != nil {
		return err
	}
	line, err := c.r.ReadString('\n')
	if err == nil {
		if _, err = fmt.Sscan(line[1:], number); err != nil {
			err = errors.New(line)
		}
	}
	return err
}
