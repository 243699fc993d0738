package dashboard

import (
	"io"
	"mime"
	"net/http"
	"strings"
	"unicode"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/render"
)

// download writes the chart's rows, or with by a dimension's, as `query --csv` does. It writes nothing if it fails.
func (v *visit) download(w http.ResponseWriter) (err error) {
	var reply api.CountReply
	var per period.Grain
	var fields []string
	by := v.address.Get("by")
	if by != "" {
		fields = stream.Fields(by)
		reply, err = v.count(api.CountQuery{Selection: v.within.selection(), By: by})
	} else {
		reply, per, err = v.countPeriods()
	}
	if err != nil {
		return err
	}
	from, to := v.within.dates()
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '-'
	}, strings.Join([]string{v.stream.Name, by + string(per), from, to}, "-"))
	setHeaders(w, "text/csv")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name + ".csv"}))
	// Without a byte-order mark, Excel garbles whatever is not ASCII. Writes fail only if the caller has gone.
	_, _ = io.WriteString(w, "\ufeff")
	_ = render.CountOf(reply, per != "", fields).Write(w, render.Style{Format: render.CSV})
	return nil
}
