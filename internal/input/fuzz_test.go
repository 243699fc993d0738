package input

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/internal/period"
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
			cells, n, err := dialect{[]byte(",")}.split(nil, data, true)
			if line := string(data[:n]); line != "\n" && line != "\r\n" {
				if err != nil || len(want) == 0 || !slices.EqualFunc(cells, want[0], func(cell []byte, field string) bool {
					return strings.ReplaceAll(string(new(row).value(cell)), "\r\n", "\n") == strings.TrimSpace(field)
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

func decodeJSON(text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"b":[1,-2.5e+3,{}],"id":"caf\u00e9 \ud83d\ude00\n"}`, `{"\u0069d":1,"id":"long enough! \"for words\""}`, `[tru]`, `01`, `{"a":1,}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		text = bytes.Trim(text, " \t\r\n")
		if skipJSON(text, 0) == scanTooDeep {
			return
		}
		if isJSON(text) != json.Valid(text) {
			t.Fatalf("valid: %v", isJSON(text))
		}
		want := decodeJSON(text)
		if !isJSON(text) || !utf8.Valid(text) || strings.Contains(fmt.Sprint(want), "\ufffd") {
			return
		}
		var scanner jsonScanner
		root := &jsonPath{}
		root.add("id", 0, 1)
		scanner.found, scanner.exact = make([][]byte, 1), make([]bool, 1)
		scanner.value(text, 0, root, 0)
		object, _ := want.(map[string]any)
		if id, ok := object["id"]; ok && !reflect.DeepEqual(decodeJSON(scanner.found[0]), id) {
			t.Errorf("id is %s, want %v", scanner.found[0], id)
		}
		if id, ok := object["id"].(string); ok && string(appendUnescaped(nil, scanner.found[0][1:len(scanner.found[0])-1])) != id {
			t.Errorf("unescaped %s wrongly", scanner.found[0])
		}
		if canonical := new(jsonCanonizer).append(nil, text); json.Valid(canonical) && !reflect.DeepEqual(decodeJSON(canonical), want) {
			t.Errorf("the canonical form is %s", canonical)
		}
	})
}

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
			{IDs: []ID{{}}, ClientByDefault: true, Groups: [][]string{webFields}},
		}[choice%4]
		want, wantErr := readAll(t, text, Options{}, selection)
		got, err := readAll(t, text, Options{ChunkBytes: 1 + int(chunk), Threads: 3}, selection)
		if (err == nil) != (wantErr == nil) || err == nil && !slices.Equal(got, want) {
			t.Errorf("%q, %v\nwant %q, %v", got, err, want, wantErr)
		}
	})
}

func FuzzMarkBreaks(f *testing.F) {
	f.Add([]byte(strings.Repeat("a\n\n\x8a\x0b\x00 line", 20)))
	f.Fuzz(func(t *testing.T, data []byte) {
		want, fast, portable := make([]uint64, len(data)/64), make([]uint64, len(data)/64), make([]uint64, len(data)/64)
		for i, c := range data[:64*len(want)] {
			if c == '\n' {
				want[i/64] |= 1 << (i % 64)
			}
		}
		markBreaks(fast, data)
		if markBreaksPortably(portable, data); !slices.Equal(fast, want) || !slices.Equal(portable, want) {
			t.Errorf("%x and %x, want %x", fast, portable, want)
		}
	})
}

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
