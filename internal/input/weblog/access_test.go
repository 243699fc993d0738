package weblog

import (
	"bytes"
	"slices"
	"testing"

	"github.com/uniques-dev/uniques/internal/input/record"
)

func FuzzQuickAccess(f *testing.F) {
	for _, request := range []string{`GET /a/b HTTP/1.1`, `GET /p?q="x" HTTP/1.1`, `GET /a b HTTP/1.1`, `GET /\x22 HTTP/2.0`, `GET /é HTTP/1.0`, `-`} {
		f.Add([]byte(`192.0.2.1 - - [01/Jul/2026:10:00:00 +0000] "` + request + `" 200 5 "-" "-"`))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		newParser, _ := New(Access{}, nil).Bind(quickFields)
		quick := newParser().(*quickAccess)
		got, want := record.Row{Values: make([][]byte, 3)}, record.Row{Values: make([][]byte, 3)}
		n, err := quick.Parse(line, &got)
		wantN, wantErr := quick.Parser.Parse(line, &want)
		if n != wantN || (err == nil) != (wantErr == nil) || !slices.EqualFunc(got.Values, want.Values, bytes.Equal) {
			t.Errorf("%q, %v; want %q, %v", got.Values, err, want.Values, wantErr)
		}
	})
}
