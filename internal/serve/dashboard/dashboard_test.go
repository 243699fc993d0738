package dashboard_test

import (
	"html"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/testkit"
)

var tag = regexp.MustCompile(`<[^>]*>`)

func wordsOf(page string) string {
	return strings.Join(strings.Fields(html.UnescapeString(tag.ReplaceAllString(page, " "))), " ")
}

func TestAddresses(t *testing.T) {
	s := newSite(t, auth.Tokens{}).fill()
	s.stream("old", api.StreamSettings{By: []string{"page"}, MaxValues: new(2)},
		api.Event{"id": "1", "page": "/\xff", "time": "2015-05-17T10:00:00Z"}, api.Event{"id": "2", "time": "2015-05-17T10:00:00Z"},
		api.Event{"id": "3", "page": "/late", "time": "2015-05-17T11:00:00Z"}, api.Event{"time": "2015-05-20T10:00:00Z"})
	s.stream("months", api.StreamSettings{Keep: api.Keep{Day: "1d", Hour: "1h"}}, api.Event{"id": "1", "time": "2026-03-10T10:00:00Z"}, api.Event{"id": "1"})
	s.stream("pair", api.StreamSettings{Mode: "exact", ID: []string{"ip,agent"}}, api.Event{"ip": "a", "agent": "b"})
	s.stream("imported", api.StreamSettings{})
	must(s.Import(t.Context(), "imported", api.Import{Cells: []api.Cell{{Period: "2026-07-14", IDs: [][]byte{{1}, {2}}}}}))
	for query, want := range map[string]string{
		"":                                            "200 16 Jun – 15 Jul 2026 changes leave out today: 16 Jun – 14 Jul 2026 against 17 May – 14 Jun 2026",
		"utm_source=mail&last=1d":                     "200 15 Jul 2026 against 14 Jul 2026, 00:00 – 14:59|Uniques by hour hour 0|14:00 unfinished",
		"last=1mo":                                    "200 Jul 2026 changes leave out today: 1 Jul – 14 Jul 2026 against 1 Jun – 14 Jun 2026",
		"from=2026-06&to=2026-06":                     "200 Jun 2026 against May 2026, of which only a part has data|30-day actives|1 Jun – 30 Jun 2026",
		"from=2026-07-14T10&to=2026-07-14T11":         "200 14 Jul 2026, 10:00 – 11:59 against 14 Jul 2026, 08:00 – 09:59",
		"from=2026-06-01&to=2026-06-01":               "200 Uniques by day",
		"from=2026-07-01":                             "200 1 Jul – 15 Jul 2026",
		"to=2026-05-10":                               "200 6 May – 10 May 2026 with nothing counted in the period before",
		"last=all":                                    "200 6 May – 15 Jul 2026",
		"per=week":                                    "200 Week of 15 Jun 2026 in part|Week of 13 Jul 2026 unfinished",
		"from=2027-01&to=2027-01":                     "200 has not begun",
		"per=hour&last=14d":                           "200 keeps hours from 8 Jul 2026 14:00, all days and all months. So this is by day, and not by hour.",
		"per=year":                                    "200 No chart: unknown period",
		"from=1970-01-01&to=2030-12-31":               "200 No chart:|choose a shorter range",
		"where=page%3D/":                              "200 page is /|channel Uniques Events ads|with this filter: os.",
		"stream=old&where=page%3D/late":               "200 ~0+ May be too low|Events 0+ May be too low|more than max_values|+ marks",
		"view=campaigns":                              "200 no campaigns yet",
		"view=campaigns&campaign=x":                   "404 no campaign",
		"stream=imported&last=7d":                     "200 Uniques 2 Exact Events unknown|Events per visitor –|14 Jul 2026 2 unknown",
		"by=page":                                     "200 /11",
		"stream=old":                                  "200 17 May – 20 May 2015|leaves out 1 with no id|(other)|(empty)|/\\xff",
		"stream=old&where=page%3D/%5Cxff":             "200 Events 1+",
		"stream=months":                               "200 Uniques 1 Exact Events 2|Uniques by month|Not kept",
		"stream=pair&view=lookup&value=a&value=b":     "200 Yes a · b was seen",
		"stream=exact&view=lookup&value=x":            "200 No x was not seen in this range.",
		"view=storage":                                "200 Approx: exact up to 50 ids|In all",
		"where=page%3D/&where=page%3D/6":              "200 page is / × or page is /6",
		"stream=months&last=90d":                      "200 So of 17 Apr – 15 Jul 2026, this shows 14 Jul – 15 Jul 2026.",
		"stream=months&from=2026-03-10&to=2026-03-11": "200 So there is nothing to show for 10 Mar – 11 Mar 2026.",
		"stream=months&from=2026-03-10&to=2026-03-11&download=csv":     "422 nothing of this range is kept",
		"stream=exact&view=lookup&download=csv":                        "422 nothing to download",
		"stream=exact&view=lifecycle&per=hour":                         "422 cannot be shown by hour|day week month",
		"stream=exact&view=overlap&a_where=page%3D/&a_where=page%3D/6": "200 A: 17 May – 15 Jun 2026, where page is / or /6 B:",
		"stream=exact&view=overlap&last=7d&a_where=":                   "200 A: 2 Jul – 8 Jul 2026 B: 9 Jul – 15 Jul 2026",
		"stream=exact&view=overlap&last=2h":                            "200 B: 15 Jul 2026, 13:00 – 14:59",
		"stream=exact&view=overlap&b_to=2026-06-01&a_last=2d":          "200 A: 14 Jul – 15 Jul 2026 B: up to Mon 1 Jun 2026",
		"stream=exact&view=overlap&last=7d&a_to=today&b_to=today":      "422 last, from and to do not apply",
		"view=overlap":                  "200 In both ~|Estimate:|may not quite add up",
		"view=stickiness":               "200 Wed 15 Jul 2026 unfinished|marks an estimate",
		"stream=%3Cb%3E":                `404 there is no stream "<b>"|Choose a stream`,
		"view=nothing":                  "404 there is no view",
		"last=soon":                     `422 cannot read last "soon"|7 days`,
		"from=2026-07-02&to=2026-07-01": "422 is after",
		"from=%zz":                      "400 cannot read the address",
		"id=nobody":                     "422 has no id",
		"where=colour%3Dred":            "422 is not counted by|colour is red",
		"by=colour&download=csv":        "422 is not counted by",
		"view=retention":                "422 needs an exact stream",
		"stream=exact&view=retention&per=day&last=90d": "422 more than 62 days",
		"stream=exact&view=overlap&a_from=soon":        "422 cannot read the period|Selection A",
		"stream=exact&view=overlap&from=2027-01":       "200 In either",
		"stream=exact&view=retention&from=2027-01":     "200 First seen",
	} {
		s.expectWords(query, want)
	}
}

func TestTheCommandForAnEmptyStreamWorks(t *testing.T) {
	testkit.Program(t, "curl")
	shell, s := testkit.Program(t, "sh"), newSite(t, auth.Tokens{})
	if _, page := s.get(""); !strings.Contains(page, "uniques stream create site --id user --by page --server "+s.Server) {
		t.Errorf("with no stream: %s", wordsOf(page))
	}
	const name = `it's $(echo x) "新"`
	s.stream(name, api.StreamSettings{ID: []string{"user's"}, By: []string{"page", "page,`echo y`"}})
	_, page := s.get("stream=" + url.QueryEscape(name))
	command := html.UnescapeString(regexp.MustCompile(`<pre>(curl [^<]*)`).FindStringSubmatch(page)[1])
	if output, err := exec.Command(shell, "-c", command).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v %s", command, err, output)
	}
	if _, page = s.get(""); !strings.Contains(wordsOf(page), "Uniques 1 Exact") || strings.Contains(page, "(empty)") {
		t.Errorf("after %s: %s", command, wordsOf(page))
	}
}
