package httpapi

import (
	"fmt"
	"testing"

	"github.com/uniques-dev/uniques/internal/engine"
)

func FuzzScanUnseen(f *testing.F) {
	for body, isUsual := range map[string]bool{
		`{"subject":"u1","items":["a","b"],"limit":20,"mark":false}`: true, " {\n\"items\" : [ 0 , 42,\"é\" ] , \"subject\" : 7 }\r\n": true, `{"items":[],"mark":true}`: true,
		`{"items":["a\"b"]}`: false, `{"items":[007]}`: false, `{"items":[1.5]}`: false, `{"items":["a",]}`: false, `{"limit":-1}`: false, `{"Subject":"u"}`: false,
		`{"subject":"u"}x`: false, "{\"subject\":\"u\"}\x00": false, "{\"subject\":\"\t\"}": false, `{"mark":null}`: false, `{"items":[1 2]}`: false,
	} {
		if _, ok := scanUnseen([]byte(body)); ok != isUsual {
			f.Errorf("%s: %v", body, ok)
		}
		f.Add([]byte(body))
	}
	show := func(q engine.Items) string {
		text := fmt.Sprintf("%q %q", q.Subject, q.Items)
		if q.Limit != nil {
			text += fmt.Sprint(" ", *q.Limit)
		}
		if q.Mark != nil {
			text += fmt.Sprint(" ", *q.Mark)
		}
		return text
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if got, ok := scanUnseen(body); ok {
			if want, err := parseUnseen(body); err != nil || show(got) != show(want) {
				t.Errorf("got %s, want %s (%v)", show(got), show(want), err)
			}
		}
	})
}

func FuzzScanAllow(f *testing.F) {
	for body, isUsual := range map[string]bool{
		`{"ids":["+14155550100",42]}`: true, `{"mark":false,"ids":[]}`: true, `{"ids":["a"],"ids":["b"]}`: true,
		`{"ids":["\u0041"]}`: false, `{"ids":"a"}`: false, `{"id":["a"]}`: false, `{"mark":0}`: false,
	} {
		if _, ok := scanAllow([]byte(body)); ok != isUsual {
			f.Errorf("%s: %v", body, ok)
		}
		f.Add([]byte(body))
	}
	show := func(q allowBody) string { return fmt.Sprintf("%q %v", q.IDs, q.Mark == nil || *q.Mark) }
	f.Fuzz(func(t *testing.T, body []byte) {
		if got, ok := scanAllow(body); ok {
			if want, err := parse[allowBody](body); err != nil || show(got) != show(want) {
				t.Errorf("got %s, want %s (%v)", show(got), show(want), err)
			}
		}
	})
}
