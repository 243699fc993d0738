package idset

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"slices"

	"github.com/uniques-dev/uniques/api"
)

// The sizes of a page of ids.
const MaxPageIDs, UsualPageIDs = 100_000, 1000

// Paged returns the page of a listing that a cursor leads to, and the next cursor, or nil after the last page.
// A limit of 0 is the usual one. read returns ordinals in order: limit or more, unless there are no more.
//
// A cursor is the next ordinal, with a hash of that and the listing's name, by which a cursor of another listing is refused.
func (d *Dictionary) Paged(ctx context.Context, listing, cursor string, limit int, read func(from uint64, limit int) ([]uint64, error)) (ids []string, next *string, err error) {
	limit = cmp.Or(limit, UsualPageIDs)
	if limit < 1 || limit > MaxPageIDs {
		return nil, nil, api.InvalidSetting("limit", "%d is not from 1 to %d", limit, MaxPageIDs)
	}
	signed := func(ordinal []byte) []byte {
		sum := sha256.Sum256(slices.Concat(ordinal, []byte(listing)))
		return append(slices.Clip(ordinal), sum[:10]...)
	}
	var from uint64
	if cursor != "" {
		raw, err := base64.RawURLEncoding.DecodeString(cursor)
		if err != nil || len(raw) < 8 || !bytes.Equal(raw, signed(raw[:8])) {
			return nil, nil, api.InvalidSetting("cursor", "it is damaged, or belongs to another listing")
		}
		from = binary.BigEndian.Uint64(raw)
	}
	ordinals, err := read(from, limit+1)
	if err != nil {
		return nil, nil, err
	}
	if len(ordinals) > limit {
		ordinals, next = ordinals[:limit], new(base64.RawURLEncoding.EncodeToString(signed(binary.BigEndian.AppendUint64(nil, ordinals[limit-1]+1))))
	}
	ids, err = d.IDs(ctx, ordinals)
	return ids, next, err
}
