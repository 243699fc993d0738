package seen

import (
	"context"
	"math"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/store"
)

// MaxItems bounds the items of one call.
const MaxItems = 10_000

// Query is a subject and some items. Only Unseen has a limit, and a choice of marking.
type Query struct {
	Subject []byte
	Items   [][]byte
	Limit   *int
	Mark    *bool
}

// asked is a checked query.
type asked struct {
	*Filter
	subject string
	items   [][]byte
}

func (v *Service) check(ctx context.Context, name string, q Query) (a asked, err error) {
	subject, err := catalog.CheckID("subject", q.Subject)
	if err != nil {
		return a, err
	}
	if len(q.Items) > MaxItems {
		return a, api.InvalidSetting("items", "%d are more than the limit of %d in one call", len(q.Items), MaxItems)
	}
	a.subject, a.items = string(subject), q.Items
	for i, item := range q.Items {
		id, err := catalog.CheckID("items", item)
		if err != nil {
			return a, err
		} else if len(id) == len(item) {
			continue
		}
		if &a.items[0] == &q.Items[0] { // the reply has them as they were given
			a.items = slices.Clone(q.Items)
		}
		a.items[i] = id
	}
	a.Filter, err = v.Open(ctx, name)
	return a, err
}

// change is one guarded write to a subject's history.
func (a asked) change(ctx context.Context, operation string, receipt catalog.Receipt, build func(*History, *store.Write) (stored.SeenReply, error)) (stored.SeenReply, error) {
	at := catalog.Target{Scope: a.incarnation + operation, ID: a.subject, FromBody: true}
	return catalog.Change(ctx, a.catalog, at, receipt, func(w *store.Write) (reply stored.SeenReply, err error) {
		err = a.With(ctx, a.subject, func(h *History) (err error) {
			reply, err = build(h, w)
			return err
		})
		return reply, err
	})
}

// look reads a subject's history at one moment.
func (a asked) look(ctx context.Context, read func(*History) error) error {
	return store.Retry(ctx, func() error { return a.With(ctx, a.subject, read) })
}

// Unseen returns the first items that the subject has not seen, each once and as it was given, and marks them.
func (v *Service) Unseen(ctx context.Context, name string, q Query, receipt catalog.Receipt) (reply api.UnseenReply, err error) {
	limit, err := catalog.CheckLimit(q.Limit, MaxItems, MaxItems)
	if err != nil {
		return reply, err
	}
	a, err := v.check(ctx, name, q)
	if err != nil {
		return reply, err
	}
	choose := func(h *History) (unseen [][]byte, err error) {
		places, err := v.firstUnseen(h, a.items, limit)
		reply.Items, unseen = make([]string, len(places)), make([][]byte, len(places))
		for i, place := range places {
			reply.Items[i], unseen[i] = string(q.Items[place]), a.items[place]
		}
		return unseen, err
	}
	if q.Mark != nil && !*q.Mark {
		err = a.look(ctx, func(h *History) error { _, err := choose(h); return err })
		return reply, err
	}
	first, err := a.change(ctx, "unseen", receipt, func(h *History, w *store.Write) (stored.SeenReply, error) {
		unseen, err := choose(h)
		if err == nil {
			err = v.mark(h, w, unseen)
		}
		return stored.SeenReply{Items: reply.Items}, err
	})
	return api.UnseenReply{Items: first.Items}, err
}

// firstUnseen returns the indexes of the first unseen items. It looks them up in small batches, so that it can stop
// early, and adds none to the dictionary.
func (v *Service) firstUnseen(h *History, items [][]byte, limit int) (places []int, err error) {
	taken := make(map[string]struct{}, min(limit, len(items)))
	for from := 0; from < len(items) && len(places) < limit; {
		batch := items[from:min(from+max(2*(limit-len(places)), from/4), len(items))]
		ordinals, err := v.dictionary.FindAll(h.ctx, batch)
		if err != nil {
			return nil, err
		}
		has, err := h.Has(ordinals)
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(batch) && len(places) < limit; i++ {
			if _, isRepeat := taken[string(batch[i])]; !has[i] && !isRepeat {
				taken[string(batch[i])], places = struct{}{}, append(places, from+i)
			}
		}
		from += len(batch)
	}
	return places, nil
}

func (v *Service) mark(h *History, w *store.Write, items [][]byte) error {
	ordinals, err := v.dictionary.Ordinals(h.ctx, items)
	if err != nil {
		return err
	}
	return h.Mark(w, ordinals)
}

// Mark marks items as seen today, whether or not they were before.
func (v *Service) Mark(ctx context.Context, name string, q Query, receipt catalog.Receipt) (api.MarkReply, error) {
	a, err := v.check(ctx, name, q)
	if err != nil {
		return api.MarkReply{}, err
	}
	reply, err := a.change(ctx, "mark", receipt, func(h *History, w *store.Write) (stored.SeenReply, error) {
		unseen, err := v.firstUnseen(h, a.items, MaxItems)
		if err == nil {
			err = v.mark(h, w, a.items)
		}
		return stored.SeenReply{Marked: int64(len(unseen))}, err
	})
	return api.MarkReply{Marked: reply.Marked}, err
}

// Unmark makes items unseen again.
func (v *Service) Unmark(ctx context.Context, name string, q Query, receipt catalog.Receipt) (api.UnmarkReply, error) {
	a, err := v.check(ctx, name, q)
	if err != nil {
		return api.UnmarkReply{}, err
	}
	reply, err := a.change(ctx, "unmark", receipt, func(h *History, w *store.Write) (reply stored.SeenReply, err error) {
		ordinals, err := v.dictionary.FindAll(ctx, a.items)
		if err != nil {
			return reply, err
		}
		ordinals = idset.Sort(ordinals)
		has, err := h.Has(ordinals)
		if err != nil {
			return reply, err
		}
		var seen []uint64
		for i, ordinal := range ordinals {
			if has[i] {
				seen = append(seen, ordinal)
			}
		}
		return stored.SeenReply{Unmarked: int64(len(seen))}, h.set(w, seen, unmarked)
	})
	return api.UnmarkReply{Unmarked: reply.Unmarked}, err
}

// Count returns how many items a subject has seen.
func (v *Service) Count(ctx context.Context, name, subject string) (count api.SeenCount, err error) {
	a, err := v.check(ctx, name, Query{Subject: []byte(subject)})
	if err != nil {
		return count, err
	}
	err = a.look(ctx, func(h *History) error {
		ordinals, err := h.ordinals(0, math.MaxInt)
		count.Size = int64(len(ordinals))
		return err
	})
	return count, err
}

// Members returns a page of a subject's items, in the order of their ordinals.
func (v *Service) Members(ctx context.Context, name, subject string, page api.Page) (reply api.MembersPage, err error) {
	a, err := v.check(ctx, name, Query{Subject: []byte(subject)})
	if err != nil {
		return reply, err
	}
	reply.IDs, reply.Cursor, err = v.dictionary.Paged(ctx, a.incarnation+a.subject, page.Cursor, page.Limit, func(from uint64, limit int) (ordinals []uint64, err error) {
		err = a.look(ctx, func(h *History) (err error) {
			ordinals, err = h.ordinals(from, limit)
			return err
		})
		return ordinals, err
	})
	return reply, err
}

// Forget deletes all that a subject has seen.
func (v *Service) Forget(ctx context.Context, name, subject string) error {
	a, err := v.check(ctx, name, Query{Subject: []byte(subject)})
	if err == nil {
		_, err = a.change(ctx, "forget", catalog.Receipt{}, func(h *History, w *store.Write) (stored.SeenReply, error) {
			h.forget(w)
			return stored.SeenReply{}, nil
		})
	}
	return err
}
