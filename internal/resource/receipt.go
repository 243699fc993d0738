package resource

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"

	"github.com/uniques-dev/uniques/internal/fault"
	"github.com/uniques-dev/uniques/internal/store"
)

// Receipt makes a request safe to repeat for 24 hours. With no key it does nothing.
type Receipt struct {
	Key  string // the caller's idempotency key
	Body []byte // what a repeat must have too
}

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

// A receipt is JSON in a TagReply frame, under: UTC day | the target's id | the hash of scope and key.
var receiptGroup = Group(receiptsOwner, ByTimedID, 'r')

type kept struct {
	Time  int64           `json:"time"`
	Body  []byte          `json:"body"` // hashed
	Reply json.RawMessage `json:"reply,omitempty"`
}

const (
	daySeconds = 24 * 3600
	hashBytes  = 16
)

// slot is where one receipt is, or would be.
type slot struct {
	shard  int
	keys   []store.Key // today's first
	stored [][]byte
	found  *kept
}

func (c *Catalog) findReceipt(ctx context.Context, id, name string, own kept) (s slot, err error) {
	s.shard = c.Info.ShardOf(id)
	// Tomorrow is for a server whose clock is a little ahead of ours.
	for _, later := range []int64{0, -1, 1} {
		s.keys = append(s.keys, store.Key{Group: receiptGroup, Name: TimedName(own.Time/daySeconds+later, id) + name})
	}
	if s.stored, err = store.ReadAll(ctx, c.Store, s.shard, s.keys...); err != nil {
		return s, err
	}
	for i, value := range s.stored {
		old, err := Decode[kept](s.keys[i], value, store.TagReply)
		switch {
		case err != nil:
			return s, err
		case value == nil || own.Time-old.Time > daySeconds:
		case !bytes.Equal(old.Body, own.Body):
			return s, fault.Invalid("this Idempotency-Key was used with another request; give each a key of its own")
		default:
			s.found = &old
		}
	}
	return s, nil
}

func (s slot) fill(w *store.Write, own kept) {
	for i, key := range s.keys {
		w.Expect(key, s.stored[i])
	}
	w.Add(store.Put, s.keys[0], Encode(store.TagReply, own))
}

// Change builds and commits a write to the target's shard, together with its reply.
// If the receipt has been seen, it changes nothing and returns the first reply.
func Change[Reply any](ctx context.Context, c *Catalog, at Target, receipt Receipt, build func(w *store.Write) (Reply, error)) (reply Reply, err error) {
	shard := c.Info.ShardOf(at.ID)
	if receipt.Key == "" {
		err = c.Update(ctx, shard, func(w *store.Write) (err error) {
			reply, err = build(w)
			return err
		})
		return reply, err
	}
	keyHash, bodyHash := sha256.Sum256([]byte(IDName(at.Scope)+receipt.Key)), sha256.Sum256(receipt.Body)
	name := string(keyHash[:hashBytes])
	err = c.Update(ctx, shard, func(w *store.Write) error {
		own := kept{Time: c.Now().Unix(), Body: bodyHash[:hashBytes]}
		s, err := c.findReceipt(ctx, at.ID, name, own)
		if err != nil {
			return err
		}
		if s.found != nil { // the empty write then waits until the receipt is stored for good
			reply = *new(Reply)
			if err := json.Unmarshal(s.found.Reply, &reply); err != nil {
				return store.Damaged(s.keys[0], err)
			}
			return nil
		}
		if reply, err = build(w); err == nil && at.FromBody {
			err = c.noteKey(ctx, shard, w, name, own)
		}
		if err == nil {
			own.Reply, err = json.Marshal(reply)
			s.fill(w, own)
		}
		return err
	})
	return reply, err
}

// noteKey joins the write w to a shard if it can.
func (c *Catalog) noteKey(ctx context.Context, shard int, w *store.Write, name string, own kept) error {
	s, err := c.findReceipt(ctx, name, "", own)
	if err != nil || s.found != nil {
		return err
	}
	if s.shard == shard {
		s.fill(w, own)
		return nil
	}
	var apart store.Write
	s.fill(&apart, own)
	return c.Store.Write(ctx, s.shard, &apart)
}
