package render

import (
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
)

func render(t *testing.T, style Style, exact bool, values ...string) string {
	count := func(n int64) api.Count {
		return api.Count{Events: new(2 * n), Uniques: n, Exact: exact, Low: n - n/100, High: new(n + n/50)}
	}
	c := Count{Reply: api.CountReply{Total: count(1500)}, By: []string{"page"}, EachRow: func(visit func(api.Row) error) error {
		for i, value := range values {
			if err := visit(api.Row{By: map[string]string{"page": value}, Count: count(1000 / int64(i+1))}); err != nil {
				return err
			}
		}
		return nil
	}}
	var out strings.Builder
	if err := c.Write(&out, style); err != nil {
		t.Fatal(err)
	}
	return "\n" + out.String()
}

func TestRendering(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{render(t, Style{Columns: 52}, true, "/首页", "\x1b[2J\n\u202e\xff", strings.Repeat("/long", 9), ""), `
page                    events  uniques
/首页                    2,000    1,000  ████████
\x1b[2J\n\u202e\xff      1,000      500  ████
/long/long/long/long/…     666      333  ██▋
(empty)                    500      250  ██
total                    3,000    1,500
`},
		{render(t, Style{}, false, "/"), `
page   events  uniques  margin
/        2000    ~1000   ±2.0%
total    3000    ~1500   ±2.0%
`},
		{render(t, Style{Format: CSV}, true, "=cmd()", " @x", "-1+1", "-5", "+12025550143"), `
page,events,uniques,exact,low,high
'=cmd(),2000,1000,true,990,1020
' @x,1000,500,true,495,510
'-1+1,666,333,true,330,339
-5,500,250,true,248,255
+12025550143,400,200,true,198,204
`},
		{render(t, Style{Format: JSON, Columns: 80}, true, "<\u009b\xff"), `
{"total":{"events":3000,"uniques":1500,"exact":true,"low":1485,"high":1530},"rows":[
{"by":{"page":"<\u009b\\xff"},"events":2000,"uniques":1000,"exact":true,"low":990,"high":1020}],"tz":"","no_id":0,"skipped":0,"warnings":[]}
`},
	} {
		if c.got != c.want {
			t.Errorf("got%swant%s", c.got, c.want)
		}
	}
}
