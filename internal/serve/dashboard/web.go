// Package dashboard renders the dashboard's pages on the server, and a count as a page of its own
// for --html. It asks the [Engine] what the API would, so its numbers are the API's. Package httpapi
// decides who may see it.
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
		"inputType": inputType,
		"asset":     func(name string) string { return "assets/" + assetVersion() + "/" + name },
	}).ParseFS(templateFiles, "templates/*.html"))
})
