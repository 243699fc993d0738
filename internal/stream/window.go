package stream

import (
	"slices"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/idset"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/record"
	"github.com/uniques-dev/uniques/internal/store"
)

// window is what the ledgers say of one dimension over some cells.
type window struct {
	*scope
	dim    int
	cells  []cell
	values []*value // those that the scope's conditions take
	other  *value   // nil if nothing overflowed

	overflows []*admitted // of the days on which something did, once read
	isRead    bool
	expired   bool // one such day's list is gone
}

// value is one label's events in a window.
type value struct {
	label        string
	events, noID int64
	cells        []int32 // those in which it has ids
}

func (q *scope) windowOf(dim int, span period.Span) (*window, error) {
	cells, err := q.cover(span)
	if err != nil {
		return nil, err
	}
	return q.readWindow(dim, cells)
}

func (q *scope) readWindow(dim int, cells []cell) (*window, error) {
	w := &window{scope: q, dim: dim, cells: cells}
	byLabel := map[string]*value{}
	add := func(at int, key store.Key, stored []byte) error {
		_, err := eachEntry(key, stored, func(label []byte, c *counts) {
			v, known := byLabel[string(label)]
			if !known {
				v = w.newValue(string(label))
				byLabel[string(label)] = v
			}
			if v == nil {
				return
			}
			v.events, v.noID = v.events+c[0], v.noID+c[1+q.id]
			if c[0] > c[1+q.id] && (len(v.cells) == 0 || v.cells[len(v.cells)-1] != int32(at)) {
				v.cells = append(v.cells, int32(at))
			}
		})
		return err
	}
	labels, few := []string{labelOf("")}, true
	if dim > 0 {
		labels, few = labelsOf(q.where)
		labels = append(labels, otherLabel)
	}
	if few {
		return w, w.readBuckets(labels, add)
	}
	for at, c := range cells {
		r := store.Prefixed(q.s.cellGroup(ledgerKind, c.grain, dim), periodName(c.Start))
		err := q.store.List(q.ctx, q.s.home, r, func(name, stored []byte) error {
			return add(at, store.Key{Group: r.Group, Name: string(name)}, stored)
		})
		if err != nil {
			return nil, err
		}
	}
	return w, nil
}

// readBuckets reads only the buckets that the labels are in.
func (w *window) readBuckets(labels []string, add func(at int, key store.Key, stored []byte) error) error {
	slices.SortFunc(labels, func(a, b string) int { return int(bucketOf(a)) - int(bucketOf(b)) })
	labels = slices.CompactFunc(labels, func(a, b string) bool { return bucketOf(a) == bucketOf(b) })
	keys := make([]store.Key, 0, len(w.cells)*len(labels))
	for _, c := range w.cells {
		for _, label := range labels {
			keys = append(keys, store.Key{Group: w.s.cellGroup(ledgerKind, c.grain, w.dim), Name: ledgerName(c.Start, label)})
		}
	}
	return w.store.Read(w.ctx, w.s.home, keys, func(i int, stored []byte) error { return add(i/len(labels), keys[i], stored) })
}

// newValue returns nil for a label that the conditions do not take.
func (w *window) newValue(label string) *value {
	v := &value{label: label}
	if label == otherLabel {
		w.other = v
		return v
	}
	if w.dim > 0 && w.isFiltered() {
		for i, part := range w.parts(v) {
			if w.where[i] != nil && !slices.Contains(w.where[i], part) {
				return nil
			}
		}
	}
	w.values = append(w.values, v)
	return v
}

func (w *window) parts(v *value) []string { return record.Split(v.label[1:], len(w.s.dims[w.dim])) }

// mayMiss reports whether events with these values of the dimension's fields may have gone to the other row.
func (w *window) mayMiss(choices [][]string) (bool, error) {
	if w.other == nil {
		return false, nil
	}
	if err := w.readOverflows(); err != nil {
		return false, err
	}
	labels, few := labelsOf(choices)
	return !few || w.expired || slices.ContainsFunc(labels, func(label string) bool {
		hash := hashLabel(label)
		return slices.ContainsFunc(w.overflows, func(day *admitted) bool { return !day.whole[hash] })
	}), nil
}

func (w *window) readOverflows() error {
	if w.isRead {
		return nil
	}
	w.isRead = true
	seen, calendar := map[int64]bool{}, w.s.calendar(days)
	for _, c := range w.cells {
		// Only a cell with an other row can have such a day.
		key := store.Key{Group: w.s.cellGroup(ledgerKind, c.grain, w.dim), Name: ledgerName(c.Start, otherLabel)}
		hasOther := false
		err := w.store.Read(w.ctx, w.s.home, []store.Key{key}, func(_ int, stored []byte) error {
			_, err := eachEntry(key, stored, func(label []byte, _ *counts) { hasOther = hasOther || string(label) == otherLabel })
			return err
		})
		if err != nil {
			return err
		}
		for day := calendar.At(c.Start); hasOther && day.Start < c.End; day = calendar.At(day.End) {
			if w.expired = w.expired || day.Start < w.horizons[days]; w.expired || seen[day.Start] {
				continue
			}
			a, err := w.readAdmitted(w.ctx, w.s, w.dim, day.Start)
			if err != nil {
				return err
			}
			if seen[day.Start] = true; a.overflowed() {
				w.overflows = append(w.overflows, a)
			}
		}
	}
	return nil
}

// setKeys returns the keys of some values' sets, by shard if they are approx.
func (w *window) setKeys(values []*value) map[int][]store.Key {
	keys := map[int][]store.Key{}
	var groups [grainCount]string
	for grain := range groups {
		groups[grain] = w.s.cellGroup(setKind, grain, w.dim)
	}
	for _, v := range values {
		shard := 0
		if !w.s.isExact() {
			shard = w.info.ShardOf(v.label)
		}
		for _, at := range v.cells {
			keys[shard] = append(keys[shard], store.Key{Group: groups[w.cells[at].grain], Name: setName(w.cells[at].Start, w.id, v.label)})
		}
	}
	return keys
}

// exactSet returns the ids of some values of an exact stream.
func (w *window) exactSet(values []*value) *idset.Stored {
	return &idset.Stored{Store: w.store, Prefixes: w.setKeys(values)[0]}
}

// unite adds the ids of some values of an approx stream.
func (w *window) unite(u *union, values []*value) error {
	for shard, keys := range w.setKeys(values) {
		for page := range slices.Chunk(keys, 1024) {
			err := w.store.Read(w.ctx, shard, page, func(i int, stored []byte) error { return u.addStored(page[i], stored, *w.s.Settings.ExactBelow) })
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// uniques counts the ids of some values. u is only scratch space.
func (w *window) uniques(u *union, values []*value) (_ hll.Estimate, exact bool, err error) {
	if w.s.isExact() {
		n, err := idset.Count(w.ctx, w.exactSet(values))
		return hll.Estimate{Count: n, Low: n, High: n}, true, err
	}
	u.reset()
	err = w.unite(u, values)
	estimate, exact := u.count()
	return estimate, exact, err
}
