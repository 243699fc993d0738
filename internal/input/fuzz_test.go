package input

import (
	"slices"
	"testing"

	"github.com/uniques-dev/uniques/internal/input/weblog"
	"github.com/uniques-dev/uniques/internal/period"
)

// Whatever the bytes, reading neither panics nor depends on how they are cut up.
func FuzzRead(f *testing.F) {
	for i, seed := range []string{
		"id,time\n\"a\nb\",2026-07-01\n\"open,03/04/2026\nc,25/04/2026\n", "id\tn\n\"a\t1\nb\"\t2\n", "a b\n1 \"2 3\"\n", "\xff\xfea\x00\r\x00b\x00",
		`[{"id":1,"time":1784984645},` + "\n" + `{"id":"]"}] [{"id":2}]`, "{\"id\":1}\n{\"id\":\n{\"ID\":2}\n",
		"#Fields: date time c-ip\n2026-07-01 10:00:00 192.0.2.1\n#Fields: c-ip date time\n- 2026-07-01 10:00:00\n",
		combinedLine + "\n" + s3Line + "\n" + haproxyLine + "\n" + albLine,
	} {
		for selection := range byte(4) {
			f.Add(seed, byte(i), selection)
		}
	}
	f.Fuzz(func(t *testing.T, text string, chunk, choice byte) {
		selection := []Selection{
			{IDs: []ID{{}}, Text: true},
			{IDs: []ID{{Fields: []string{"id"}}}, Text: true},
			{IDs: []ID{{Fields: []string{"1"}}}, Times: true, Span: period.Always},
			{IDs: []ID{{}}, ClientByDefault: true, Groups: [][]string{weblog.Fields}},
		}[choice%4]
		want, wantErr := readAll(t, text, Options{}, selection)
		got, err := readAll(t, text, Options{ChunkBytes: 1 + int(chunk), Threads: 3}, selection)
		if (err == nil) != (wantErr == nil) || err == nil && !slices.Equal(got, want) {
			t.Errorf("%q, %v\nwant %q, %v", got, err, want, wantErr)
		}
	})
}
