package campaign

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/store"
)

const maxKeyBytes = 255

// position is how far a campaign has got in a pass over its audience. A claim goes on from there, so a late one
// costs no more than an early one. A new pass begins only if someone earlier may have become reachable.
type position struct {
	Claims int64  `json:"claims"`
	From   uint64 `json:"from"` // an ordinal
	// Fingerprint is that of the funnel when the pass began. While it holds, nobody before From can have become reachable.
	Fingerprint string `json:"stamp"`
}

const pastAll = idset.Unknown

// fingerprint changes with whatever could make an id reachable, except for streams' events.
func (f *funnel) fingerprint(r *campaign, a *activity) string {
	text, _ := json.Marshal(r.State.Audience) // it has only plain values
	text = fmt.Append(text, a.Releases, " ", len(f.erasing), " ")
	for _, w := range f.windows {
		text = fmt.Append(text, w.count, w.from, " ")
	}
	for _, list := range f.audienceLists {
		text = fmt.Append(text, list.Incarnation, list.State.Changes, " ")
	}
	for _, list := range f.blocklists {
		text = fmt.Append(text, list.Incarnation, list.State.Losses, " ")
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(text))
}

// next returns the ordinals for a claim, and moves the position past them.
func (f *funnel) next(ctx context.Context, at *position, fingerprint string, limit int) (ordinals []uint64, done bool, err error) {
	began := at.From
	if began == 0 {
		at.Fingerprint = fingerprint
	}
	// One more is read, to know if it is done and where to go on.
	if began != pastAll {
		if ordinals, err = idset.Page(ctx, f, began, limit+1); err != nil {
			return nil, false, err
		}
	}
	if len(ordinals) <= limit && began > 0 && (at.Fingerprint != fingerprint || f.audience.HasStreams) {
		earlier, err := idset.Page(ctx, f, 0, limit+1-len(ordinals))
		if err != nil {
			return nil, false, err
		}
		end, _ := slices.BinarySearch(earlier, began)
		ordinals, at.Fingerprint = append(ordinals, earlier[:end]...), fingerprint
	}
	at.From = pastAll
	if len(ordinals) > limit {
		ordinals, at.From = ordinals[:limit], ordinals[limit]
	}
	return ordinals, at.From == pastAll, nil
}

// Claim takes a page of reachable ids, and marks them for the campaign and its channel.
func (v *Service) Claim(ctx context.Context, name string, q api.ClaimQuery, key string) (reply api.ClaimReply, err error) {
	if key == "" || len(key) > maxKeyBytes {
		return reply, api.Invalid("a claim needs an Idempotency-Key header of up to %d bytes, so that its ids can be fetched again if the reply is lost", maxKeyBytes)
	}
	limit, err := catalog.CheckLimit(q.Limit, idset.UsualPageIDs, idset.MaxPageIDs)
	if err != nil {
		return reply, err
	}
	var t taking
	receipt := catalog.Receipt{Key: key, Body: []byte(strconv.Itoa(limit))}
	result, r, err := change(ctx, v, name, "claim", receipt, func(w *store.Write, r *campaign, ch *channel, a *activity) (stored.ClaimReply, error) {
		t = taking{Service: v, ctx: ctx, w: w, campaign: r, key: key}
		err := t.take(ch, a, limit)
		return t.result, err
	})
	if err != nil {
		return reply, err
	}
	v.compactor.Appended(v.Shard, t.appended, idset.Fold)
	// If the key was seen before, nothing was taken now. So the ids always come from the stored claim.
	var ordinals idset.Sorted
	if result.Claim != "" {
		if ordinals, _, err = v.readOrdinals(ctx, r, numberOf(result.Claim)); err != nil {
			return reply, err
		}
	}
	ids, err := v.dictionary.IDs(ctx, ordinals)
	return api.ClaimReply{Claim: result.Claim, IDs: ids, Done: result.Done}, err
}

// taking is one try at a claim.
type taking struct {
	*Service
	ctx      context.Context
	w        *store.Write
	campaign *campaign
	key      string

	result   stored.ClaimReply
	appended []store.Change
}

func (t *taking) take(ch *channel, a *activity, limit int) error {
	positionKey := store.Key{Group: t.campaign.Group(progressKeys)}
	at, err := catalog.Load[position](t.ctx, t.Catalog, positionKey, store.TagPosition, t.w)
	if err != nil {
		return err
	}
	f, err := t.funnelOf(t.ctx, t.campaign, ch, t.w)
	if err != nil {
		return err
	}
	for _, list := range slices.Concat(f.audienceLists, f.blocklists) {
		list.Guard(t.w)
	}
	ordinals, done, err := f.next(t.ctx, &at, f.fingerprint(t.campaign, a), limit)
	if err == nil && a.Allows {
		err = t.guardAgainstAllow(f, idset.Sort(ordinals))
	}
	t.result.Done = done
	if len(ordinals) > 0 {
		at.Claims, a.Claims = at.Claims+1, a.Claims+1
		t.mark(f, at.Claims, idset.Sort(ordinals))
	}
	t.w.Add(store.Put, positionKey, catalog.Encode(store.TagPosition, at))
	return err
}

// guardAgainstAllow makes the claim fail if allow sends to one of its ids after the funnel has let that id through.
func (t *taking) guardAgainstAllow(f *funnel, ordinals idset.Sorted) error {
	histories, err := f.capped.readAllowed(t.ctx, ordinals)
	if err != nil {
		return err
	}
	var doubtful idset.Sorted
	for i, h := range histories {
		t.w.Expect(h.key, h.stored)
		if h.stored != nil {
			doubtful = append(doubtful, ordinals[i])
		}
	}
	// The guards hold only from now on, so these ids are judged once more.
	histories, err = f.capped.read(t.ctx, doubtful, f.windows.from())
	for _, h := range histories {
		if holding, _ := f.windows.judge(h.sent); holding != nil {
			return store.GuardError{}
		}
	}
	return err
}

// claimTag names a claim among its channel's sends.
func claimTag(r *campaign, number int64) string { return r.Incarnation + catalog.Numbered(number) }

func (t *taking) mark(f *funnel, number int64, ordinals idset.Sorted) {
	today := f.capped.dayOf(f.now)
	sent := sendSet{send: send{time: f.now, campaign: t.campaign.Name}, claim: claimTag(t.campaign, number)}
	for chunk, own := range ordinals.Chunks() {
		sent.setMembers(own)
		t.w.Add(store.Append, f.claimed.Key(chunk), sent.members)
		t.appended = append(t.appended, t.w.Changes[len(t.w.Changes)-1])
		t.w.Add(store.Append, f.capped.key(chunk, today, byClaim), sent.appendTo(nil))
	}
	// With the key's hash in it, a claim's name from a deleted campaign cannot be taken for one of this campaign's.
	t.result.Claim = fmt.Sprintf("%d-%.4x", number, sha256.Sum256([]byte(t.key)))
	record := claim{Day: today, IsTimed: true, ClaimSummary: stored.ClaimSummary{Claim: t.result.Claim, IdempotencyKey: t.key, Time: time.Unix(f.now/second, 0).UTC(), Size: int64(len(ordinals))}}
	t.w.Add(store.Put, claimKey(t.campaign, number), catalog.Encode(store.TagClaim, record))
	t.w.Add(store.Put, ordinalsKey(t.campaign, number, allIDs), encodeOrdinals(ordinals))
}
