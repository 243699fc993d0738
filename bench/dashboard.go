//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/render"
)

var dashboardWorkloads = []workload{{name: "dashboard/open", run: (*bench).openDashboard}}

// openDashboard gives both streams the same traffic a day, so they differ only in days and pages.
func (b *bench) openDashboard() error {
	var servers [2]*ourServer
	for i, size := range []struct{ days, pages int }{{400, 100_000}, {30, 1000}} {
		s, err := b.startOurs(sketches.settings())
		if err != nil {
			return err
		}
		defer s.remove()
		servers[i] = s
		if err := s.loadVisits(size.days, b.scaled(50e3), b.scaled(200e3), size.pages); err != nil {
			return err
		}
	}
	settle()
	var times [2][]time.Duration
	var transferred int
	for round := range 31 {
		for i, s := range servers {
			// The streams are live, so no answer could be kept from the round before.
			if _, err := s.Send(background, "s", "", client.Event{"user": fmt.Sprint("new-", round), "page": "/new"}); err != nil {
				return err
			}
			start := time.Now()
			page, size, err := s.firstView()
			times[i], transferred = append(times[i], time.Since(start)), max(transferred, size)
			if err == nil && round == 0 {
				err = s.checkView(page)
			}
			if err != nil {
				return err
			}
		}
	}
	compare("open the dashboard on 30 days", once,
		side{"uniques, 400 days and 100,000 pages", quantile(times[0], 0.5), 0}, side{"uniques, 30 days and 1,000 pages", quantile(times[1], 0.5), 0})
	fmt.Printf("| the first view, with its styles, script and icon | uniques | %.0f KB | | | |\n", float64(transferred)/1e3)
	return nil
}

func (s *ourServer) loadVisits(days, perDay, users, pages int) error {
	return s.load(func(emit func(message)) {
		var batch []visit
		eachVisitOver(daysAgo(days-1), time.Since(daysAgo(days-1)), days*perDay, users, pages, func(v visit) {
			if batch = append(batch, v); len(batch) == 20_000 {
				emit(sketches.events(batch))
				batch = batch[:0]
			}
		})
		emit(sketches.events(batch))
	})
}

var assetLink = regexp.MustCompile(`<(?:link|script) [^>]*(?:href|src)="([^"]+)"`)

// firstView fetches what a browser with an empty cache does. The bytes include headers.
func (s *ourServer) firstView() (page string, bytes int, err error) {
	for paths := []string{""}; len(paths) > 0; paths = paths[1:] {
		response, err := s.HTTP.Get(s.Server + "/" + paths[0])
		if err != nil {
			return "", 0, err
		}
		var header strings.Builder
		body, err := io.ReadAll(response.Body)
		if err = errors.Join(err, response.Body.Close(), response.Header.Write(&header)); err != nil || response.StatusCode != http.StatusOK {
			return "", 0, errors.Join(err, fmt.Errorf("/%s: %s", paths[0], response.Status))
		}
		if bytes += header.Len() + len(body); paths[0] == "" {
			page = string(body)
			for _, link := range assetLink.FindAllStringSubmatch(page, -1) {
				paths = append(paths, link[1])
			}
		}
	}
	return page, bytes, nil
}

// checkView makes sure that what was timed is the whole view, with its top pages.
func (s *ourServer) checkView(page string) error {
	reply, err := s.Count(background, "s", client.CountQuery{Selection: client.Selection{Last: "30d"}, By: "page", Top: 10})
	for _, row := range append(reply.Rows, client.Row{Count: reply.Total}) {
		if !strings.Contains(page, render.Grouped(row.Uniques)+"<") {
			err = errors.Join(err, fmt.Errorf("the page lacks the %d uniques of %v", row.Uniques, row.By))
		}
	}
	return errors.Join(err, agree("rows", int64(len(reply.Rows)), 10))
}
