package render

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/uniques-dev/uniques/api"
)

// Counter writes a row for the page, if there is one, and one for the site.
func Counter(w io.Writer, counter api.Counter, style Style) error {
	if style.Format == JSON {
		return WriteJSON(w, counter, style)
	}
	rows := [][]string{{"of", "events", "uniques", "exact"}}
	add := func(name string, total api.CounterTotal) {
		rows = append(rows, []string{name, style.number(total.Events), style.number(total.Uniques), strconv.FormatBool(total.Exact)})
	}
	if counter.Page != nil {
		add("page", *counter.Page)
	}
	add("site", counter.Site)
	return writeRows(w, style, 1, rows)
}

// Badge writes a small SVG image of the page's visitors, or with no page the site's.
func Badge(w io.Writer, counter api.Counter) error {
	total := cmp.Or(counter.Page, &counter.Site)
	figure := Grouped(total.Uniques)
	if !total.Exact {
		figure = "~" + figure
	}
	const labelWidth, digitWidth, padding = 54, 7, 12
	width := digitWidth*len(figure) + padding
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="visitors: %[2]s">
<rect width="%[1]d" height="20" rx="3" fill="#444"/><rect x="%[3]d" width="%[4]d" height="20" rx="3" fill="#1a66c2"/>
<g fill="#fff" font-family="Verdana,sans-serif" font-size="11" text-anchor="middle"><text x="%[5]d" y="14">visitors</text><text x="%[6]d" y="14">%[2]s</text></g>
</svg>
`, labelWidth+width, figure, labelWidth, width, labelWidth/2, labelWidth+width/2)
	return err
}
