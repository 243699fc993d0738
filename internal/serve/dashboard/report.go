package dashboard

import (
	"bufio"
	"crypto/sha256"
	"encoding/base64"
	"html/template"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/render"
)

// maxReportRows keeps a page small enough to send and to open.
const maxReportRows = 10_000

type reportPage struct {
	Title        string
	CSS          template.CSS
	CSSHash      string
	Reply        api.CountReply
	Figures      []figure
	Table        table
	RowsLeftOut  int64
	HasEstimates bool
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
		Reply: count.Reply, Figures: headline(count.Reply, nil),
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
	if zone, err := period.LoadZone(count.Reply.TZ); err == nil && count.HasPeriod {
		for i, row := range slices.Backward(rows) {
			if span, err := period.ParseRange("", row.Period, "", zone, now); err != nil || span.End <= now.Unix() {
				break
			}
			page.Table.Rows[i].Partial = unfinished
		}
	}
	page.HasEstimates = !count.Reply.Total.Exact || page.Table.HasEstimates()
	out := bufio.NewWriter(w)
	if err := templates().ExecuteTemplate(out, "report", page); err != nil {
		return err
	}
	return out.Flush()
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
