package csv

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/input/record"
)

func FuzzCSV(f *testing.F) {
	for _, seed := range []string{"a,b\n1,2\n", "\"a\n\"\"b\",\"\"\r\nc", "a,\"b\"c\nd,e", "\"open\nx,y\n", ",\n\"\"\"\""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		standard := csv.NewReader(strings.NewReader(text))
		standard.FieldsPerRecord = -1
		want, err := standard.ReadAll()
		if err != nil || strings.ContainsAny(strings.ReplaceAll(text, "\r\n", ""), "\r\t\v\f") || !isASCII(text) {
			return
		}
		for data := []byte(text); len(data) > 0; {
			cells, n, err := Dialect{Delimiter: []byte(",")}.Split(nil, data, true)
			if line := string(data[:n]); line != "\n" && line != "\r\n" {
				if err != nil || len(want) == 0 || !slices.EqualFunc(cells, want[0], func(cell []byte, field string) bool {
					return strings.ReplaceAll(string(Value(cell, new(record.Row))), "\r\n", "\n") == strings.TrimSpace(field)
				}) {
					t.Fatalf("%q, %v; want the first of %q", cells, err, want)
				}
				want = want[1:]
			}
			data = data[n:]
		}
		if len(want) > 0 {
			t.Errorf("missed %q", want)
		}
	})
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > '~' })
}
