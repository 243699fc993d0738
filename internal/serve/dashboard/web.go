// Package dashboard renders the dashboard, and a count as a page of its own.
// It reads through the client, so its numbers are the API's.
package dashboard

import (
	"embed"
	"html/template"
	"sync"

	"github.com/uniques-dev/uniques/internal/render"
)

//go:embed templates
var templateFiles embed.FS

// templates are parsed at first use, since most commands show no page.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"uniques": uniquesText, "events": eventsText, "interval": intervalText, "certainty": certainty, "period": periodName,
		"number": render.Grouped, "text": render.Printable, "percent": percent, "share": share, "bytes": bytesText, "stored": storedInAll,
		"asset": func(name string) string { return "assets/" + assetVersion() + "/" + name },
	}).ParseFS(templateFiles, "templates/*.html"))
})
