package dashboard

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/render"
)

func exact(events, uniques int64) api.Count {
	return api.Count{Events: &events, Uniques: uniques, Exact: true, Low: uniques, High: &uniques}
}

func estimate(events, uniques int64) api.Count {
	return api.Count{Events: &events, Uniques: uniques, Low: uniques * 98 / 100, High: new(uniques * 102 / 100)}
}

func TestWritePage(t *testing.T) {
	page := map[string]string{"page": "<script>x</script>"}
	many := make([]api.Row, maxReportRows+3)
	for _, c := range []struct {
		reply     api.CountReply
		hasPeriod bool
		by        []string
		want      []string
	}{
		{api.CountReply{Total: exact(30, 10), NoID: 5, Skipped: 2}, false, nil, []string{">10<", ">30<", ">2.50<", "not counted: 2.", "Every number here is exact"}},
		{api.CountReply{Total: api.Count{Uniques: 5000, Low: 4900, High: new(int64(5100))}}, false, nil, []string{">~5,000<", "4,900 to 5,100", ">unknown<", "marks an estimate"}},
		{api.CountReply{Rows: []api.Row{{Period: "2026-W27", Count: estimate(9000, 5000)}, {Period: "2026-W28"}}}, true, nil, []string{"Week of 29 Jun 2026</th>", "Week of 6 Jul 2026 <small>unfinished", `class="band"`, "0 or more"}},
		{api.CountReply{Rows: []api.Row{{By: page, Count: exact(2, 1)}, {Other: true}}}, false, []string{"page"}, []string{"<bdi>&lt;script&gt;x", "(other)"}},
		{api.CountReply{Rows: []api.Row{{Period: "2026-07", By: page, Count: exact(2, 1)}}}, true, []string{"page"}, []string{"&lt;/script&gt;, July 2026, unfinished: 1</text>"}},
		{api.CountReply{}, true, nil, []string{"Period"}},
		{api.CountReply{Rows: many}, false, []string{"page"}, []string{"leaves out the last 3 rows"}},
	} {
		var out strings.Builder
		if err := writePage(&out, "<script>", render.CountOf(c.reply, c.hasPeriod, c.by), time.Date(2026, 7, 7, 0, 0, 0, 0, time.UTC)); err != nil {
			t.Fatal(err)
		}
		_, body, _ := strings.Cut(out.String(), "<body")
		for _, want := range c.want {
			if !strings.Contains(body, want) || strings.Contains(out.String(), "<script") {
				t.Errorf("no %q, or a script, in %.3000s", want, body)
			}
		}
	}
}

func TestChange(t *testing.T) {
	for _, c := range []struct {
		now, before api.Count
		want        string
	}{
		{exact(1, 110), exact(1, 100), "&{up 10% 100}"},
		{exact(1, 99), exact(1, 100), "&{down 1.0% 100}"},
		{exact(1, 100), exact(1, 100), "&{level no change 100}"},
		{exact(1, 100), exact(0, 0), "<nil>"},
		{estimate(1, 10_100), estimate(1, 10_000), "&{level no clear change ~10,000}"},
		{estimate(1, 5000), estimate(1, 10_000), "&{down ~50% ~10,000}"},
		{api.Count{Uniques: 50, Low: 50}, exact(1, 100), "&{level no clear change 100}"},
	} {
		figures := headline(api.CountReply{Total: c.now})
		setChanges(figures, api.CountReply{Total: c.now}, api.CountReply{Total: c.before}, false)
		if got := strings.Replace(fmt.Sprint(figures[0].Change), " }", "}", 1); got != c.want {
			t.Errorf("%d after %d: %s, want %s", c.now.Uniques, c.before.Uniques, got, c.want)
		}
	}
}

func TestAPageSaysWhatItCovers(t *testing.T) {
	weeks := []api.Row{{Period: "2026-W24", Count: exact(12, 12)}, {Period: "2026-W25", Count: exact(80, 80)}}
	hours := []api.Row{{Period: "2025-10-26T02:00+02:00", Count: exact(1, 1)}, {Period: "2025-10-26T02:00+01:00", Count: exact(1, 1)}}
	month := api.Selection{Last: "24d"}
	for _, c := range []struct {
		rows  []api.Row
		asked api.CountQuery
		want  []string
	}{
		{weeks, api.CountQuery{Selection: month, Per: "week"}, []string{
			"14 Jun – 7 Jul 2026.", "Each row covers one week.", "Made on 7 Jul 2026, 02:00. Times are in Europe/Berlin.",
			"Week of 8 Jun 2026 <small>in part", "Week of 15 Jun 2026</th>",
		}},
		{weeks, api.CountQuery{Selection: month, Per: "week", Rolling: 4}, []string{"covers the 4 weeks that end with", "Week of 8 Jun 2026</th>"}},
		{nil, api.CountQuery{Selection: month}, []string{"14 Jun – 7 Jul 2026.", "Europe/Berlin"}},
		{hours, api.CountQuery{Per: "hour"}, []string{"02:00 &#43;02:00</th>", "02:00 &#43;01:00</th>"}},
	} {
		count := render.CountOf(api.CountReply{Rows: c.rows, TZ: "Europe/Berlin"}, c.asked.Per != "", nil)
		count.Asked = c.asked
		var out strings.Builder
		if err := writePage(&out, "", count, time.Date(2026, 7, 7, 0, 0, 0, 0, time.UTC)); err != nil {
			t.Fatal(err)
		}
		_, body, _ := strings.Cut(out.String(), "<body")
		for _, want := range c.want {
			if !strings.Contains(body, want) {
				t.Errorf("no %q in %.600s", want, body)
			}
		}
	}
}
