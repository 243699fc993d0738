package input

import (
	"context"
	"encoding/json"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/uniques-dev/uniques/internal/input/inorder"
	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/memory/spill"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// readAll returns a line for each record, its parts joined with |, and then the warnings.
func readAll(t *testing.T, text string, options Options, selection Selection) ([]string, error) {
	options.Temp = spill.New(os.TempDir())
	defer options.Temp.Close()
	reader, err := Open(t.Context(), []Input{{"f", strings.NewReader(text)}}, options, selection)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	var gate inorder.Gate
	var got []string
	summary, err := reader.Scan(func() Consumer {
		return func(ctx context.Context, b *Batch) error {
			return gate.Do(ctx, b.Seq, func() error {
				for i := range b.Len {
					parts := []string{string(b.IDs[0][i])}
					for g, fields := range selection.Groups {
						parts = append(parts, Split(string(b.Groups[g][i]), len(fields))...)
					}
					if selection.Times {
						parts = append(parts, time.Unix(b.Times[i], 0).UTC().Format("01-02T15"))
					}
					if selection.Text {
						parts = append(parts, string(b.Text[i]))
					}
					got = append(got, strings.Join(parts, "|"))
				}
				return nil
			})
		}
	})
	return append(got, summary.Warnings...), err
}

func byID(fields ...string) Selection { return Selection{IDs: []ID{{Fields: fields}}} }

func timed(fields ...string) Selection {
	return Selection{IDs: []ID{{Fields: fields}}, Times: true, Span: period.Always}
}

// expect compares records exactly. What follows a ! need only be part of a warning or the error.
func expect(t *testing.T, text string, options Options, selection Selection, want string) {
	t.Helper()
	got, err := readAll(t, text, options, selection)
	records, message, hasMessage := strings.Cut(want, "!")
	all := strings.Join(got, " ")
	if err != nil {
		all = "f error " + err.Error()
	}
	if rest, ok := strings.CutPrefix(all, records); !ok || hasMessage != (rest != "") || hasMessage && (!strings.HasPrefix(strings.TrimSpace(rest), "f") || !strings.Contains(rest, message)) {
		t.Errorf("%.200q: got %.400q, want %q", text, all, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "id,n\na,1\nb,2\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("id\tn\r\na\t1\r\nb\t2\r\n")
	zstder, _ := zstd.NewWriter(nil)
	for _, text := range []string{
		clean, "\ufeffid,n\r\na,1\r\nb,2", "id,n\ra,1\rb,2\r", "ID;N\na;1,5\nb;2,5\n", "sep=;\nid;n\na;1\nb;2\n", "n|id\n1|a\n2|b\n",
		"\n\nid,n\n\na,1\n,\n  \nb,2\n\n", "\"id\",\"n\"\n\" a \",\"1\"\n \"b\" ,\"2\"\n", "id , n\n\u00a0a\u3000, 1\nb,2,\n", "id  n\na   1\n b \t2\n",
		"id,n\na,1\n\ufeffid,n\nb,2\n", "id\na\nb\n", utf16, testkit.Gzipped("id,n\na,") + testkit.Gzipped("1\nb,2\n"), testkit.Gzipped(testkit.Gzipped(clean)),
		string(zstder.EncodeAll([]byte(clean), nil)), `{"id":"a"}` + "\r\n\r\n" + `{"x":{"id":1},"Id":" b "}`, `[{"id":"a"},{"id":"b"}]`,
		"[\n {\n  \"id\": \"a\"\n },\n {\"id\": \"b\"}\n]\n", "{\n \"id\": \"a\"\n}\n{\n \"id\": \"b\"\n}\n", "[{\"id\":\"a\"}]\n[{\"id\":\"b\"}]\n",
	} {
		expect(t, text, Options{}, byID("id"), "a b")
	}
	expect(t, "Visitors, by id\n\n"+clean, Options{}, byID("id"), "a b!line 3 as the header")
	expect(t, "Report,\n,\n"+clean, Options{}, byID(), "a,1 b,2!line 3 as the header")
	gbk, _ := simplifiedchinese.GBK.NewEncoder().String("用户,次数\n甲,1\n")
	expect(t, gbk, Options{}, byID("用户"), "!--encoding")
	expect(t, gbk, Options{Encoding: "GBK"}, byID("用户"), "甲")
	expect(t, gbk+"\x81 ,2\n", Options{Encoding: "gbk"}, byID("用户"), "甲!not in this --encoding")
	expect(t, utf16[2:], Options{}, byID("id"), "!--encoding utf-16le")
}

func TestHeaders(t *testing.T) {
	for text, want := range map[string]string{
		"a\nb\na\n": "a b a", "user_id\n1\n2\n": "1 2", "email\nann\nbo\n": "ann bo!as a header", "subscribers\n1\n2\n": "subscribers 1 2!as data",
		"apple\nname\npear\n": "apple name pear", "id,n\n": "", "1,2\n3,4\n": "1,2 3,4", "who,score\nann,1\nbo,2\n": "ann,1 bo,2",
		"ann,x\nbo,y\n": "ann,x bo,y!as data", "Smith, Ann\nBo\nCy\n": "Smith, Ann Bo Cy", "\"a\"\nb\n\"c,d\"\n": "a b c,d",
		"{AB-12}\n{AB-13}\n": "{AB-12} {AB-13}", "[1] one\n[2] two\n": "[1] one [2] two", "\"caf\\u00e9\"\n\"café\"\n": "café café",
		"{\"b\": 1, \"a\":\"\\u0078\"}\n": `{"a":"x","b":1}`, "[1, \"x\", null]": "1 x ", "[]": "",
	} {
		expect(t, text, Options{}, byID(), want)
	}
	expect(t, "ann,x\nbo,y\n", Options{}, byID("1"), "bo!as a header")
	expect(t, "ann,x\nbo,y\n", Options{NoHeader: true}, byID("1"), "ann bo")
	expect(t, "1,2\n3,4\n", Options{Header: true}, byID("2"), "4")
	expect(t, "id,id\n1,2\n", Options{}, byID("id"), "!both named")
	expect(t, "User ID,n\n1,2\n", Options{}, byID("user_id"), "1")
	expect(t, "a||b\n1||2|3\n", Options{Delimiter: "||"}, byID("b"), "2|3")
}

func TestBadInput(t *testing.T) {
	archive := testkit.Gzipped(strings.Repeat("some id\n", 1000))
	for text, want := range map[string]string{
		"id,n\na,1\n\"b,2\nc,3\nd,\"4\"\n":                    "a c d!f:3: skipped: a quoted field",
		"id\tn\n\"a\t1\nb\t2\nc\"\t3\n":                       `"a b c"`,
		"id,n\na,1\nb,2,3\nc,3\nTotal: 3\n":                   "a c!f:3: skipped: the record has 3 fields",
		"id,n,m\na,1,1\nb,2\n":                                "a b!f:3: the record has fewer",
		"id,n\n\"a,1\nb,2\nc\",3\n":                           "a,1\nb,2\nc!stray quote",
		"id,n\na,1\n" + strings.Repeat(",", 1e6):              "a!more than 16384 fields",
		"name,n\na,1\n":                                       `!no field "id"; the fields are name, n`,
		`{"user":{"name":1}}`:                                 `!no field "id"; the fields are user.name`,
		"{\"id\":1}\n{\"id\":\n{\"id\":[2]}\n{\"id\":3}":      "1 3!f:2: skipped: the record's JSON is cut off",
		"{\"id\":1}\nx\ny\n":                                  "!2 of the file's 3 records",
		`[{"id":1},{"id":2}`:                                  "!array is cut off",
		"[{\"id\":1},\n{\"id\":2,},\n{\"id\":3}]":             "1 3!f:2: skipped",
		strings.Repeat("[", 1e6):                              "!cut off",
		`{"id":1,"x":` + nested(99) + "}":                     "1",
		`{"id":1,"x":` + nested(100) + "}":                    "!more than 100 levels",
		"id\n" + strings.Repeat("x", memory.MaxRecordBytes+2): "!f:2: the record is longer than the limit of 16 MiB",
		"id,n\n\"" + strings.Repeat("a,1\n", 5e6):             "!f:2: the record is longer",
		archive[:len(archive)-4]:                              "!gzip archive is cut off",
		archive[:len(archive)-8] + "12345678":                 "!gzip archive is damaged",
		"\x7fELF\x02\x01\x01" + strings.Repeat("\x00", 9):     "!binary data",
		"\xfd7zXZ\x00\x00":                                    "!xz archive is cut off",
		"HYLL\x01" + strings.Repeat("\x00", 12):               "!damaged sketch",
	} {
		expect(t, text, Options{}, byID("id"), want)
	}
	expect(t, "id,n\n"+strings.Repeat("a,1\n", 999)+strings.Repeat("b\n", 999), Options{Strict: true, ChunkBytes: 64, Threads: 4}, byID("id"), "!f:1001: the record has 1")
	if got, err := readAll(t, strings.Repeat("x", memory.MaxRecordBytes)+"\r\ny\n", Options{}, byID()); err != nil || len(got) != 2 {
		t.Errorf("a record at the limit: %d records, %v", len(got), err)
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestTimeField(t *testing.T) {
	unsettled := "id,day\n" + strings.Repeat("a,03/04/2026\n", 1e5)
	for text, want := range map[string]string{
		"id,seen\n1784984645,2026-07-01 10:00\n":    "1784984645|07-01T10",
		"id,ts,bytes\na,1784984645,1784984645\n":    "a|07-25T13",
		"id,date,time\na,2026-07-01,10:30\n":        "a|07-01T10",
		"id,joined,left\na,2026-07-01,2026-07-02\n": "!joined and left each look like the time",
		"id,n\na,1\n":                               "!no field looks like a time",
		"id,day\na,03/04/2026\nb,04/25/2026\n":      "a|03-04T00 b|04-25T00",
		"id,day\na,25/04/2026\nb,04/25/2026\n":      "!choose with --time-format",
		"id,hour\na,2026070110\n":                   "!could be hours or Unix seconds",
		"id,time\na,2026-07-01\nb,\nc,2026-07-02\n": "a|07-01T00 c|07-02T00!f:3: skipped: the record has no time",
		`{"id":"a","meta":{"at":1784984645123}}`:    "a|07-25T13",
		unsettled:                                   "!pass --time-format '%d/%m/%Y' or '%m/%d/%Y'",
		unsettled + "b,25/04/2026\nc,05/06/2026\n":  strings.Repeat("a|04-03T00 ", 1e5) + "b|04-25T00 c|06-05T00",
	} {
		expect(t, text, Options{}, timed("id"), want)
	}
}

const (
	combinedLine = `192.0.2.1 - ann [01/Jul/2026:23:30:00 -0500] "GET /p?q=1 HTTP/1.1" 200 5 "https://r.example/" "curl/8.5.0" "203.0.113.7"`
	s3Line       = `owner bucket [01/Jul/2026:10:00:00 +0000] 192.0.2.1 ann ID REST.GET.OBJECT p "GET /p?q=1 HTTP/1.1" 200 - 5 5 1 1 "-" "app"`
	haproxyLine  = `Jul  1 10:00:00 lb haproxy[1]: 2001:db8::1:443 [01/Jul/2026:10:00:00.584] in~ out/a 0/0/0/7/7 200 5 - - ---- 5/4/0/1/0 0/0 "POST /p HTTP/1.1"`
	albLine      = `h2 2026-07-01T10:00:00.1Z app/lb/1 192.0.2.1:2817 10.0.0.1:80 0.1 0.1 0.0 200 200 22 5 "GET https://h.example:443/p?q=1 HTTP/2.0" "app" a b`
)

func TestWebLogs(t *testing.T) {
	selection := timed("ip")
	selection.Groups = [][]string{{"user", "method", "host", "path", "query", "status", "bytes", "referer", "agent", "forwarded", "bot"}}
	const at = ` [01/Jul/2026:10:00:00 +0000] `
	for text, want := range map[string]string{
		combinedLine: "192.0.2.1|ann|GET||/p|q=1|200|5|https://r.example/|curl/8.5.0|203.0.113.7|true|07-02T04!--trust-proxy",
		s3Line:       "192.0.2.1|ann|GET|bucket|/p|q=1|200|5||app||false|07-01T10",
		haproxyLine:  "2001:db8::1||POST||/p||200|5||||false|07-01T10",
		albLine:      "192.0.2.1||GET|h.example|/p|q=1|200|5||app||false|07-01T10",
		`h.example:80 [2001:DB8::1]:443 - ann b` + at + `"GET /a b HTTP/1.0" 200 -`:        "2001:db8::1|ann b|GET|h.example|/a b||200|||||false|07-01T10",
		`Jul 1 10:00:00 web nginx: 192.0.2.1 - -` + at + `"-" 400 0 "-" "-"`:               "192.0.2.1||||-||400|0||||false|07-01T10",
		`client.example - -` + at + `"\x16\x03\x01 \x00" 400 0`:                            "client.example||||-||400|0||||false|07-01T10",
		`192.0.2.1 - -` + at + `"" 400 0 "" "a"`:                                           "192.0.2.1||||-||400|0||a||false|07-01T10",
		`192.0.2.1 - -` + at + `"GET /\" x\x22 HTTP/1.1" 200 5 "r\\" "CUBOT X30 \"q\" \\"`: `192.0.2.1||GET||/" x"||200|5|r\|CUBOT X30 "q" \||false|07-01T10`,
		`192.0.2.1 - -` + at + `"GET / HTTP/1.1" 200 5 "-" "Googlebot/2.1`:                 "192.0.2.1||GET||/||200|5||Googlebot/2.1||true|07-01T10",
		`{"remote_addr":"192.0.2.1","remote_user":"-","time_local":"01/Jul/2026:10:00:00 +0000","request":"GET /p?q=1 HTTP/1.1","status":200,` +
			`"body_bytes_sent":5,"http_referer":"","http_user_agent":"app","http_x_forwarded_for":"-"}`: "192.0.2.1||GET||/p|q=1|200|5||app||false|07-01T10",
		`{"ts":1782900000.5,"request":{"remote_ip":"192.0.2.1","method":"GET","host":"h.example","uri":"/p?q=1","headers":{"User-Agent":["app"]}},` +
			`"user_id":"","size":5,"status":200}`: "192.0.2.1||GET|h.example|/p|q=1|200|5||app||false|07-01T10",
	} {
		expect(t, text, Options{}, selection, want)
	}
	expect(t, combinedLine+"\nx;"+combinedLine, Options{}, byID("path"), "/p!f:2: skipped")
	shanghai, _ := period.LoadZone("Asia/Shanghai")
	expect(t, "#Fields: date time c-ip\n2026-07-01 10:00:00 192.0.2.1\n#Fields: c-ip time date\n- 11:00:00 2026-07-01\n",
		Options{Zone: shanghai}, timed("ip"), "192.0.2.1|07-01T10 |07-01T11")
	for chain, want := range map[string]string{
		"198.51.100.1, 203.0.113.7": "203.0.113.7", "203.0.113.8:99, 10.0.0.9": "203.0.113.8", "10.0.0.7": "10.0.0.7", "203.0.113.7, unknown": "10.0.0.5", "-": "10.0.0.5",
	} {
		line := `10.0.0.5 - -` + at + `"GET / HTTP/1.1" 200 5 "-" "-" "` + chain + `"`
		expect(t, line, Options{TrustProxy: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}}, byID("ip"), want)
	}
}

func TestCSVSpectrum(t *testing.T) {
	dir := filepath.Join(testkit.PublicData(t), "csv-spectrum")
	paths, _ := filepath.Glob(filepath.Join(dir, "csvs", "*.csv"))
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		expected, _ := os.ReadFile(filepath.Join(dir, "json", strings.TrimSuffix(filepath.Base(path), "csv")+"json"))
		var rows []map[string]string
		if err := json.Unmarshal(expected, &rows); err != nil {
			t.Fatal(err)
		}
		for field := range maps.Keys(rows[0]) {
			var want []string
			for _, row := range rows {
				want = append(want, strings.TrimSpace(row[field]))
			}
			if got, err := readAll(t, string(text), Options{}, byID(field)); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s, %s: %q, %v; want %q", path, field, got, err, want)
			}
		}
	}
}

func TestParsingDoesNotAllocatePerRecord(t *testing.T) {
	for _, c := range []struct {
		header, line string
		selection    Selection
	}{
		{"", "ann", byID()},
		{"id,time\n", `"a ""b""",25/07/2026 10:00`, timed("id")},
		{"", `{"id":"caf\u00e9","a":{"b":[1]},"time":"2026-07-01T10:00:00Z"}`, timed("id", "a.b.0")},
		{"", combinedLine, timed("ip", "path", "bot")},
		{"", albLine, timed("ip", "path")},
	} {
		text := c.header + strings.Repeat(c.line+"\n", 1000)
		reader, err := Open(t.Context(), []Input{{"f", strings.NewReader(text)}}, Options{}, c.selection)
		if err != nil {
			t.Fatal(err)
		}
		j, _ := reader.next(nil)
		b := batcher{selection: &c.selection}
		if allocs := testing.AllocsPerRun(3, func() { _ = b.fill(j.source, j.Chunk) }); allocs > 5 || b.batch.Len != 1000 {
			t.Errorf("%s: %v allocations for %d records", c.line, allocs, b.batch.Len)
		}
		reader.Close()
	}
}
