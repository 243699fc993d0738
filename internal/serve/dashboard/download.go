package dashboard

import (
	"io"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/render"
)

// csvFile is a view's numbers as a download.
type csvFile struct {
	name  []string // what it is of, after the stream
	write func(w io.Writer, style render.Style) error
}

// offerCSV gives the view a download, whose name says what it holds, and for which range and filter.
func (v *visit) offerCSV(subject string, write func(io.Writer, render.Style) error) {
	from, to := v.within.dates()
	v.csv = &csvFile{append([]string{subject, from, to}, v.where...), write}
}

// rowsOf is for offerCSV. Only the first textColumns may hold users' text.
func rowsOf(textColumns int, rows [][]string) func(io.Writer, render.Style) error {
	return func(w io.Writer, style render.Style) error { return render.Rows(w, style, textColumns, rows) }
}

func digits(n int64) string { return strconv.FormatInt(n, 10) }

// offerCounts offers the chart's rows, or with by a dimension's, as `query --csv` writes them.
func (v *visit) offerCounts() error {
	if by := v.address.Get("by"); by != "" {
		reply, err := v.count(api.CountQuery{Selection: v.within.selection(), By: by})
		v.offerCSV(by, render.CountOf(reply, false, stream.Fields(by)).Write)
		return err
	}
	reply, per, err := v.countPeriods()
	v.offerCSV(string(per), render.CountOf(reply, true, nil).Write)
	return err
}

// download writes the view's file, or nothing if it fails.
func (v *visit) download(w http.ResponseWriter) error {
	if v.csv == nil {
		return mistake(http.StatusUnprocessableEntity, "this view has nothing to download")
	}
	parts := []string{v.stream.Name}
	if v.id != v.stream.ID[0] {
		parts = append(parts, v.id)
	}
	setHeaders(w, "text/csv")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": fileName(slices.Concat(parts, v.csv.name))}))
	// Without a byte-order mark, Excel garbles whatever is not ASCII. Writes fail only if the caller has gone.
	_, _ = io.WriteString(w, "\ufeff")
	_ = v.csv.write(w, render.Style{Format: render.CSV})
	return nil
}

// fileName has only letters and digits between its dashes, and is short enough for any file system.
func fileName(parts []string) string {
	const maxBytes = 200
	words := strings.FieldsFunc(strings.Join(parts, "-"), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := strings.Join(words, "-")
	return strings.ToValidUTF8(name[:min(len(name), maxBytes)], "") + ".csv"
}
