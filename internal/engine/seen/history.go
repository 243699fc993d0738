package seen

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"sort"
	"sync"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// A mark says that a subject saw an item on some day. A subject's older marks are in pages, which never change.
// Its latest are in its head, which also lists the pages, and which each write replaces. So a guard on the head
// covers all the marks, and most writes store only the head. Both hold their marks as a [run].
//
//	headKeys / subject          TagHead: pages (uvarint) | for each, its first ordinal (8), its id (8), its marks and its oldest day (uvarints) | a run
//	pageKeys / subject | id     TagItems: a run
const headKeys, pageKeys = catalog.ByID + "h", catalog.ByID + "p"

type page struct {
	first  uint64 // it has the ordinals from here to the next page's first; the first page also has any below
	id     string
	count  int
	oldest int64
	run    *run // once it has been read
}

// History is what one subject had seen at one moment. It serves one goroutine.
type History struct {
	filter *Filter
	ctx    context.Context
	shard  int
	key    store.Key
	stored []byte
	pages  []page
	recent []mark // the head's marks, which override those of the pages
}

var histories = sync.Pool{New: func() any { return new(History) }}

// With reads a subject's history and calls use. The history's methods fail with a [store.GuardError] if another
// write has deleted a page that they need.
func (f *Filter) With(ctx context.Context, subject string, use func(*History) error) error {
	h := histories.Get().(*History)
	defer func() {
		*h = History{recent: h.recent[:0]}
		histories.Put(h)
	}()
	h.filter, h.ctx, h.shard, h.key = f, ctx, f.catalog.Info.ShardOf(subject), store.Key{Group: f.heads, Name: catalog.IDName(subject)}
	value, err := store.ReadOne(ctx, f.catalog.Store, h.shard, h.key)
	if err == nil {
		err = h.decode(value)
	}
	if err != nil {
		return err
	}
	return use(h)
}

func (h *History) decode(stored []byte) error {
	payload, err := store.Payload(h.key, stored, store.TagHead)
	h.stored = stored
	if err != nil || stored == nil {
		return err
	}
	f := store.Fields{Rest: payload}
	for n := f.Number(); n > 0 && !f.Failed; n-- {
		h.pages = append(h.pages, page{first: f.Fixed(), id: string(f.Bytes(8)), count: int(f.Number()), oldest: int64(f.Number())})
	}
	recent := readRun(&f)
	var ok bool
	h.recent, ok = recent.appendMarks(h.recent)
	f.Failed = f.Failed || !ok
	return f.Err(h.key)
}

func (h *History) encode() []byte {
	payload := binary.AppendUvarint(make([]byte, 0, 32+24*len(h.pages)+5*len(h.recent)), uint64(len(h.pages)))
	for _, p := range h.pages {
		payload = append(binary.LittleEndian.AppendUint64(payload, p.first), p.id...)
		payload = binary.AppendUvarint(binary.AppendUvarint(payload, uint64(p.count)), uint64(p.oldest))
	}
	return store.AppendFrame(nil, store.TagHead, appendRun(payload, h.recent))
}

func (h *History) pageKey(i int) store.Key {
	return store.Key{Group: h.filter.pages, Name: h.key.Name + h.pages[i].id}
}

// pageOf returns the page whose range has an ordinal, or 0 if there are no pages.
func (h *History) pageOf(ordinal uint64) int {
	return max(sort.Search(len(h.pages), func(i int) bool { return h.pages[i].first > ordinal })-1, 0)
}

// recentOf returns the recent marks in a page's range.
func (h *History) recentOf(i int) []mark {
	from, to := 0, len(h.recent)
	if i > 0 {
		from, _ = findMark(h.recent, h.pages[i].first)
	}
	if i+1 < len(h.pages) {
		to, _ = findMark(h.recent, h.pages[i+1].first)
	}
	return h.recent[from:to]
}

// load reads those of some pages that are not at hand, in one call.
func (h *History) load(wanted []int) error {
	var unread []*page
	var keys []store.Key
	isWanted := make([]bool, len(h.pages)+1) // with no pages, 0 may be wanted
	for _, i := range wanted {
		isWanted[i] = true
	}
	for i := range h.pages {
		if p := &h.pages[i]; p.run == nil && isWanted[i] {
			key := h.pageKey(i)
			p.run = h.filter.cache.Get(key.Name)
			if p.run == nil {
				unread, keys = append(unread, p), append(keys, key)
			}
		}
	}
	if len(keys) == 0 {
		return nil
	}
	err := h.filter.catalog.Store.Read(h.ctx, h.shard, keys, func(at int, value []byte) (err error) {
		unread[at].run, err = h.filter.hold(keys[at], bytes.Clone(value))
		return err
	})
	if at := slices.IndexFunc(unread, func(p *page) bool { return p.run == nil }); err == nil && at >= 0 {
		return h.explainMissing(keys[at])
	}
	return err
}

func decodePage(key store.Key, value []byte) (run, error) {
	payload, err := store.Payload(key, value, store.TagItems)
	fields := store.Fields{Rest: payload}
	page := readRun(&fields)
	return page, cmp.Or(err, fields.Err(key))
}

// hold reads a page, and keeps it and its bytes in the cache.
func (f *Filter) hold(key store.Key, value []byte) (*run, error) {
	page, err := decodePage(key, value)
	if err != nil {
		return nil, err
	}
	f.cache.Set(key.Name, &page, len(key.Name)+cap(value))
	return &page, nil
}

// explainMissing tells a page that another write has replaced from one that is lost.
func (h *History) explainMissing(key store.Key) error {
	head, err := store.ReadOne(h.ctx, h.filter.catalog.Store, h.shard, h.key)
	if err != nil {
		return err
	}
	if bytes.Equal(head, h.stored) {
		return store.Damaged(key, errors.New("it is missing"))
	}
	return store.GuardError{}
}

// Has reports for each ordinal whether it has been seen.
func (h *History) Has(ordinals []uint64) ([]bool, error) {
	has, pages := make([]bool, len(ordinals)), make([]int, len(ordinals))
	for at, ordinal := range ordinals {
		pages[at] = h.pageOf(ordinal)
	}
	if err := h.load(pages); err != nil {
		return nil, err
	}
	for at, ordinal := range ordinals {
		if i, ok := findMark(h.recent, ordinal); ok {
			has[at] = h.recent[i].day >= h.filter.horizon
		} else if len(h.pages) > 0 {
			day, ok := h.pages[pages[at]].run.dayOf(ordinal)
			has[at] = day >= h.filter.horizon
			if !ok {
				return nil, store.Damaged(h.pageKey(pages[at]), store.ErrPayload)
			}
		}
	}
	return has, nil
}

// marksOf returns the marks that hold in a page's range, or all of them if there are no pages.
func (h *History) marksOf(i int) ([]mark, error) {
	if err := h.load([]int{i}); err != nil {
		return nil, err
	}
	var stored []mark
	if i < len(h.pages) {
		var ok bool
		stored, ok = h.pages[i].run.appendMarks(make([]mark, 0, h.pages[i].run.count+len(h.recentOf(i))))
		if !ok {
			return nil, store.Damaged(h.pageKey(i), store.ErrPayload)
		}
	}
	return merge(stored, h.recentOf(i), h.filter.horizon), nil
}

// ordinals returns what has been seen, from an ordinal on: at least limit, unless there are no more.
func (h *History) ordinals(from uint64, limit int) (ordinals []uint64, err error) {
	for i := h.pageOf(from); i < max(len(h.pages), 1) && len(ordinals) < limit; i++ {
		marks, err := h.marksOf(i)
		if err != nil {
			return nil, err
		}
		for _, m := range marks {
			if m.ordinal >= from {
				ordinals = append(ordinals, m.ordinal)
			}
		}
	}
	return ordinals, nil
}
