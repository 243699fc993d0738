package campaign

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/store"
)

// claim is kept for as long as its campaign.
type claim struct {
	stored.ClaimSummary
	Day int64 `json:"day"` // of its sends
	// IsTimed is false for a claim from format 1, whose sends are under byUntimedClaim.
	IsTimed bool `json:"timed,omitempty"`
}

const allIDs, releasedIDs = "c", "r"

// numberOf returns 0, which no claim has, for a name that is not a claim's.
func numberOf(name string) int64 {
	digits, _, _ := strings.Cut(name, "-")
	number, _ := strconv.ParseUint(digits, 10, 32)
	return int64(number)
}

func claimKey(r *campaign, number int64) store.Key {
	return store.Key{Group: r.Group(claimKeys), Name: catalog.Numbered(number)}
}

func ordinalsKey(r *campaign, number int64, which string) store.Key {
	return store.Key{Group: r.Group(claimIDsKeys), Name: catalog.Numbered(number) + which}
}

func encodeOrdinals(ordinals idset.Sorted) []byte {
	return store.AppendFrame(nil, store.TagOrdinals, ordinals.Append(make([]byte, 0, 16+2*len(ordinals))))
}

// decodeOrdinals never returns nil.
func decodeOrdinals(key store.Key, value []byte) (idset.Sorted, error) {
	payload, err := store.Payload(key, value, store.TagOrdinals)
	f := store.Fields{Rest: payload}
	ordinals := idset.ReadSorted(&f)
	return ordinals, cmp.Or(err, f.Err(key))
}

func (v *Service) readClaim(ctx context.Context, r *campaign, name string) (claim, error) {
	c, err := catalog.Load[claim](ctx, v.Catalog, claimKey(r, numberOf(name)), store.TagClaim, nil)
	if err == nil && (c.Claim != name || name == "") {
		return c, api.Errorf(api.ErrNotFound, "the campaign %q has no claim %.100q", r.Name, name)
	}
	return c, err
}

// readOrdinals returns all of a claim's ordinals, and those that were released.
func (v *Service) readOrdinals(ctx context.Context, r *campaign, number int64) (all, released idset.Sorted, err error) {
	keys, sets := []store.Key{ordinalsKey(r, number, allIDs), ordinalsKey(r, number, releasedIDs)}, []*idset.Sorted{&all, &released}
	err = v.Store.Read(ctx, v.Shard, keys, func(i int, value []byte) (err error) {
		*sets[i], err = decodeOrdinals(keys[i], value)
		return err
	})
	if err == nil && all == nil {
		err = store.Damaged(keys[0], errors.New("it is missing"))
	}
	return all, released, err
}

// ClaimDetails fetches a claim again.
func (v *Service) ClaimDetails(ctx context.Context, name, claimName string) (details api.ClaimDetails, err error) {
	r, err := v.campaigns.Get(ctx, name)
	if err != nil {
		return details, err
	}
	c, err := v.readClaim(ctx, r, claimName)
	if err != nil {
		return details, err
	}
	all, released, err := v.readOrdinals(ctx, r, numberOf(claimName))
	if err == nil {
		details.IDs, err = v.dictionary.IDs(ctx, all)
	}
	if err == nil {
		details.ReleasedIDs, err = v.dictionary.IDs(ctx, released)
	}
	details.ClaimSummary = api.ClaimSummary(c.ClaimSummary)
	details.Released = int64(len(released)) // a release may have come between the two reads
	return details, err
}

// Claims returns a page of a campaign's claims, oldest first. A cursor is the name of the last one.
func (v *Service) Claims(ctx context.Context, name string, page api.Page) (reply api.ClaimsPage, err error) {
	const usualClaims, maxClaims = 1000, 10_000
	limit, err := catalog.CheckLimit(new(cmp.Or(page.Limit, usualClaims)), usualClaims, maxClaims)
	if err != nil {
		return reply, err
	}
	r, err := v.campaigns.Get(ctx, name)
	if err != nil {
		return reply, err
	}
	if page.Cursor != "" {
		if _, err := v.readClaim(ctx, r, page.Cursor); errors.Is(err, api.ErrNotFound) {
			return reply, api.InvalidSetting("cursor", "it is damaged, or belongs to another listing")
		}
	}
	from := claimKey(r, numberOf(page.Cursor)+1)
	reply.Claims = []api.ClaimSummary{}
	err = v.Store.List(ctx, v.Shard, store.Range{Group: from.Group, From: from.Name, Limit: limit + 1}, func(name, value []byte) error {
		c, err := catalog.Decode[claim](store.Key{Group: from.Group, Name: string(name)}, value, store.TagClaim)
		reply.Claims = append(reply.Claims, api.ClaimSummary(c.ClaimSummary))
		return err
	})
	if len(reply.Claims) > limit {
		reply.Claims, reply.Cursor = reply.Claims[:limit], &reply.Claims[limit-1].Claim
	}
	return reply, err
}
