package catalog

import (
	"context"
	"time"

	"github.com/uniques-dev/uniques/internal/store"
)

// A tombstone names groups that a sweep is to delete. It is JSON in a TagSettings frame, under a random name.
type tombstone struct {
	Groups [][]byte `json:"groups"`
	From   int64    `json:"from"`            // the Unix time from which it is due
	Begun  bool     `json:"begun,omitempty"` // set before anything is deleted
}

const tombstoneGroup = SettingsOwner + string(Shared) + "g"

const (
	// ReadersGrace is how long discarded groups stay whole. It is longer than a read may take, so that none sees a part of a set.
	ReadersGrace = 6 * time.Minute
	// MaxStaging is how long a [Stage] is left alone.
	MaxStaging = 2 * time.Hour
	// A tombstone stays for this long once it is due, since another server's last writes may arrive after a deletion.
	tombstoneSeconds = 3600
)

func newTombstoneKey() store.Key { return store.Key{Group: tombstoneGroup, Name: RandomID()} }

func (c *Catalog) encodeTombstone(delay time.Duration, groups ...string) []byte {
	t := tombstone{From: c.Now().Add(delay).Unix()}
	for _, group := range groups {
		t.Groups = append(t.Groups, []byte(group))
	}
	return Encode(store.TagSettings, t)
}

// Discard makes a write to the Shared shard give up groups, which are deleted after [ReadersGrace].
func (c *Catalog) Discard(w *store.Write, groups ...string) {
	w.Add(store.Put, newTombstoneKey(), c.encodeTombstone(ReadersGrace, groups...))
}

// Stage is a Shared group that is being filled. It has a tombstone from the start, so it is deleted unless it is
// kept, even if this process dies.
type Stage struct {
	Group string

	catalog   *Catalog
	key       store.Key
	tombstone []byte
}

// NewStage returns an empty stage. It must be closed.
func (c *Catalog) NewStage(ctx context.Context, family Family) (*Stage, error) {
	s := &Stage{Group: family.Group(RandomID()), catalog: c, key: newTombstoneKey()}
	s.tombstone = c.encodeTombstone(MaxStaging, s.Group)
	w := store.Write{Lazy: true}
	w.Add(store.Put, s.key, s.tombstone)
	return s, c.Store.Write(ctx, c.Shard, &w)
}

// Keep makes a write remove the stage's tombstone, or fail if a sweep has begun on it.
func (s *Stage) Keep(w *store.Write) {
	w.Expect(s.key, s.tombstone)
	w.Add(store.Delete, s.key, nil)
}

// Close has the next sweep delete the stage, unless it was kept.
func (s *Stage) Close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	w := store.Write{Lazy: true, Frees: true}
	w.Expect(s.key, s.tombstone)
	w.Add(store.Put, s.key, s.catalog.encodeTombstone(0, s.Group))
	_ = s.catalog.Store.Write(ctx, s.catalog.Shard, &w) // if this fails, it goes after MaxStaging
}

// FindDeleted returns a pass that notes each group that belongs to no resource: it has been deleted, or is a stage.
func FindDeleted(groups map[string]bool) store.Pass {
	return store.Pass{
		Wants: func(group string) bool { return group == tombstoneGroup },
		Visit: func(key store.Key, value []byte) error {
			t, _ := Decode[tombstone](key, value, store.TagSettings) // a damaged one names nothing
			for _, group := range t.Groups {
				groups[string(group)] = true
			}
			return nil
		},
	}
}
