package campaign

import (
	"context"
	"time"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// LastClaim returns when a campaign last handed out ids, or the zero time if it never has.
func (v *Service) LastClaim(ctx context.Context, name string) (last time.Time, err error) {
	r, err := v.campaigns.Get(ctx, name)
	if err != nil {
		return last, err
	}
	group := claimKey(r, 0).Group
	err = v.Store.List(ctx, v.Shard, store.Range{Group: group, Limit: 1, Reverse: true}, func(name, value []byte) error {
		c, err := catalog.Decode[claim](store.Key{Group: group, Name: string(name)}, value, store.TagClaim)
		last = c.Time
		return err
	})
	return last, err
}
