package stream

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/parallel"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

// window has the event counts of each value of one dimension, summed over some periods. They tell a query which sets it has to read.
type window struct {
	*scope
	dim    int
	cells  []cell
	values []*value // those that the scope's conditions take
	other  *value   // the values past max_values, or nil if there were none

	overflows []*admitted // the admitted values of each day on which some went to the other row
	isRead    bool        // whether overflows has been filled in
	expired   bool        // whether the admitted values of such a day may have expired
}

// value is one label's events in a window.
type value struct {
	label        string
	events, noID int64
	imports      int64   // if there are any, the value has ids whose events are unknown
	cells        []int32 // those in which it has ids; for the other row, all that it is in
	isTaken      bool    // whether it meets the query's conditions
	next         *value  // what followed it in the last bucket that was read
}

// unbounded is more than any count, and far from overflowing when it is added up.
const unbounded = 1 << 50

// mostUniques returns a bound on the ids of some values: their events, if those are known.
func mostUniques(values []*value) (most int64) {
	for _, v := range values {
		most += v.events
		if v.imports > 0 {
			return unbounded
		}
	}
	return most
}

func (q *scope) windowOf(dim int, span period.Span) (*window, error) {
	cells, err := q.cover(span)
	if err != nil {
		return nil, err
	}
	return q.readWindow(dim, cells)
}

func (q *scope) readWindow(dim int, cells []cell) (*window, error) {
	return q.readFiltered(dim, cells, nil)
}

// readFiltered leaves out the values that do not pass the topFilter, if there is one.
func (q *scope) readFiltered(dim int, cells []cell, s *topFilter) (*window, error) {
	w := &window{scope: q, dim: dim, cells: cells}
	q.warnOfImports(dim, cells)
	for _, c := range cells {
		q.oldestRead[c.grain] = min(q.oldestRead[c.grain], c.Start)
	}
	labels, few := []string{labelOf("")}, true
	if dim > 0 {
		labels, few = labelsOf(q.where)
		labels = append(labels, otherLabel)
	}
	// No label is in two buckets, so ranges of them can be read side by side.
	shares := make([]bucketReader, 1)
	if !few && len(cells) > 3 {
		shares = make([]bucketReader, min(runtime.NumCPU(), 4))
	}
	err := parallel.Each(len(shares), 1, func(i int) error {
		shares[i] = (bucketReader{window: w, topFilter: s, byLabel: map[string]*value{}, maxLabels: MaxWindowValues / len(shares)})
		if few {
			return w.readBuckets(labels, shares[i].add)
		}
		return shares[i].list(i*countBuckets/len(shares), (i+1)*countBuckets/len(shares))
	})
	for _, share := range shares {
		for _, v := range share.byLabel {
			if v.label == otherLabel {
				w.other = v
			} else if v.isTaken {
				w.values = append(w.values, v)
			}
		}
	}
	if dim > 0 {
		q.noteValues(w)
	}
	return w, err
}

// bucketReader adds up some of a window's buckets.
type bucketReader struct {
	*window
	topFilter *topFilter
	byLabel   map[string]*value
	maxLabels int
	bytes     int // of the labels, and of their lists of cells
}

func (l *bucketReader) list(firstBucket, endBucket int) error {
	for at, c := range l.cells {
		start := periodName(c.Start)
		r := store.Range{Group: l.s.cellGroup(countKeys, c.grain, l.dim), From: start + string(rune(firstBucket)), To: start + string(rune(endBucket))}
		err := l.store.List(l.ctx, l.s.home, r, func(name, stored []byte) error {
			return l.add(at, store.Key{Group: r.Group, Name: string(name)}, stored)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *bucketReader) add(at int, key store.Key, stored []byte) error {
	last, id := &value{}, l.id
	_, err := eachEntry(key, stored, func(label []byte, c *counts) {
		if l.topFilter != nil && !l.topFilter.passes(label, c) {
			return
		}
		// A folded bucket is sorted, and one day has much the same labels as the next. So the value that followed
		// the last one before is usually this one, which spares a lookup.
		v := last.next
		if v == nil || v.label != string(label) {
			v = l.byLabel[string(label)]
			if v == nil {
				v = l.newValue(string(label))
				l.byLabel[v.label] = v
				l.bytes += valueBytes + len(label)
			}
			if v.label > last.label && (last.next == nil || v.label < last.next.label) {
				last.next = v
			}
		}
		last, v.events, v.noID, v.imports = v, v.events+c[0], v.noID+c[1+id], v.imports+c[importsColumn]
		if v.isTaken && (c[0]+c[importsColumn] > c[1+id] || v.label == otherLabel) && (len(v.cells) == 0 || v.cells[len(v.cells)-1] != int32(at)) {
			v.cells = append(v.cells, int32(at))
			l.bytes += 8
		}
	})
	if len(l.byLabel) > l.maxLabels {
		return api.Invalid("%s has more than %d values in the range; ask for a shorter one", l.s.Settings.By[l.dim-1], MaxWindowValues)
	}
	if err != nil || l.bytes < 200_000 {
		return err
	}
	// The other readers of the window gather about as many.
	return inflight.Peak(l.ctx, l.bytes*(MaxWindowValues/l.maxLabels))
}

// readBuckets reads only the buckets that the labels are in.
func (w *window) readBuckets(labels []string, add func(at int, key store.Key, stored []byte) error) error {
	slices.SortFunc(labels, func(a, b string) int { return int(bucketOf(a)) - int(bucketOf(b)) })
	labels = slices.CompactFunc(labels, func(a, b string) bool { return bucketOf(a) == bucketOf(b) })
	keys := make([]store.Key, 0, len(w.cells)*len(labels))
	for _, c := range w.cells {
		for _, label := range labels {
			keys = append(keys, store.Key{Group: w.s.cellGroup(countKeys, c.grain, w.dim), Name: bucketName(c.Start, label)})
		}
	}
	return w.store.Read(w.ctx, w.s.home, keys, func(i int, stored []byte) error { return add(i/len(labels), keys[i], stored) })
}

func (w *window) newValue(label string) *value {
	v := &value{label: label, isTaken: true}
	if label != otherLabel && w.dim > 0 && w.isFiltered() {
		for i, part := range w.parts(v) {
			v.isTaken = v.isTaken && (w.where[i] == nil || slices.Contains(w.where[i], part))
		}
	}
	if v.isTaken {
		v.cells = make([]int32, 0, min(len(w.cells), 32))
	}
	return v
}

func (w *window) parts(v *value) []string { return input.Split(v.label[1:], len(w.s.dims[w.dim])) }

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
	// Only a cell with an other row can have such a day.
	for _, at := range w.other.cells {
		c := w.cells[at]
		for day := calendar.At(c.Start); day.Start < c.End; day = calendar.At(day.End) {
			w.expired = w.expired || day.Start < w.horizons[days]
			if w.expired || seen[day.Start] {
				continue
			}
			a, err := w.readAdmitted(w.ctx, w.s, w.dim, day.Start)
			if err != nil {
				return err
			}
			seen[day.Start] = true
			if a.overflowed() {
				w.overflows = append(w.overflows, a)
			}
		}
	}
	return nil
}

// keysOf returns the keys of some values' sets, by shard if they are approx.
func (w *window) keysOf(ctx context.Context, values []*value) (map[int][]store.Key, error) {
	bytes := 0
	for _, v := range values {
		bytes += len(v.cells) * (idset.KeyBytes + len(v.label))
	}
	if err := inflight.Charge(ctx, bytes); err != nil {
		return nil, err
	}
	keys := map[int][]store.Key{}
	var groups [grainCount]string
	for grain := range groups {
		groups[grain] = w.s.cellGroup(w.s.setKeys(), grain, w.dim)
	}
	for _, v := range values {
		shard := 0
		if !w.s.isExact() {
			shard = catalog.LabelShard(w.info, w.s.home, v.label)
		}
		for _, at := range v.cells {
			keys[shard] = append(keys[shard], store.Key{Group: groups[w.cells[at].grain], Name: setName(w.cells[at].Start, w.id, v.label)})
		}
	}
	return keys, nil
}

// exactSet returns the ids of some values of an exact stream.
func (w *window) exactSet(ctx context.Context, values []*value) (*idset.Stored, error) {
	keys, err := w.keysOf(ctx, values)
	return &idset.Stored{Store: w.store, Prefixes: keys[0]}, err
}

// unite adds the ids of some values of an approx stream.
func (w *window) unite(ctx context.Context, u *union, values []*value) error {
	byShard, err := w.keysOf(ctx, values)
	if err != nil {
		return err
	}
	for shard, keys := range byShard {
		for page := range slices.Chunk(keys, 1024) {
			err := w.store.Read(ctx, shard, page, func(i int, stored []byte) error {
				return cmp.Or(u.addStored(page[i], stored, *w.s.Settings.ExactBelow), u.charge(ctx))
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// uniques counts the ids of some values. It is safe for concurrent use.
func (w *window) uniques(values []*value) (_ hll.Estimate, exact bool, err error) {
	ctx, end := inflight.Part(w.ctx)
	defer end()
	if w.s.isExact() {
		set, err := w.exactSet(ctx, values)
		if err != nil {
			return hll.Estimate{}, false, err
		}
		n, err := idset.Count(ctx, set)
		return hll.Estimate{Count: n, Low: n, High: n}, true, err
	}
	u := newUnion()
	defer u.release()
	err = w.unite(ctx, u, values)
	estimate, exact := u.count()
	return estimate, exact, err
}
