package sample

import (
	"encoding/json"
	"fmt"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
)

// user spells ids in each way that has its own ordinals, and spreads them over several chunks.
func user(n int) string {
	return []string{
		fmt.Sprint(n * 40_000), fmt.Sprintf("+1202555%04d", n), fmt.Sprintf("user-%d", n), fmt.Sprintf("%08x-0000-4000-8000-000000000000", n),
	}[n%4]
}

// visits are over the end of a month, and reach back past the hours that are kept.
func visits(first, count int) string {
	days := []string{"06-30", "07-01", "07-09", "07-10"}
	var lines []byte
	for n := first; n < first+count; n++ {
		id := user(n % 90)
		if n%7 == 0 {
			id = ""
		}
		lines = fmt.Appendf(lines, `{"user":%q,"device":"d%d","page":"/{%d}é","time":"2026-%sT0%d:30:00Z"}`+"\n", id, n%50, n%5, days[n/3%4], n%2)
	}
	return string(lines)
}

// crowd has enough ids for a full sketch, or a bitmap.
func crowd(first, count int) string {
	var lines []byte
	for n := first; n < first+count; n++ {
		lines = fmt.Appendf(lines, `{"user":%d,"page":"/crowd"}`+"\n", 2*n)
	}
	return string(lines)
}

func (f *filler) streams() {
	f.do("PUT /v1/streams/approx", `{"id":["user","device"],"by":["page"],"tz":"Asia/Kolkata","exact_below":100,"max_values":4,"normalize":{"user":["lower"]}}`)
	f.do("PUT /v1/streams/exact", `{"id":["user","device"],"by":["page"],"mode":"exact","link":{"anonymous":"device","known":"user"}}`)
	f.do("PUT /v1/streams/dense", `{"id":["user"],"mode":"exact"}`)
	f.do("PUT /v1/streams/gone", `{"id":["user"],"by":["page"]}`)
	f.do("POST /v1/streams/approx/events", crowd(0, 5000))
	f.do("POST /v1/streams/dense/events", crowd(0, 5000))
	for _, name := range []string{"approx", "exact", "dense", "gone"} {
		for batch := range 8 {
			f.do("POST /v1/streams/"+name+"/events", visits(batch*30, 30))
		}
	}
	f.tidy()
	f.do("DELETE /v1/streams/gone", "")
	f.ask("GET /v1/streams", "")
	for _, name := range []string{"approx", "exact"} {
		path := " /v1/streams/" + name
		f.doAndRepeat("POST"+path+"/events", visits(240, 3), "batch-1")
		f.do("POST"+path+"/events", visits(243, 20), api.FileStepHeader, `{"file":"f1","to":{"offset":900,"hash":"h1"}}`)
		f.ask("GET"+path+"/files/f1", "")
		f.do("POST"+path+"/topics/visits", `[{"from":-1,"to":{"topic_id":"t1","partition":2,"offset":41}}]`+"\n0 10\n"+`{"user":7}`+"\n")
		f.ask("GET"+path+"/topics/visits", "")
		f.ask("GET"+path+"/count?per=hour&from=2026-07-09&to=2026-07-09&id=device", "")
		f.ask("GET"+path+"/count?per=month&by=page", "")
		// An old user on a new device, a new one on an old device, and a value that was not admitted.
		f.ask("POST"+path+"/events", `[{"user":"user-2","device":"new","page":"/new"},{"user":"new","device":"d1","page":"/{1}é"}]`)
		f.ask("GET"+path+"/count?per=day&by=page&top=2", "")
	}
	f.ask("GET /v1/streams/dense/count?per=day", "")
	f.ask("GET /v1/streams/dense/member?value=9998", "")
	f.ask("GET /v1/streams/exact/count?id=person&per=week", "")
	f.ask("GET /v1/streams/exact/member?id=person&value=device:d1", "")
	f.ask("GET /v1/streams/exact/member?value=user-2&last=1d", "")
	f.ask("GET /v1/streams/exact/cohorts?per=week", "")
	f.ask("POST /v1/sets/members", `{"all":[{"stream":"exact"}]}`)
	f.ask("POST /v1/sets/count", `{"all":[{"stream":"exact"},{"stream":"dense"}]}`)
	f.ask("PUT /v1/streams/gone", `{"id":["user"]}`)
	f.ask("GET /v1/streams/gone/count", "")
}

func (f *filler) imports() {
	var sketch hll.Sketch
	for n := range 50 {
		sketch.Add([]byte(user(n)))
	}
	for mode, cell := range map[string]api.Cell{
		api.ModeApprox: {Period: "2026-07-01", Sketch: sketch.AppendDense(nil)},
		api.ModeExact:  {Period: "2026-07-01", Bitmap: []byte{0xf0, 0x0f}, IDs: [][]byte{[]byte("user-2")}},
	} {
		body, _ := json.Marshal(api.Import{Cells: []api.Cell{cell}}) // it has only plain values
		path := " /v1/streams/imported-" + mode
		f.do("PUT"+path, fmt.Sprintf(`{"id":["user"],"mode":%q}`, mode))
		f.do("POST"+path+"/import", string(body))
		f.do("POST"+path+"/events", visits(0, 6))
	}
	f.ask("GET /v1/streams/imported-approx/count?per=day", "")
	f.ask("GET /v1/streams/imported-exact/count?per=day", "")
}
