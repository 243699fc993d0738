package erasure

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/store"
)

// TextSet returns some ids for look-up.
func TextSet(ids [][]byte) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[string(id)] = true
	}
	return set
}

// EraseFromReceipts deletes the replies that are kept for the ids as subjects, and takes them out of others' items and cards.
func (j *Job) EraseFromReceipts(ctx context.Context) (err error) {
	erased := TextSet(j.IDs)
	isErased := func(id string) bool { return erased[string(idrule.Trim([]byte(id)))] }
	edit := func(_ *store.Write, key store.Key, value []byte) ([]byte, error) {
		if erased[catalog.ReceiptID(key.Name)] {
			return nil, nil
		}
		return catalog.EditReceipt(key, value, func(text []byte) []byte {
			var seen stored.SeenReply
			var next stored.NextReply
			if json.Unmarshal(text, &seen) == nil && slices.ContainsFunc(seen.Items, isErased) {
				seen.Items = slices.DeleteFunc(seen.Items, isErased)
				text, _ = json.Marshal(seen) // it has only plain values
			} else if bytes.HasPrefix(text, []byte(`{"cards":`)) && json.Unmarshal(text, &next) == nil {
				next.Cards = slices.DeleteFunc(next.Cards, func(c stored.Card) bool { return isErased(c.ID) })
				text, _ = json.Marshal(next) // likewise
			}
			return text
		})
	}
	for shard := 0; shard < j.Info.Shards && err == nil; shard++ {
		err = j.Rewrite(ctx, shard, catalog.ReceiptGroup, All, edit)
	}
	return err
}
