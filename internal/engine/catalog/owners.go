package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/uniques-dev/uniques/internal/store"
)

// Owner is the resource that a key belongs to.
type Owner struct{ Noun, Name string }

// Deleted owns what a sweep is yet to delete, and what an unfinished upload has stored.
const Deleted = "deleted"

// Owners tells whose a key is, for every kind of resource in a catalog.
type Owners struct {
	byRecord      map[store.Key]Owner
	byGroup       map[string]Owner
	byIncarnation map[string]Owner
}

// Owners reads all resources and tombstones. With an error, it still returns those that it could read.
func (c *Catalog) Owners(ctx context.Context) (*Owners, error) {
	o := &Owners{byRecord: map[store.Key]Owner{}, byGroup: map[string]Owner{}, byIncarnation: map[string]Owner{}}
	err := store.Walk(ctx, c.Store, c.Shard, store.Range{Group: tombstoneGroup}, func(name, value []byte) error {
		t, err := Decode[tombstone](store.Key{Group: tombstoneGroup, Name: string(name)}, value, store.TagSettings)
		for _, group := range t.Groups {
			o.byGroup[string(group)] = Owner{Noun: Deleted}
		}
		return err
	})
	for _, t := range c.tables {
		err = cmp.Or(err, t.addOwners(ctx, o))
	}
	return o, err
}

// Groups returns the groups of all resources, in no order.
func (o *Owners) Groups() []string { return slices.Collect(maps.Keys(o.byGroup)) }

// addOwners does not name the resources of a kind that has only settings, such as tokens.
func (t *Table[State]) addOwners(ctx context.Context, o *Owners) error {
	all, err := t.All(ctx)
	for _, r := range all {
		owner := Owner{Noun: t.kind.Noun}
		if t.kind.Groups != nil {
			owner.Name = r.Name
			for _, group := range t.kind.Groups(r) {
				o.byGroup[group] = owner
			}
		}
		o.byRecord[r.Key] = owner
		o.byIncarnation[r.Incarnation] = owner
	}
	return err
}

// Of returns a key's owner, or false if it belongs to no resource.
func (o *Owners) Of(key store.Key) (Owner, bool) {
	if owner, ok := o.byGroup[key.Group]; ok {
		return owner, true
	}
	incarnation, _, _ := Split(key.Group)
	if incarnation == SettingsOwner {
		owner, ok := o.byRecord[key]
		return owner, ok
	}
	owner, ok := o.byIncarnation[incarnation]
	return owner, ok
}
