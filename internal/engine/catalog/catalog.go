// Package catalog is what every kind of resource has in common: a name, stored settings, references to other
// resources, deletion, and the scheme of its keys. It also makes a change happen once, however often it is sent.
// It sits between the features and the store.
//
// A feature describes its resources in a [Kind], gets their [Table], and declares a [Family] for each kind of key
// that it stores. The catalog then refuses to delete what is referred to, gives the space of deleted and expired
// data back, and can tell a backup where each key belongs.
package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/uniques-dev/uniques/internal/store"
)

// Catalog is the resources of one store. It is safe for concurrent use, and beside other processes.
type Catalog struct {
	Store store.Store
	Info  store.Info
	Now   func() time.Time
	Shard int // of what is Shared

	tables []anyTable
}

// New returns the catalog of a store, with now as its clock.
func New(s store.Store, now func() time.Time) *Catalog {
	return &Catalog{Store: s, Info: s.Info(), Now: now, Shard: s.Info().ShardOf("")}
}

// Encode returns a value as JSON in a frame. Its type must be made for storing, and not be one of package api.
func Encode[Value any](tag store.Tag, value Value) []byte {
	payload, _ := json.Marshal(value)
	return store.AppendFrame(nil, tag, payload)
}

// Decode undoes Encode. An absent value is the zero one.
func Decode[Value any](key store.Key, stored []byte, tag store.Tag) (value Value, err error) {
	payload, err := store.Payload(key, stored, tag)
	if err == nil && stored != nil && json.Unmarshal(payload, &value) != nil {
		err = store.Damaged(key, store.ErrPayload)
	}
	return value, err
}

// Load reads and decodes a Shared key, and guards w, if there is one, on its staying as it is.
func Load[Value any](ctx context.Context, c *Catalog, key store.Key, tag store.Tag, w *store.Write) (value Value, err error) {
	stored, err := store.ReadOne(ctx, c.Store, c.Shard, key)
	if err != nil {
		return value, err
	}
	if w != nil {
		w.Expect(key, stored)
	}
	return Decode[Value](key, stored, tag)
}

// sentGroup has a key for each recent write to a store that resends, named by its minute. The key is in the
// shard of its write, whatever its place says. A restore may move it, since no write is resent across one.
const sentGroup = ReceiptsOwner + string(Shared) + "s"

// sentMinutes is far longer than a store goes on resending.
const sentMinutes = 15

// Commit applies a write at most once, and tells truly whether its guards held, even if the store sends it twice.
func (c *Catalog) Commit(ctx context.Context, shard int, w *store.Write) error {
	if !c.Info.Resends || len(w.Changes) == 0 {
		return c.Store.Write(ctx, shard, w)
	}
	sent := store.Key{Group: sentGroup, Name: Numbered(c.Now().Unix()/60) + RandomID()}
	once := *w
	once.Guards = append([]store.Guard{{Key: sent}}, w.Guards...)
	once.Add(store.Put, sent, store.AppendFrame(nil, store.TagReply, nil))
	err := c.Store.Write(ctx, shard, &once)
	if failed, ok := errors.AsType[store.GuardError](err); ok && failed.Index == 0 {
		return c.Store.Write(ctx, shard, &store.Write{}) // the first try went through, and must be stored for good
	}
	return err
}

// Update builds and commits a write, again for as long as its guards fail.
func (c *Catalog) Update(ctx context.Context, shard int, build func(w *store.Write) error) error {
	return store.Retry(ctx, func() error {
		var w store.Write
		if err := build(&w); err != nil {
			return err
		}
		return c.Commit(ctx, shard, &w)
	})
}
