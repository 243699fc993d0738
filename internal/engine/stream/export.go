package stream

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
	"github.com/uniques-dev/uniques/internal/period"
)

// An export's page ends at about this many bytes of sketches, or once it has hashed this many ids of an exact stream.
const exportPageBytes, exportPageIDs = 1 << 20, 50_000_000

// exporting is a page of an export being filled. Its cursor is the next cell's period and label.
type exporting struct {
	*scope
	page       api.ExportPage
	bytes, ids int
}

func (v *Service) export(ctx context.Context, name string, query api.ExportQuery) (page api.ExportPage, err error) {
	per, _ := period.ParseGrain(query.Per)
	if !slices.Contains(grains[:], per) {
		return page, api.InvalidSetting("per", "want hour, day or month, not %.40q", query.Per)
	}
	cursor, err := base64.RawURLEncoding.DecodeString(query.Cursor)
	if err != nil || len(cursor) > 0 && len(cursor) <= periodBytes {
		return page, api.InvalidSetting("cursor", "it is damaged")
	}
	var by []string
	if query.By != "" {
		by = Fields(query.By)
	}
	e := exporting{page: api.ExportPage{Cells: []api.Cell{}}}
	if e.scope, err = v.newScope(ctx, name, query.Selection, by, coarsestFor(per)); err != nil {
		return page, err
	}
	if len(by) != len(e.s.dims[e.dim]) {
		return page, api.InvalidSetting("where", "an export's conditions must be on the fields of by")
	}
	calendar, starts, err := e.periods(per, MaxRows)
	for i := 0; i < len(starts) && err == nil && e.page.Cursor == nil; i++ {
		if len(cursor) == 0 || starts[i] >= periodOf(cursor) {
			err = e.addPeriod(calendar, starts[i], string(cursor))
		}
	}
	e.page.Warnings = e.warnings
	return e.page, err
}

func (e *exporting) addPeriod(calendar period.Calendar, start int64, from string) error {
	w, err := e.windowOf(e.dim, calendar.At(start))
	if err != nil {
		return err
	}
	if w.other != nil {
		e.warn(fmt.Sprintf("%s had more than max_values values on some day; the ids of the later ones are left out", e.s.Settings.By[e.dim-1]))
	}
	slices.SortFunc(w.values, func(a, b *value) int { return strings.Compare(a.label, b.label) })
	for _, v := range w.values {
		place := periodName(start) + v.label
		if place < from || len(v.cells) == 0 {
			continue
		}
		if e.bytes >= exportPageBytes || e.ids >= exportPageIDs {
			e.page.Cursor = new(base64.RawURLEncoding.EncodeToString([]byte(place)))
			return nil
		}
		sketch, err := e.sketchOf(w, v)
		if err != nil {
			return err
		} else if sketch.Estimate().Count == 0 {
			continue
		}
		cell := api.Cell{Period: calendar.Label(start)}
		cell.Sketch, _ = sketch.MarshalBinary() // it never fails
		for _, at := range e.by {
			cell.Values = append(cell.Values, []byte(w.parts(v)[at]))
		}
		const cellBytes = 200 // stands for the work on a small one
		e.page.Cells, e.bytes = append(e.page.Cells, cell), e.bytes+len(cell.Sketch)+len(v.label)+cellBytes
	}
	return nil
}

func (e *exporting) sketchOf(w *window, v *value) (*hll.Sketch, error) {
	ctx, end := inflight.Part(e.ctx)
	defer end()
	if !e.s.isExact() {
		u := newUnion()
		defer u.release()
		u.becomeEstimate()
		return u.sketch, w.unite(ctx, u, []*value{v})
	}
	set, err := w.exactSet(ctx, []*value{v})
	if err != nil {
		return nil, err
	}
	sketch := new(hll.Sketch)
	return sketch, e.eachPageOfIDs(ctx, set, func(ids []string) error {
		for _, id := range ids {
			sketch.AddHash(e.s.hash([]byte(id)))
		}
		e.ids += len(ids)
		return nil
	})
}
