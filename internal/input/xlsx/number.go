package xlsx

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// style is what a cell's number stands for.
type style uint8

const (
	styleNumber style = iota
	styleDate
	styleClock
)

type styleSheet struct {
	Formats []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Cells []struct {
		Format int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

// literals are the parts of a number format that are shown as they are, and its colours and locales.
var literals = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]`)
})

func (w *workbook) readStyles() ([]style, error) {
	part := w.target(func(_, kind string) bool { return kind == "styles" })
	if part == "" {
		return nil, nil
	}
	var sheet styleSheet
	if err := decodePart(w, part, &sheet); err != nil {
		return nil, err
	}
	custom := map[int]string{}
	for _, format := range sheet.Formats {
		custom[format.ID] = strings.ToLower(literals().ReplaceAllString(format.Code, ""))
	}
	styles := make([]style, len(sheet.Cells))
	for i, cell := range sheet.Cells {
		// The ranges are the built-in formats of ECMA-376, part 1, 18.8.30.
		switch code, id := custom[cell.Format], cell.Format; {
		case strings.ContainsAny(code, "yd"), code == "" && (id >= 14 && id <= 17 || id == 22 || id >= 27 && id <= 31 || id == 36 || id >= 50 && id <= 58):
			styles[i] = styleDate
		case strings.ContainsAny(code, "hs"), code == "" && (id >= 18 && id <= 21 || id >= 32 && id <= 35 || id >= 45 && id <= 47):
			styles[i] = styleClock
		}
	}
	return styles, nil
}

// exactBelow is where a spreadsheet starts to drop digits: it keeps fifteen.
const exactBelow = 1e15

// formatNumber writes a stored number as plain text, and a date as SQL does.
func formatNumber(stored string, s style, from1904 bool) string {
	value, err := strconv.ParseFloat(stored, 64)
	const lastDay = 2958465 // 9999-12-31
	switch {
	case err != nil:
		return stored
	case s != styleNumber && value >= 0 && value <= lastDay:
		return formatDate(value, s, from1904)
	case math.Abs(value) < exactBelow:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case !strings.ContainsAny(stored, ".eE") && len(strings.TrimRight(stored, "0")) > 15:
		return stored // written by a program that kept every digit
	}
	// The last digits are lost. This spelling lets the reader say so.
	return strconv.FormatFloat(value, 'E', 14, 64)
}

func formatDate(days float64, s style, from1904 bool) string {
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	millis := int64(math.Round(days * 86400e3))
	t := time.UnixMilli(epoch.UnixMilli() + millis).UTC()
	switch {
	case s == styleClock && days < 1:
		return t.Format(time.TimeOnly)
	case millis%86400e3 == 0:
		return t.Format(time.DateOnly)
	}
	return t.Format("2006-01-02 15:04:05.999")
}
