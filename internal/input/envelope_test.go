package input

import (
	"context"
	"strings"
	"testing"
	"testing/iotest"
)

// idsOf returns a text's ids with commas between them, and then its warnings or its error.
func idsOf(t *testing.T, text string, options Options, fields ...string) string {
	input := Input{Name: "f", Reader: iotest.HalfReader(strings.NewReader(text))}
	r, err := Open(t.Context(), []Input{input}, options, Selection{IDs: []ID{{Fields: fields}}})
	if err != nil {
		return err.Error()
	}
	defer r.Close()
	var ids []string
	summary, err := r.Scan(func() Consumer {
		return func(_ context.Context, batch *Batch) error {
			for _, id := range batch.IDs[0] {
				ids = append(ids, string(id))
			}
			return nil
		}
	})
	if err != nil {
		return err.Error()
	}
	return strings.Join(append([]string{strings.Join(ids, ",")}, summary.Warnings...), " | ")
}

func checkIDs(t *testing.T, text, field string, options Options, want string) {
	t.Helper()
	got := idsOf(t, text, options, strings.Fields(field)...)
	if start, isStart := strings.CutSuffix(want, "…"); got != want && (!isStart || !strings.HasPrefix(got, start)) {
		t.Errorf("%.100q gives %.200q, want %.200q", text, got, want)
	}
}

func TestEnvelopes(t *testing.T) {
	const two = `[{"user":"a"},{"user":"b\"]"}]`
	for _, c := range []struct{ text, field, records, want string }{
		{`{"results":` + two + `,"next":null}`, "user", "", `a,b"]`},
		{"{\n \"hits\": {\n  \"total\": 2,\n  \"hits\": " + two + "\n }\n}\n", "user", "", `a,b"]`},
		{`{"Records":` + two + "}\n" + `{"Records":[{"user":"c"}]}` + "\n", "user", "", `a,b"],c`},
		{`{"links":[{"href":"x"}],"tags":["t"],"data":` + two + `}`, "user", "", `a,b"]`},
		{`{"ids":[11,12,11],"next_cursor":0}`, "", "", "11,12,11"},
		{`{"results":` + two + `}`, "results[].user", "", `f: "results" is an array; to read its elements as the records, pass --records results and name the field user`},
		{`{"account":"a","country":"US","tags":["x"]}`, "", "", `{"account":"a","country":"US","tags":["x"]} | f: took the whole document as one record…`},
		{`{"accounts":[1,2],"totalCount":2,"nextPageToken":"t","has_more":false}`, "", "", "1,2"},
		{`{"results":[],"next":null}`, "user", "", ""},
		{`{"user":"u","tags":["a","b"]}`, "user", "", "u"},
		{`{"user":"u","tags":["a","b"]}`, "tags.1", "", "b"},
		{`{"user":"u","tags":["a"]}`, "", "", `{"tags":["a"],"user":"u"} | f: took the whole document as one record…`},
		{`{"user":"u","friends":` + two + `}`, "user", "", "u | f: took the whole document as one record…"},
		{`{"friends":` + two + "}\n" + `{"user":"u"}` + "\n", "user", "", ",u"},
		{`{"old":` + two + `,"new":[{"user":"c"}]}`, "user", "", `f: the records could be in "old" or "new"; name one with --records`},
		{`{"old":` + two + `,"x":"new","new":[{"user":"c"}]}`, "user", ".New[]", "c"},
		{`[{"page":{"ids":[1,2]}},{"page":{"ids":[3]}}]`, "", "page.ids", "1,2,3"},
		{"{\"ids\":[1,2]}\n{\"ids\":[3]}\n", "", "ids", "1,2,3"},
		{`{"results":` + two + `}`, "user", "result", `f: --records: the JSON has no array at "result"`},
		{`{"results":` + two + `,"next":`, "user", "", "f: the JSON document is cut off…"},
		{"user\na\n", "user", "results", "f: the JSON around the records is not valid"},
		{"{\"results\":[\n{\"user\":\"a\"},\n{\"user\":b},\n{\"user\":\"c\"}]}", "user", "results", "a,c | f:3: skipped…"},
		{`{"note":"` + strings.Repeat("x", 2*sampleBytes) + `","results":` + two + `}`, "user", "results", `a,b"]`},
	} {
		checkIDs(t, c.text, c.field, Options{Records: c.records}, c.want)
	}
}

func TestAnEnvelopeMayPassTheLimitOfARecord(t *testing.T) {
	const records = 20_000
	text := `{"name":"export","rows":[` + strings.Repeat(`{"user":"u","note":"`+strings.Repeat("x", 60)+`"},`, records) + `{"user":"v"}]}`
	checkIDs(t, text, "user", Options{RecordBytes: len(text) / 2}, strings.Repeat("u,", records)+"v")
}

func TestWhatTablesHoldBesidesIDs(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"user,n\n=\"007\",1\n\"=\"\"008\"\"\",2\n=\"a,b\",3\n", "007,008,a,b"},
		{"=\"user\",=\"n\"\n=\"007\",=\"1\"\n", "007"},
		{"n,user\n\"said \\\"hi\\\", left\",a\n\"x \\\", y\",b\n\"5\\\"\",c\n\"C:\\\",d\n1,\"e\\\"f\"\n", `a,b,c,d,e"f`},
		{"user\tn\n\\N\t1\n#N/A\t2\n#DIV/0!\t3\n#1\t4\n", ",,,#1"},
		{"user\nNULL\na\nNULL\n", "NULL,a,NULL | f:2: took NULL for an id; if it means that there is none, pass --null 'NULL' (and 1 more like it)"},
		{" user \n------\n  101\n  102\n(2 rows)\n\n", "101,102"},
		{" user | n \n------+---\n  101 | 1\n  102 | 2\n(2 rows)\n\n", "101,102"},
		{"user,n\n----,--\n101,1\n102,2\n\n(2 rows affected)\n", "101,102"},
		{"+------+---+\n| user | n |\n+------+---+\n|  101 | 1 |\n|  102 | 2 |\n+------+---+\n2 rows in set (0.00 sec)\n", "101,102…"},
		{"day,user\n1,a\n2,b\nGrand Total,2\n", "a,b,2 | f:4: this looks like a total row…"},
		{"user,n\na,1\nTotal (1 user),1\n", "a,Total (1 user) | f:3: this looks like a total row…"},
		{"user,n\na,1\nTotal Recall,1\n", "a,Total Recall"},
		{"user,n\na,1\n合计,1\n", "a,合计 | f:3: this looks like a total row…"},
		{"user,page\nu1,/,x\nu2,/a,y\n", "u1,u2 | f: the rows have 3 values and the header 2 names…"},
		{"user,page\n1,u1,/\n2,u2,/a\n3,u1,/\n", "f: the rows have 3 values and the header 2 names, and the first value may be a row's number…"},
	} {
		checkIDs(t, c.text, "user", Options{}, c.want)
	}
	checkIDs(t, " who \n-----\n ann\n bo\n(2 rows)\n", "", Options{}, "ann,bo")
	checkIDs(t, "user\nNULL\n-\na\n", "user", Options{Null: []string{"NULL", "-"}}, ",,a")
}
