package stream

import (
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
)

func TestImportKeepsWhatTheStreamKnew(t *testing.T) {
	onEachStore(t, func(w *world) {
		for name, cell := range map[string]api.Cell{
			"sketch": sketched(cellOf("2026-07-14", numbers(1, 20), "a")),
			"set":    cellOf("2026-07-14", numbers(1, 20), "a"),
			"exact":  cellOf("2026-07-14", numbers(1, 20), "a"),
		} {
			mode := map[bool]string{true: "exact", false: "approx"}[name == "exact"]
			w.must(w.put(name, `{"by":["page"],"mode":"`+mode+`"}`))
			for _, last := range []int{20, 20, 10} {
				w.post(name, `,"page":"a","time":"2026-07-14T08:00:00Z"`, numbers(1, last)...)
			}
			w.imports(name, "", "page", cell)
			w.expect(name, "by=page", "50/20 a=50/20")
			w.expect(name, "from=2026-07-14T08:00&to=2026-07-14T08:00", "50/20")

			// The total has these ids already, but not their visits to this page.
			w.imports(name, "", "page", cellOf("2026-07-14", numbers(1, 3), "b"))
			w.expect(name, "by=page", "?/20 a=50/20 b=?/3")
			reply, err := w.Import(w.Context(), name, api.Import{By: "page", Cells: []api.Cell{cellOf("2026-07-14", numbers(20, 21), "a"), cell}})
			if err != nil || reply.Mixed != 1 || reply.Known != 1 {
				w.Errorf("%s: %+v, %v", name, reply, err)
			}
			count, err := w.Count(w.Context(), name, api.CountQuery{})
			if err != nil || count.Total.Events != nil || count.Total.MinEvents != 50 || count.Total.Uniques != 21 {
				w.Errorf("%s: %+v, %v", name, count.Total, err)
			}
		}
	})
}

func counterOf(period string, events int64, values ...string) api.Cell {
	cell := cellOf(period, nil, values...)
	cell.Events = events
	return cell
}

func TestCountersBecomeEvents(t *testing.T) {
	onEachStore(t, func(w *world) {
		w.must(w.put("s", `{"by":["page"],"max_values":3}`))
		w.imports("s", "", "page", counterOf("2026-07-13", 30, "a"))
		w.expect("s", "", "30/0 !")
		w.imports("s", "", "page", cellOf("2026-07-13", numbers(1, 5), "a"), cellOf("2026-07-14", numbers(4, 9), "a"), cellOf("2026-07-14", numbers(1, 2), "b"))
		w.expect("s", "per=day", "?/9 2026-07-13=30/5 2026-07-14=?/8")
		for range 2 {
			w.imports("s", "", "page", counterOf("2026-07-13", 30, "a"), counterOf("2026-07-14", 12, "a"), counterOf("2026-07-14", 7, "b"))
			w.must(w.compactor.Flush(w.Context()))
			w.expect("s", "by=page", "49/9 a=42/9 b=7/2")
		}
		// Both keys grow, and live events count towards the counter.
		w.post("s", `,"page":"b","time":"2026-07-14T08:00:00Z"`, "1", "2")
		w.imports("s", "", "page", cellOf("2026-07-14", numbers(1, 3), "b"), counterOf("2026-07-14", 10, "b"))
		w.expect("s", "by=page", "52/9 a=42/9 b=10/3")

		for range 2 {
			if got := w.imports("s", "", "page", counterOf("2026-07-14", 1, "c"), counterOf("2026-07-14", 100, "d")); !strings.Contains(got, "max_values") {
				w.Errorf("a value past the limit: %q", got)
			}
		}
		if got := w.imports("s", "", "", counterOf("2026-07-14", 99)) + w.imports("s", "", "page", counterOf("2026-07", 99, "a")); strings.Count(got, "count twice") != 2 {
			w.Errorf("the same events by other fields: %q", got)
		}
		w.expect("s", "", "53/9")
	})
}

func TestSerializerIsPartOfTheHash(t *testing.T) {
	onEachStore(t, func(w *world) {
		w.must(w.put("s", `{"serializer":"php"}`))
		w.must(w.put("plain", `{}`))
		w.must(w.put("exact", `{"mode":"exact"}`))
		w.imports("s", "", "", sketched(cellOf("2026-07-14", []string{`s:1:"1";`, `s:1:"2";`})))
		for _, name := range []string{"s", "plain", "exact"} {
			w.post(name, "", "1", "2", "3")
		}
		w.expect("s", "", "?/3~")
		if got, err := w.CountSet(w.Context(), api.Set{Any: []api.Set{{Stream: "s"}, {Stream: "exact"}}}); err != nil || got.Uniques != 3 {
			w.Errorf("%+v, %v", got, err)
		}
		_, err := w.CountSet(w.Context(), api.Set{Any: []api.Set{{Stream: "s"}, {Stream: "plain"}}})
		w.refuses(api.ErrInvalid, "different serializers", err)
		w.refuses(api.ErrConflict, "serializer", w.put("plain", `{"serializer":"php"}`))
		w.must(w.put("s", `{}`))
		w.must(w.put("exact", `{"mode":"exact","serializer":"jdk"}`))
	})
}
