package seen

import (
	"cmp"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

const (
	// MaxSubjectItems bounds what one write may have to rewrite, at about 3 bytes an item.
	MaxSubjectItems = 2_000_000
	maxPageMarks    = 8192
)

// maxRecent balances the head, which each write stores, against the pages, which are rewritten when it is full.
func (h *History) maxRecent() int { return min(192+32*len(h.pages), 2048) }

// Mark makes a write mark ordinals as seen today, unless the history has changed. The history must not be used again.
func (h *History) Mark(w *store.Write, ordinals []uint64) error {
	held := len(h.recent) + len(ordinals)
	for _, p := range h.pages {
		held += p.count
	}
	if len(ordinals) > 0 && held > MaxSubjectItems {
		return api.Invalid("a subject has at most %d items; to check a whole population, make each id a subject", MaxSubjectItems)
	}
	return h.set(w, ordinals, h.filter.today)
}

func (h *History) set(w *store.Write, ordinals []uint64, day int64) error {
	if len(ordinals) == 0 {
		w.Expect(h.key, h.stored)
		return nil
	}
	marks := make([]mark, 0, len(ordinals))
	for _, ordinal := range slices.Compact(slices.Sorted(slices.Values(ordinals))) {
		marks = append(marks, mark{ordinal, day})
	}
	h.recent = merge(h.recent, marks, unmarked)
	return h.save(w, h.fullestPages(len(marks)))
}

// A large write of scattered items touches every page. Rewriting them all each time would make a long history cost
// the square of its length. So such a write may leave up to maxBulkRecent marks in the head, and rewrites only the
// pages that have a worthwhile share of them waiting. The next small write makes the head small again.
const maxBulkRecent, worthwhileShare = 1 << 16, 8

// fullestPages returns the fewest pages that, by taking their recent marks, leave the head with room.
func (h *History) fullestPages(written int) []int {
	room := h.maxRecent()
	if len(h.recent) <= room {
		return nil
	}
	isBulk := written > room && len(h.pages) > 0
	if isBulk {
		room = maxBulkRecent
	}
	pages, waiting := make([]int, max(len(h.pages), 1)), make([]int, max(len(h.pages), 1))
	for i := range pages {
		pages[i], waiting[i] = i, len(h.recentOf(i))
	}
	slices.SortFunc(pages, func(a, b int) int { return cmp.Compare(waiting[b], waiting[a]) })
	var chosen []int
	left := len(h.recent)
	for _, i := range pages {
		if left > room || isBulk && waiting[i]*worthwhileShare >= h.pages[i].count {
			chosen, left = append(chosen, i), left-waiting[i]
		}
	}
	return chosen
}

// save stores the head, after moving the recent marks of some pages into them.
func (h *History) save(w *store.Write, rewrite []int) error {
	if err := h.load(rewrite); err != nil {
		return err
	}
	if len(rewrite) > 0 {
		var pages []page
		var recent []mark
		for i := range max(len(h.pages), 1) {
			if !slices.Contains(rewrite, i) {
				pages, recent = append(pages, h.pages[i]), append(recent, h.recentOf(i)...)
				continue
			}
			marks, err := h.marksOf(i)
			if err != nil {
				return err
			}
			if i < len(h.pages) {
				h.deletePage(w, i)
			}
			pages = append(pages, h.writePages(w, marks)...)
		}
		h.pages, h.recent = pages, recent
	}
	if len(h.pages) == 0 { // so there is nothing for an old mark to hide
		h.recent = slices.DeleteFunc(h.recent, func(m mark) bool { return m.day < h.filter.horizon })
	}
	w.Expect(h.key, h.stored)
	if len(h.pages)+len(h.recent) == 0 {
		w.Add(store.Delete, h.key, nil)
	} else {
		w.Add(store.Put, h.key, h.encode())
	}
	return nil
}

// writePages cuts marks into pages of about one size.
func (h *History) writePages(w *store.Write, marks []mark) (pages []page) {
	for left := (len(marks) + maxPageMarks - 1) / maxPageMarks; left > 0; left-- {
		own := marks[:len(marks)/left]
		p := page{first: own[0].ordinal, id: catalog.RandomID(), count: len(own), oldest: own[0].day}
		for _, m := range own {
			p.oldest = min(p.oldest, m.day)
		}
		w.Add(store.Put, store.Key{Group: h.filter.pages, Name: h.key.Name + p.id}, store.AppendFrame(nil, store.TagItems, appendRun(make([]byte, 0, 4*len(own)), own)))
		pages, marks = append(pages, p), marks[len(own):]
	}
	return pages
}

func (h *History) deletePage(w *store.Write, i int) {
	w.Add(store.Delete, h.pageKey(i), nil)
	h.filter.cache.Drop(h.pageKey(i).Name)
}

// forget makes a write delete the whole history.
func (h *History) forget(w *store.Write) {
	w.Frees = true
	w.Expect(h.key, h.stored)
	w.Add(store.Delete, h.key, nil)
	for i := range h.pages {
		h.deletePage(w, i)
	}
}

// stalePages returns the pages whose range has a mark from before a day. With no pages, page 0 stands for the head.
func (h *History) stalePages(day int64) (stale []int) {
	for i := range max(len(h.pages), 1) {
		if i < len(h.pages) && h.pages[i].oldest < day || slices.ContainsFunc(h.recentOf(i), func(m mark) bool { return m.day < day }) {
			stale = append(stale, i)
		}
	}
	return stale
}
