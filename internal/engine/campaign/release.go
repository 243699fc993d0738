package campaign

import (
	"context"
	"fmt"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/store"
)

// Release undoes a claim's marks for some of its ids, or with nil for all. It does so once for each.
func (v *Service) Release(ctx context.Context, name, claimName string, ids [][]byte, receipt catalog.Receipt) (api.ReleaseReply, error) {
	if claimName == "" {
		return api.ReleaseReply{}, api.InvalidSetting("claim", "name the claim that the ids came from")
	}
	reply, _, err := change(ctx, v, name, "release", receipt, func(w *store.Write, r *campaign, ch *channel, a *activity) (reply stored.ReleaseReply, err error) {
		c, err := v.readClaim(ctx, r, claimName)
		if err != nil {
			return reply, err
		}
		number := numberOf(claimName)
		all, released, err := v.readOrdinals(ctx, r, number)
		if err != nil {
			return reply, err
		}
		leaving := all
		if ids != nil {
			if leaving, reply.Warnings, err = v.chosen(ctx, ch, all, ids); err != nil {
				return reply, err
			}
		}
		leaving = slices.DeleteFunc(leaving, released.Has)
		if len(leaving) == 0 {
			return reply, nil
		}
		reply.Released = int64(len(leaving))
		c.Released, a.Releases = c.Released+reply.Released, a.Releases+1
		w.Add(store.Put, claimKey(r, number), catalog.Encode(store.TagClaim, c))
		w.Add(store.Put, ordinalsKey(r, number, releasedIDs), encodeOrdinals(idset.Sort(append(released, leaving...))))
		return reply, v.unmark(ctx, w, r, ch, c, leaving)
	})
	return api.ReleaseReply(reply), err
}

// chosen returns the ordinals of those ids that are in a claim, in whichever spelling its channel's rules take.
func (v *Service) chosen(ctx context.Context, ch *channel, all idset.Sorted, ids [][]byte) (_ idset.Sorted, warnings []string, err error) {
	rules, err := idrule.Parse(ch.State.Spelling.Rules)
	if err != nil {
		return nil, nil, err
	}
	ordinals, err := v.dictionary.FindAll(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	// An id that is spelled as it was claimed is left alone, since a rule such as strip-prefix might change it again.
	var respelled [][]byte
	for i, ordinal := range ordinals {
		if !all.Has(ordinal) {
			id, _ := rules.Apply(idrule.Trim(ids[i]), new([]byte)) // one that the rules refuse is in no claim
			respelled = append(respelled, append([]byte{}, id...))
		}
	}
	more, err := v.dictionary.FindAll(ctx, respelled)
	ordinals = slices.DeleteFunc(append(ordinals, more...), func(ordinal uint64) bool { return !all.Has(ordinal) })
	if strangers := len(ids) - len(ordinals); strangers > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the ids are not in this claim, and were left as they are", strangers))
	}
	return idset.Sort(ordinals), warnings, err
}

// unmark takes ordinals out of the campaign's claimed set, and out of the claim's own sends. It needs no guards
// of its own: whatever else changes the members of these keys is guarded on the channel's activity too.
func (v *Service) unmark(ctx context.Context, w *store.Write, r *campaign, ch *channel, c claim, ordinals idset.Sorted) error {
	members, s := idset.NewChunk(), v.sendsOf(ch, calendar{})
	defer members.Release()
	for chunk, own := range ordinals.Chunks() {
		sets := []store.Key{v.claimedBy(r).Key(chunk)}
		if !c.IsTimed {
			sets = append(sets, s.key(chunk, c.Day, byUntimedClaim))
		}
		for _, key := range sets {
			members.Clear()
			if err := members.Read(ctx, v.Store, v.Shard, key); err != nil {
				return err
			}
			members.RemoveAll(own)
			members.Save(w, key)
		}
		if !c.IsTimed {
			continue
		}
		key := s.key(chunk, c.Day, byClaim)
		value, err := store.ReadOne(ctx, v.Store, v.Shard, key)
		if err == nil {
			value, err = withoutClaimed(key, value, claimTag(r, numberOf(c.Claim)), own)
		}
		if err != nil {
			return err
		}
		w.PutOrDelete(key, value)
	}
	return nil
}
