// Package web renders the dashboard, and a count as a page of its own.
// It reads through the client, so its numbers are the API's.
package web

import (
	"embed"
	"html/template"
	"sync"

	"github.com/uniques-dev/uniques/internal/chart"
	"github.com/uniques-dev/uniques/internal/report"
)

//go:embed templates
var templateFiles embed.FS

//go:embed assets/style.css
var pageCSS string

// styles starts with those of the chart, which has the colours of paper, ink and rules.
func styles() string { return chart.CSS + pageCSS }

// templates are parsed at first use, since most commands show no page.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"uniques": uniquesText, "events": eventsText, "interval": intervalText, "certainty": certainty, "period": periodName,
		"number": report.Grouped, "text": report.Printable, "percent": percent, "share": share, "bytes": bytesText,
	}).ParseFS(templateFiles, "templates/*.html"))
})
