package stream

import (
	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
)

// Imported ids come with no events, and an imported counter brings the events of its cell. So a cell counts its
// imports, and how many of them a counter has settled. Its events are known while the two are equal. Both add up over
// cells as events do, and they share one stored number: the imports, plus settledImport for each that is settled.
const settledImport = 1 << 32

// maxCounter keeps the sum of many counters far from overflowing.
const maxCounter = 1 << 40

func unsettled(imports int64) int64 { return imports%settledImport - imports/settledImport }

// eventsOf returns the events of some values. If they are unknown it returns nil, and those that were counted.
func eventsOf(values []*value) (events *int64, least int64) {
	isKnown := true
	for _, v := range values {
		least += v.events
		isKnown = isKnown && unsettled(v.imports) == 0
	}
	if isKnown {
		return new(least), 0
	}
	return nil, least
}

// raise is a counter on its way to the store.
type raise struct {
	events  int64
	updates []update // as spread returns them
}

// adds returns what a raise adds to its own cell, and so to all that hold it.
func (r raise) adds(own *counts) (events, imports int64) {
	events = max(r.events-own[0], 0)
	open := unsettled(own[importsColumn])
	if events == 0 && open == 0 {
		return 0, 0
	}
	return events, 1 + (open+1)*settledImport
}

// addCounter refuses a counter whose cell could not tell, at a repeat, that it has been counted.
func (im *importing) addCounter(cell *api.Cell, b update, span period.Span) error {
	switch {
	case cell.Events < 0 || cell.Events > maxCounter:
		return api.InvalidSetting("events", "%d is not from 0 to 2^40", cell.Events)
	case len(cell.Sketch)+len(cell.IDs)+len(cell.Bitmap) > 0:
		return api.Invalid("a cell has either ids or events")
	case span.Start < im.held.horizons[b.finest]:
		return api.Invalid("%s is older than the %ss that are kept", cell.Period, grains[b.finest])
	}
	for _, earlier := range im.s.State.Imported {
		// A dimension that was added since only makes Dims larger, and its own dimension is what counts.
		isSame := earlier.Grain == b.finest && earlier.Dims>>im.own&1 != 0 && earlier.Dims&^im.dims == 0
		if earlier.Counters && !isSame && !earlier.Clip(span).IsEmpty() {
			return api.Invalid("counters with other fields or of another grain were imported for that time, so events would count twice")
		}
	}
	r := raise{cell.Events, im.spread(cell, b)}
	if err := im.held.checkAdmitted(&r.updates[0]); err != nil {
		return err
	}
	own, err := im.held.counts(&r.updates[0])
	if err != nil {
		return err
	}
	_, imports := r.adds(own)
	if imports == 0 {
		im.reply.Known++
		return nil
	}
	im.raises = append(im.raises, r)
	im.spans = withImported(im.spans, imported{ID: im.id, Grain: b.finest, Dims: im.dims, Span: span, Counters: true})
	return nil
}

// checkAdmitted fails if some of a value's events are in the other row, or would go there.
func (h *heldCells) checkAdmitted(b *update) (err error) {
	if b.dim == 0 {
		return nil
	}
	day := h.s.calendar(days).At(b.hour).Start
	if h.admitted[day] == nil {
		if h.admitted[day], err = h.readAdmitted(h.ctx, h.s, b.dim, day); err != nil {
			return err
		}
	}
	a, hash := h.admitted[day], hashLabel(b.label)
	_, isListed := a.whole[hash]
	if !isListed && len(a.whole) < *h.s.Settings.MaxValues {
		a.add(hash)
	}
	if !a.whole[hash] {
		return api.Invalid("%s has more than max_values values on that day", h.s.Settings.By[b.dim-1])
	}
	return nil
}

// raiseEvents returns the updates of an import's counters. It reads their cells again, and guards the commit on them.
func (c *commit) raiseEvents() (updates []update, err error) {
	held := c.newHeldCells(c.ctx, c.s)
	for _, r := range c.importing.raises {
		own, err := held.counts(&r.updates[0])
		if err != nil {
			return nil, err
		}
		events, imports := r.adds(own)
		if imports == 0 {
			continue
		}
		own.add(&counts{0: events, importsColumn: imports})
		for _, b := range r.updates {
			b.events, b.imports = events, imports
			updates = append(updates, b)
		}
	}
	for key, bucket := range held.buckets {
		c.counts.Expect(key, bucket.stored)
	}
	return updates, nil
}
