package idset

import (
	"context"
	"slices"

	"github.com/uniques-dev/uniques/internal/store"
)

// Has reports whether an ordinal is in a set. It loads only that ordinal's chunk.
func Has(ctx context.Context, set Set, ordinal uint64) (bool, error) {
	chunks, err := set.Find(ctx, ordinal>>ChunkBits, 1)
	if err != nil || !slices.Contains(chunks, ordinal>>ChunkBits) {
		return false, err
	}
	members := NewChunk()
	defer members.Release()
	err = set.Load(ctx, chunks[0], members)
	return members.Has(Offset(ordinal)), err
}

// EachMember visits the index of each of some ordinals that is in the set.
func (l Local) EachMember(ctx context.Context, ordinals Sorted, visit func(i int)) error {
	const chunksARead = 256 // at most 32 MB
	var keys []store.Key
	starts := []int{0} // of each chunk's ordinals, and then the end
	for chunk, own := range ordinals.Chunks() {
		keys = append(keys, l.Key(chunk))
		starts = append(starts, starts[len(starts)-1]+len(own))
	}
	members := NewChunk()
	defer members.Release()
	for page := range slices.Chunk(keys, chunksARead) {
		err := l.Store.Read(ctx, l.Shard, page, func(at int, value []byte) error {
			members.Clear()
			err := members.AddStored(page[at], value)
			for i := starts[at]; i < starts[at+1]; i++ {
				if members.Has(Offset(ordinals[i])) {
					visit(i)
				}
			}
			return err
		})
		if err != nil {
			return err
		}
		starts = starts[len(page):]
	}
	return nil
}
