package campaign

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
	"github.com/uniques-dev/uniques/internal/store"
)

// MaxAllowIDs bounds one call of Allow.
const MaxAllowIDs = 10_000

var errContended = errors.New("another write to the channel came first")

// Allow says which ids a channel may send to now, and with mark counts a send to each of those.
//
// Its write is guarded on the ids' own keys, and on the count of claims, which it does not change. So calls for
// different ids run side by side, and one that overlaps a claim or a change to a blocklist is made again.
func (v *Service) Allow(ctx context.Context, name string, ids [][]byte, mark bool, receipt catalog.Receipt) (api.AllowReply, error) {
	if ids == nil || len(ids) > MaxAllowIDs {
		return api.AllowReply{}, api.InvalidSetting("ids", "give an array of up to %d ids", MaxAllowIDs)
	}
	ch, err := v.channels.Get(ctx, name)
	if err != nil {
		return api.AllowReply{}, err
	}
	if !mark {
		c, err := v.check(ctx, ch, ids, nil)
		if err != nil {
			return api.AllowReply{}, err
		}
		return replyOf(ids, c.refusals(false)), nil
	}
	var reply stored.AllowReply
	tries, isLocked := 0, false
	try := func() (err error) {
		reply, err = catalog.Change(ctx, v.Catalog, catalog.Target{Scope: ch.Incarnation + "allow"}, receipt, func(w *store.Write) (stored.AllowReply, error) {
			tries++
			if tries > 1 && !isLocked {
				return stored.AllowReply{}, errContended
			}
			return v.allow(ctx, w, ch, ids)
		})
		return err
	}
	err = try()
	if errors.Is(err, errContended) { // a run of claims could otherwise keep it out for good
		isLocked = true
		err = v.locks.With(ctx, name, try)
	}
	if err != nil {
		return api.AllowReply{}, err
	}
	return replyOf(ids, reply), nil
}

func (v *Service) allow(ctx context.Context, w *store.Write, first *channel, ids [][]byte) (reply stored.AllowReply, err error) {
	ch, err := v.channels.Get(ctx, first.Name)
	if err != nil {
		return reply, err
	} else if ch.Incarnation != first.Incarnation {
		return reply, api.Errorf(api.ErrUnavailable, "the channel has just been made anew; try again")
	}
	a, err := catalog.Load[activity](ctx, v.Catalog, activityKey(ch), store.TagPosition, w)
	if err != nil {
		return reply, err
	}
	c, err := v.check(ctx, ch, ids, w)
	if err != nil {
		return reply, err
	}
	reply = c.refusals(true)
	c.save(w)
	isSent := len(reply.Refusals) < len(ids)
	if isSent && !a.Allows {
		a.Allows = true
		w.Add(store.Put, activityKey(ch), catalog.Encode(store.TagPosition, a))
	}
	if isSent && ch.State.Spelling == nil {
		next := ch.State
		next.Spelling = &idrule.Spelling{}
		ch.Set(w, next)
	} else {
		ch.Guard(w)
	}
	return reply, nil
}

func replyOf(ids [][]byte, reply stored.AllowReply) api.AllowReply {
	results := make([]api.Verdict, len(ids))
	for i, id := range ids {
		results[i] = api.Verdict{ID: jsontext.Unicode(string(id)), Allowed: true}
	}
	for i := range reply.Refusals {
		refusal := &reply.Refusals[i]
		verdict := &results[min(refusal.Place, len(results)-1)]
		verdict.Allowed, verdict.Reason = false, &refusal.Reason
		if refusal.RetryAt != 0 {
			verdict.RetryAt = new(time.Unix(refusal.RetryAt, 0).UTC())
		}
	}
	return api.AllowReply{Results: results}
}

// check is what a channel knows of some ids at one moment.
type check struct {
	rules   rules
	windows windows
	now     int64

	invalid  []error  // for each id
	ordinals []uint64 // for each id that is valid

	distinct  idset.Sorted
	blockedBy [][]string // for each of distinct
	histories []history  // likewise
	isMarked  []bool     // likewise
}

// check reads ids' blocklists and sends. With a write, it gives new ids their ordinals, and guards on what it reads.
func (v *Service) check(ctx context.Context, ch *channel, ids [][]byte, w *store.Write) (c *check, err error) {
	c = &check{now: v.Now().UnixMilli()}
	if c.rules, err = v.rulesOf(ch); err != nil {
		return nil, err
	}
	c.windows = c.rules.at(c.now)
	if err := v.lookUp(ctx, c, ch, ids, w != nil); err != nil {
		return nil, err
	}
	c.blockedBy, c.isMarked = make([][]string, len(c.distinct)), make([]bool, len(c.distinct))
	for _, name := range ch.State.Blocklists {
		l, err := v.lists.Table.Get(ctx, name)
		if err != nil {
			return nil, err
		}
		if w != nil {
			l.Guard(w)
		}
		err = v.lists.Set(l).EachMember(ctx, c.distinct, func(i int) { c.blockedBy[i] = append(c.blockedBy[i], name) })
		if err != nil {
			return nil, err
		}
	}
	c.histories, err = v.sendsOf(ch, c.rules.calendar).read(ctx, c.distinct, c.windows.from())
	return c, err
}

func (v *Service) lookUp(ctx context.Context, c *check, ch *channel, ids [][]byte, add bool) error {
	spelling, err := idrule.Parse(cmp.Or(ch.State.Spelling, &idrule.Spelling{}).Rules)
	if err != nil {
		return err
	}
	c.invalid = make([]error, len(ids))
	spelled := make([][]byte, len(ids))
	var scratch []byte
	for i, id := range ids {
		id, err := spelling.Apply(idrule.Trim(id), &scratch)
		if err == nil {
			spelled[i], err = catalog.CheckID("id", id)
		}
		c.invalid[i] = err
	}
	find := v.dictionary.FindAll
	if add {
		find = v.dictionary.Ordinals
	}
	if c.ordinals, err = find(ctx, spelled); err != nil {
		return err
	}
	for i, ordinal := range c.ordinals {
		if c.invalid[i] == nil && ordinal != idset.Unknown {
			c.distinct = append(c.distinct, ordinal)
		}
	}
	c.distinct = idset.Sort(c.distinct)
	return nil
}

// refusals judges the ids in order. With mark, each that is allowed counts as a send for the next.
func (c *check) refusals(mark bool) (reply stored.AllowReply) {
	for place, ordinal := range c.ordinals {
		refusal := stored.Refusal{Place: place}
		i, isKnown := slices.BinarySearch(c.distinct, ordinal)
		switch {
		case c.invalid[place] != nil:
			refusal.Reason = api.InvalidID
		case !isKnown:
			continue
		case len(c.blockedBy[i]) > 0:
			refusal.Reason = api.Blocked
		default:
			holding, retryAt := c.windows.judge(c.histories[i].sent)
			if holding == nil {
				if mark {
					c.mark(i)
				}
				continue
			}
			refusal.Reason, refusal.RetryAt = api.Capped, retryAt
		}
		reply.Refusals = append(reply.Refusals, refusal)
	}
	return reply
}

func (c *check) mark(i int) {
	h := &c.histories[i]
	// A send may lie ahead: at the end of today, or by another server's clock.
	at, _ := slices.BinarySearchFunc(h.sent, c.now, func(s send, now int64) int { return cmp.Compare(s.time, now) })
	h.sent = slices.Insert(h.sent, at, send{time: c.now, source: fromAllow})
	h.allowed = append(h.allowed, uint64(c.now))
	c.isMarked[i] = true
}

// save makes a write store the marks, less the sends that are no longer kept.
func (c *check) save(w *store.Write) {
	firstKept := uint64(c.rules.firstKept(c.now))
	w.Guards, w.Changes = slices.Grow(w.Guards, len(c.histories)+4), slices.Grow(w.Changes, len(c.histories)+1)
	for i, h := range c.histories {
		if !c.isMarked[i] {
			continue
		}
		slices.Sort(h.allowed)
		first, _ := slices.BinarySearch(h.allowed, firstKept)
		w.Expect(h.key, h.stored)
		w.Add(store.Put, h.key, encodeNumbers(h.allowed[max(first, len(h.allowed)-maxCapCount):]))
	}
}
