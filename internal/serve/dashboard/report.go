package dashboard

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/render"
)

// maxReportRows keeps a page small enough to send and to open.
const maxReportRows = 10_000

type reportPage struct {
	Title             string
	CSS               template.CSS
	CSSHash           string
	Reply             api.CountReply
	Figures           []figure
	Table             table
	RowsLeftOut       int64
	Dates, Rows, Made string // what was counted, what a row covers, and when
	caveats
}

// WritePage writes a count as one page, which has no script and fetches nothing.
// Past 10,000 rows it says how many it leaves out.
func WritePage(w io.Writer, title string, count *render.Count) error {
	return writePage(w, title, count, time.Now())
}

func writePage(w io.Writer, title string, count *render.Count, now time.Time) error {
	hash := sha256.Sum256([]byte(styles()))
	page := reportPage{
		Title: title, CSS: template.CSS(styles()), CSSHash: base64.StdEncoding.EncodeToString(hash[:]),
		Reply: count.Reply, Figures: headline(count.Reply),
	}
	var rows []api.Row
	if count.HasPeriod || len(count.By) > 0 {
		err := count.EachRow(func(row api.Row) error {
			if len(rows) == maxReportRows {
				page.RowsLeftOut++
			} else {
				rows = append(rows, cloneRow(row))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	page.Table = newTable(rows, count.HasPeriod, count.By)
	page.noteReply(api.CountReply{Total: count.Reply.Total, Rows: rows, Warnings: count.Reply.Warnings})
	if err := page.describeTime(count.Asked, now); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := templates().ExecuteTemplate(out, "report", page); err != nil {
		return err
	}
	return out.Flush()
}

// describeTime spells out what "last 30d" meant, since the page is read on a later day, and marks the periods that are not whole.
func (p *reportPage) describeTime(asked api.CountQuery, now time.Time) error {
	zone, err := period.LoadZone(cmp.Or(p.Reply.TZ, "UTC"))
	if err != nil {
		return err
	}
	within, err := period.ParseRange(asked.From, asked.To, asked.Last, zone, now)
	if err != nil {
		return err
	}
	shown := period.Never
	for i, row := range p.Table.Rows {
		span, err := period.ParseRange(row.Period, row.Period, "", zone, now)
		if err != nil || row.Period == "" {
			continue
		}
		shown = shown.Join(span)
		if asked.Rolling > 1 { // a window reaches back before the range, so only its end can be cut
			span.Start = max(span.Start, within.Start)
		}
		p.Table.Rows[i].Partial = whyPartial(span, within, now.Unix())
	}
	if !shown.IsEmpty() {
		within = within.Or(shown)
	}
	p.Dates = spanText(within, zone)
	p.Made = now.In(zone).Format("2 Jan 2006, 15:04") + ". Times are in " + zone.String()
	if asked.Rolling > 1 {
		p.Rows = fmt.Sprintf("the %d %ss that end with the one it names", asked.Rolling, asked.Per)
	} else if asked.Per != "" {
		p.Rows = "one " + asked.Per
	}
	return nil
}

// spanText words a span whose ends may be open.
func spanText(span period.Span, zone *time.Location) string {
	const layout = "2 Jan 2006, 15:04"
	switch {
	case span == period.Always:
		return "All dates"
	case span.Start == period.Always.Start:
		return "Up to " + time.Unix(span.End-1, 0).In(zone).Format(layout)
	case span.End == period.Always.End:
		return "From " + time.Unix(span.Start, 0).In(zone).Format(layout)
	}
	return rangeIn(zone, span, false).String()
}

// cloneRow copies what a source of rows may use again for the next one.
func cloneRow(row api.Row) api.Row {
	row.By = maps.Clone(row.By)
	if row.Events != nil {
		row.Events = new(*row.Events)
	}
	if row.High != nil {
		row.High = new(*row.High)
	}
	return row
}
