//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
)

var audienceWorkloads = []workload{
	{name: "audience/frequency", run: (*bench).frequency},
	{name: "audience/lifecycle", run: (*bench).lifecycle},
	{name: "audience/overlap", run: (*bench).estimatedOverlap},
	{name: "audience/hits", run: (*bench).hits},
}

// withDays gives us, Redis and a table t(day, id) of DuckDB's the same days, each 1M of 100M integers. Its first day is 0.
func (b *bench) withDays(days int, use func(ours *ourServer, peer *redisServer, table duckTable) error) error {
	return b.pair(exactMode, unsynced, func(ours *ourServer, peer *redisServer) error {
		table, rowsPath := duckTable(filepath.Join(peer.dir, "t.duckdb")), filepath.Join(peer.dir, "t.csv")
		file, err := os.Create(rowsPath)
		if err != nil {
			return err
		}
		random, rows := rand.New(rand.NewPCG(1, 1)), bufio.NewWriter(file)
		for n := days; n >= 1 && err == nil; n-- {
			ids, bitmap := choose(random, b.scaled(1e6), b.scaled(100e6), decimal)
			day := strconv.Itoa(days-n) + ","
			_, _ = rows.WriteString(day + strings.Join(ids, "\n"+day) + "\n") // Flush has the error
			err = errors.Join(ours.loadDay(n, ids), peer.Set(background, "uv:"+date(n), bitmap, 0).Err())
		}
		if err := errors.Join(err, rows.Flush(), file.Close()); err != nil {
			return err
		}
		if _, err := table.run("CREATE TABLE t AS FROM read_csv('" + rowsPath + "', columns = {day: 'UTINYINT', id: 'INTEGER'});"); err != nil {
			return err
		}
		settle()
		return use(ours, peer, table)
	})
}

// duckTable is the path of a database of DuckDB's.
type duckTable string

func (t duckTable) run(script string) (string, error) {
	cmd := exec.Command("duckdb", "-bail", "-csv", "-noheader", string(t))
	cmd.Stdin = strings.NewReader(script)
	printed, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("duckdb: %w: %s", err, printed)
	}
	return string(printed), nil
}

// time checks a query's rows, and returns the time that DuckDB itself gives for it, once the table is in its memory.
func (t duckTable) time(name, query, want string) (side, error) {
	printed, err := t.run("CREATE TEMP TABLE warm AS SELECT sum(day), sum(id) FROM t;\n.timer on\n" + query + ";")
	timer := regexp.MustCompile(`Run Time.*\n`)
	if rows := strings.ReplaceAll(timer.ReplaceAllString(printed, ""), "\r", ""); err == nil && rows != want {
		err = fmt.Errorf("%s gives %.200q, and we give %.200q", name, rows, want)
	}
	return side{name, time.Duration(numberAfter("real", printed) * float64(time.Second)), 0}, err
}

func (b *bench) frequency() error {
	return b.withDays(30, func(ours *ourServer, _ *redisServer, table duckTable) error {
		regulars := api.Set{Stream: "s", Behavior: api.Behavior{MinDays: new(3)}}
		body, _ := json.Marshal(regulars) // it has only plain values
		times, err := medians(11, asker{ours.process, func(int) message { return httpMessage("POST", "/v1/sets/count", body) }},
			asker{ours.process, func(int) message { return httpMessage("GET", "/v1/streams/s/frequency", nil) }})
		size, sizeErr := ours.CountSet(background, regulars)
		reply, frequencyErr := ours.Frequency(background, "s", api.Selection{})
		var rows string
		for _, row := range reply.Rows {
			rows += fmt.Sprintf("%d,%d\n", row.Days, row.Uniques)
		}
		// No id is in the table twice for a day, so DuckDB need not count distinct days.
		const daysOfEach = "(SELECT count(*) AS days FROM t GROUP BY id)"
		minDays, minDaysErr := table.time("DuckDB", "SELECT count(*) FROM "+daysOfEach+" WHERE days >= 3", fmt.Sprintln(size.Uniques))
		histogram, histogramErr := table.time("DuckDB", "SELECT days, count(*) FROM "+daysOfEach+" GROUP BY days ORDER BY days", rows)
		if err := errors.Join(err, sizeErr, frequencyErr, minDaysErr, histogramErr); err != nil {
			return err
		}
		compare("min_days over 30 days, each 1M of 100M integers", once, side{"uniques", times[0], 0}, minDays)
		compare("frequency over those days", once, side{"uniques", times[1], 0}, histogram)
		return nil
	})
}

func (b *bench) lifecycle() error {
	const days = 90
	return b.withDays(days, func(ours *ourServer, peer *redisServer, table duckTable) error {
		// The new ids of a day are the growth of all who have been seen.
		var recipe message
		recipe.command("DEL", "seen")
		for n := days; n >= 1; n-- {
			today := "uv:" + date(n)
			recipe.command("BITCOUNT", today)
			recipe.command("BITOP", "AND", "retained", today, "uv:"+date(n+1))
			recipe.command("BITCOUNT", "retained")
			recipe.command("BITOP", "OR", "seen", "seen", today)
			recipe.command("BITCOUNT", "seen")
		}
		times, err := medians(3, asker{ours.process, func(int) message { return httpMessage("GET", "/v1/streams/s/lifecycle?per=day", nil) }},
			asker{peer.process, func(int) message { return recipe }})
		reply, lifecycleErr := ours.Lifecycle(background, "s", api.Selection{}, "day")
		var rows string
		var seen int64
		for day, row := range reply.Rows {
			rows, seen = rows+fmt.Sprintf("%d,%d,%d,%d\n", day, row.Active, row.New, row.Retained), seen+row.New
		}
		window, windowErr := table.time("DuckDB, a window", `SELECT day, count(*), count(*) FILTER (before IS NULL), count(*) FILTER (before + 1 = day)
FROM (SELECT day, lag(day) OVER (PARTITION BY id ORDER BY day) AS before FROM t) GROUP BY day ORDER BY day`, rows)
		join, joinErr := table.time("DuckDB, a join", `SELECT day, active, coalesce(fresh, 0), coalesce(retained, 0) FROM (SELECT day, count(*) AS active FROM t GROUP BY day)
LEFT JOIN (SELECT day, count(*) AS fresh FROM (SELECT min(day) AS day FROM t GROUP BY id) GROUP BY day) USING (day)
LEFT JOIN (SELECT a.day, count(*) AS retained FROM t a JOIN t b ON a.id = b.id AND a.day = b.day + 1 GROUP BY a.day) USING (day) ORDER BY day`, rows)
		if err := errors.Join(err, lifecycleErr, windowErr, joinErr, agree("all seen", seen, peer.BitCount(background, "seen", nil).Val())); err != nil {
			return err
		}
		compare("lifecycle of 90 days, each 1M of 100M integers", once, side{"uniques", times[0], 0}, window, join, side{"Redis BITOP, BITCOUNT", times[1], 0})
		return nil
	})
}

func (b *bench) estimatedOverlap() error {
	ours, err := b.startOurs(client.StreamSettings{})
	if err != nil {
		return err
	}
	defer ours.remove()
	random := rand.New(rand.NewPCG(1, 1))
	for n := 14; n >= 1; n-- {
		ids, _ := choose(random, b.scaled(100e3), b.scaled(2e6), decimal)
		if err := ours.loadDay(n, ids); err != nil {
			return err
		}
	}
	settle()
	ask := func(set api.Set) asker {
		body, _ := json.Marshal(set) // it has only plain values
		return asker{ours.process, func(int) message { return httpMessage("POST", "/v1/sets/count", body) }}
	}
	for work, days := range map[string]int{"the estimated overlap of two days": 1, "the estimated overlap of two weeks": 7} {
		older := api.Set{Stream: "s", Selection: api.Selection{From: date(2 * days), To: date(days + 1)}}
		newer := api.Set{Stream: "s", Selection: api.Selection{From: date(days), To: date(1)}}
		times, err := medians(501, ask(api.Set{All: []api.Set{older, newer}, Estimate: true}), ask(older), ask(newer))
		if err != nil {
			return err
		}
		compare(work, once, side{"uniques", times[0], 0}, side{"uniques, the two counts", times[1] + times[2], 0})
	}
	return nil
}

// hits sends the same views to the two routes, in turns. They all come from one address, so its limit is lifted.
func (b *bench) hits() error {
	const origin, turns = "https://blog.example", 4
	settings := sketches.settings()
	settings.Web = &api.Web{Origins: []string{origin}}
	ours, err := b.startOurs(settings, "--web-rate", "2000000000")
	if err != nil {
		return err
	}
	defer ours.remove()
	var hits, events []message
	for _, v := range b.recentVisits(b.scaled(200e3), day) {
		hit := httpMessage("POST", "/v1/streams/s/hit", fmt.Appendf(nil, `{"visitor":%q,"page":%q}`, sketches.id(v.user), v.path()))
		hit.bytes = []byte(strings.Replace(string(hit.bytes), "\r\n", "\r\nOrigin: "+origin+"\r\n", 1))
		hits, events = append(hits, hit), append(events, postEvents(fmt.Appendf(nil, `{"user":%q,"page":%q}`, sketches.id(v.user), v.path())))
	}
	var took [2]time.Duration
	for turn := range turns {
		for i, all := range [][]message{hits, events} {
			own, err := ours.send(64, all[turn*len(all)/turns:(turn+1)*len(all)/turns])
			if err != nil {
				return err
			}
			took[i] += own
		}
	}
	reply, err := ours.Count(background, "s", api.CountQuery{})
	if err != nil {
		return err
	}
	compare("a website's hits, 64 connections", amount{len(hits), "views"}, side{"uniques", took[0], 0}, side{"uniques, the events route", took[1], 0})
	return agree("events", *reply.Total.Events, int64(2*len(hits)))
}
