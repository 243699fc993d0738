package catalog

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/store"
)

// GenerationLife is how long the groups that settings name stay whole once those settings have changed.
const GenerationLife = readersGrace

// Split undoes [Group]. It reports false for a group that is no resource's.
func Split(group string) (incarnation string, place Place, kind byte, ok bool) {
	if len(group) != incarnationBytes+2 {
		return "", 0, 0, false
	}
	return group[:incarnationBytes], Place(group[incarnationBytes]), group[incarnationBytes+1], true
}

// HoldsReceipts reports whether a resource's group has receipts.
func HoldsReceipts(group string) bool { return strings.HasPrefix(group, receiptsOwner) }

// HoldsSettings reports whether a resource's group has settings or graves.
func HoldsSettings(group string) bool { return strings.HasPrefix(group, settingsOwner) }

// Whole is a kind of key that is written together with its parts, and means nothing without them.
type Whole struct {
	Place          Place
	Kind, PartKind byte
	// Parts returns the names of a key's parts, which are in its shard. Some may not exist.
	Parts func(key store.Key, value []byte) []string
}

// CopySettings returns all settings and graves as they agree with each other. A grave from before
// or after a list's settings could name the list's ids, which the sweeper would then delete.
func CopySettings(ctx context.Context, s store.Store, groups func() ([]string, error)) (values map[store.Key][]byte, err error) {
	read := func(groups ...string) (values map[store.Key][]byte, err error) {
		values = map[store.Key][]byte{}
		for i := 0; i < len(groups) && err == nil; i++ {
			err = store.Walk(ctx, s, s.Info().ShardOf(""), store.Range{Group: groups[i]}, func(name, value []byte) error {
				values[store.Key{Group: groups[i], Name: string(name)}] = bytes.Clone(value)
				return nil
			})
		}
		return values, err
	}
	err = store.Retry(ctx, func() error {
		before, err := read(graveGroup, editionKey.Group)
		if err != nil {
			return err
		}
		all, err := groups()
		if err != nil {
			return err
		}
		if values, err = read(slices.DeleteFunc(all, func(group string) bool { return !HoldsSettings(group) })...); err != nil {
			return err
		}
		after, err := read(graveGroup, editionKey.Group)
		if err == nil && !maps.EqualFunc(before, after, bytes.Equal) {
			return store.GuardError{}
		}
		return err
	})
	return values, err
}
