package catalog

import (
	"context"

	"github.com/uniques-dev/uniques/internal/store"
)

// Target is where a change is made.
type Target struct {
	// Scope is the resource's incarnation and the operation, within which a key counts.
	Scope string
	// ID chooses the shard. It is empty for what is Shared.
	ID string
	// FromBody is set if the request's body gave the ID. Another body may then
	// lead to another shard, so the key is also noted in a shard of its own.
	FromBody bool
}

// receiptGroup has each [Slot] under: UTC day | the target's id | the hash of scope and key.
const receiptGroup = ReceiptsOwner + string(ByTimedID) + "r"

func (c *Catalog) readSlot(ctx context.Context, d Digest, id, name string) (s *Slot, err error) {
	s = d.Slot(receiptGroup, IDName(id)+name, c.Now().Unix())
	s.Stored, err = store.ReadAll(ctx, c.Store, c.Info.ShardOf(id), s.Keys...)
	return s, err
}

// Change builds and commits a write to the target's shard, together with its reply.
// If the receipt has been seen, it changes nothing and returns the first reply. The reply is stored, so its
// type is one of package stored.
func Change[Reply any](ctx context.Context, c *Catalog, at Target, receipt Receipt, build func(w *store.Write) (Reply, error)) (reply Reply, err error) {
	shard := c.Info.ShardOf(at.ID)
	if receipt.Key == "" {
		err = c.Update(ctx, shard, func(w *store.Write) (err error) {
			reply, err = build(w)
			return err
		})
		return reply, err
	}
	digest := receipt.Digest(at.Scope)
	err = c.Update(ctx, shard, func(w *store.Write) error {
		s, err := c.readSlot(ctx, digest, at.ID, digest.Key)
		if err != nil {
			return err
		}
		var seen bool
		if reply, seen, err = Replay[Reply](s); err != nil || seen {
			return err // the empty write then waits until the receipt is stored for good
		}
		if reply, err = build(w); err != nil {
			return err
		}
		Keep(s, w, reply)
		if at.FromBody {
			return c.noteKey(ctx, shard, w, digest)
		}
		return nil
	})
	return reply, err
}

// noteKey records an idempotency key in the shard that the key itself chooses, and fails if it was used with
// another body. If that is the shard of w, it is part of w.
func (c *Catalog) noteKey(ctx context.Context, shard int, w *store.Write, digest Digest) error {
	s, err := c.readSlot(ctx, digest, digest.Key, "")
	if err != nil {
		return err
	}
	none, seen, err := Replay[struct{}](s)
	if err != nil || seen {
		return err
	}
	if own := c.Info.ShardOf(digest.Key); own != shard {
		var apart store.Write
		Keep(s, &apart, none)
		return c.Store.Write(ctx, own, &apart)
	}
	Keep(s, w, none)
	return nil
}
