package stream

import (
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/hll"
)

func cellOf(period string, ids []string, values ...string) api.Cell {
	cell := api.Cell{Period: period}
	for _, id := range ids {
		cell.IDs = append(cell.IDs, []byte(id))
	}
	for _, value := range values {
		cell.Values = append(cell.Values, []byte(value))
	}
	return cell
}

func sketched(cell api.Cell) api.Cell {
	var sketch hll.Sketch
	for _, id := range cell.IDs {
		sketch.Add(id)
	}
	cell.IDs = nil
	cell.Sketch, _ = sketch.MarshalBinary()
	return cell
}

// imports returns the reasons for what was left out.
func (w *world) imports(name, id, by string, cells ...client.Cell) (reasons string) {
	w.Helper()
	reply, err := w.Import(w.Context(), name, api.Import{ID: id, By: by, Cells: cells})
	w.must(err)
	for _, e := range reply.Errors {
		reasons += e.Reason + "\n"
	}
	return reasons
}

func TestImportedPeriodsHaveUnknownEvents(t *testing.T) {
	onEachStore(t, func(w *world) {
		w.must(w.put("s", `{"id":["id","device"],"by":["page","page,channel","country"]}`))
		w.post("s", `,"page":"busy"`, "1", "2", "3", "3", "3")
		w.post("s", `,"page":"old","time":"2026-07-14T08:00:00Z"`, "20", "21")
		// Enough times for buckets and sets to be folded.
		for round := range 40 {
			w.imports("s", "", "channel,page", sketched(cellOf("2026-07-14", numbers(1, 20), "ad", "old")), cellOf("2026-06-30", numbers(1, 9), "ad", "older"))
			if round%39 != 0 {
				continue
			}
			w.must(w.compactor.Flush(w.Context()))
			w.expect("s", "by=page&top=2", "?/21~ old=?/21~ older=?/9")
			w.expect("s", "by=page&top=1&from=2026-07", "?/21~ old=?/21~")
			w.expect("s", "per=day&from=2026-07-13", "?/21~ 2026-07-13=0/0 2026-07-14=?/21~ 2026-07-15=5/3")
			w.expect("s", "per=month&where=page=older&where=channel=ad", "?/9 2026-06=?/9 2026-07=0/0")
			w.expect("s", "where=page=busy", "5/3")
			// What the import could not tell.
			w.expect("s", "id=device&from=2026-07-14&to=2026-07-14", "?/0 !")
			w.expect("s", "where=country=&from=2026-07-14&to=2026-07-14", "2/2 !")
			w.expect("s", "from=2026-07-14T08:00&to=2026-07-14T08:00", "2/2 !")
			w.expect("s", "id=device&from=2026-07-15", "5/0")
			if got, err := w.CountSet(w.Context(), api.Set{Stream: "s"}); err != nil || got.Uniques != 21 {
				w.Errorf("%+v, %v", got, err)
			}
		}
		if size := w.storedBytes(); size > 30_000 {
			w.Errorf("sparse sketches take %d bytes", size)
		}
	})
}

func TestImportLeavesOutWhatItCannotTake(t *testing.T) {
	onEachStore(t, func(w *world) {
		w.must(w.put("s", `{"id":["id","ip,agent"],"mode":"exact","by":["page"],"max_values":2,"normalize":{"id":["lower"]},"keep":{"day":"30d","month":"60d"}}`))
		one := []string{"1"}
		for want, cell := range map[string]api.Cell{
			"older than":    cellOf("2026-01-01", one, "a"),
			"24 hours":      cellOf("2026-07-20", one, "a"),
			"not an hour":   cellOf("2026-W27", one, "a"),
			"cannot read":   cellOf("soon", one, "a"),
			"for each of":   cellOf("2026-07-01", one),
			"exact stream":  sketched(cellOf("2026-07-01", one, "a")),
			"first_id":      {Period: "2026-07-01", Values: [][]byte{nil}, FirstID: -1},
			"ids are left ": cellOf("2026-07-01", []string{"A", "", "a ", strings.Repeat("x", 1025)}, "a"),
		} {
			if got := w.imports("s", "", "page", cell); !strings.Contains(got, want) {
				w.Errorf("%q, want %q", got, want)
			}
		}
		w.expect("s", "", "?/1")
		w.imports("s", "", "page", cellOf("2026-06-01", numbers(1, 3), "a"), cellOf("2026-07-01", one, "b"), cellOf("2026-07-01", numbers(5, 9), "c"))
		w.expect("s", "from=2026-06&to=2026-06", "?/3") // its days have expired
		w.expect("s", "by=page&from=2026-07", "?/7 *=?/5 a=?/1 b=?/1")
		for want, in := range map[string]api.Import{"no id": {ID: "user"}, "composed": {ID: "ip,agent"}, "not counted by": {By: "page,page"}} {
			_, err := w.Import(w.Context(), "s", in)
			w.refuses(api.ErrInvalid, want, err)
		}
		_, err := w.Import(w.Context(), "s", api.Import{Cells: []api.Cell{{Bitmap: []byte(strings.Repeat("\xff", MaxImportIDs/8+1))}}})
		w.refuses(api.ErrTooLarge, "at most", err)
	})
}

func TestDeletingAStreamSweepsItsOffsets(t *testing.T) {
	onEachStore(t, func(w *world) {
		w.must(w.put("s", `{}`))
		_, err := w.Consume(w.Context(), "s", "t", []api.TopicStep{{From: -1}}, []api.Message{{JSON: []byte(`{"id":1}`)}})
		w.must(err)
		w.must(w.Delete(w.Context(), "s"))
		w.clock.Add(2 * 3600)
		w.must(w.Sweep(w.Context()))
		if size := w.storedBytes(); size > 0 {
			w.Errorf("%d bytes are left", size)
		}
	})
}
