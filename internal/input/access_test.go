package input

import (
	"bytes"
	"slices"
	"testing"
)

func FuzzQuickAccess(f *testing.F) {
	for _, request := range []string{`GET /a/b HTTP/1.1`, `GET /p?q="x" HTTP/1.1`, `GET /a b HTTP/1.1`, `GET /\x22 HTTP/2.0`, `GET /é HTTP/1.0`, `-`} {
		f.Add([]byte(`192.0.2.1 - - [01/Jul/2026:10:00:00 +0000] "` + request + `" 200 5 "-" "-"`))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		newParser, _ := newWebLog(access{}, nil).bind(quickFields)
		quick := newParser().(*quickAccess)
		got, want := row{values: make([][]byte, 3)}, row{values: make([][]byte, 3)}
		n, err := quick.parse(line, &got)
		wantN, wantErr := quick.parser.parse(line, &want)
		if n != wantN || (err == nil) != (wantErr == nil) || !slices.EqualFunc(got.values, want.values, bytes.Equal) {
			t.Errorf("%q, %v; want %q, %v", got.values, err, want.values, wantErr)
		}
	})
}
