package idset

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/uniques-dev/uniques/internal/store"
)

// A stored chunk is frames of three types:
//
//	TagOffsets: offsets of 3 bytes each, little-endian, in any order
//	TagRoaring: a bitmap in Roaring's portable format
//	TagGaps:    the gaps between members, see [longGap]

// AppendDelta appends a frame that adds ordinals, which are all in one chunk.
func AppendDelta(dst []byte, ordinals []uint64) []byte {
	// A bitmap has up to 136 bytes of headers, and then takes a byte less for each member.
	const worthABitmap = 256
	if len(ordinals) >= worthABitmap {
		offsets := make([]uint32, len(ordinals))
		for i, ordinal := range ordinals {
			offsets[i] = uint32(ordinal & offsetMask)
		}
		slices.Sort(offsets)
		return appendShortest(dst, slices.Compact(offsets))
	}
	payload := make([]byte, 0, 3*len(ordinals))
	for _, ordinal := range ordinals {
		payload = append(payload, byte(ordinal), byte(ordinal>>8), byte(ordinal&offsetMask>>16))
	}
	return store.AppendFrame(dst, store.TagOffsets, payload)
}

// appendShortest appends the shorter frame of offsets that rise.
func appendShortest(dst []byte, offsets []uint32) []byte {
	bitmap := roaring.New()
	bitmap.AddMany(offsets)
	bitmap.RunOptimize()
	if size := int(bitmap.GetSerializedSizeInBytes()); len(offsets) < min(size, maxGapMembers) {
		if gaps := appendGaps(make([]byte, 0, size), offsets); len(gaps) < size {
			return store.AppendFrame(dst, store.TagGaps, gaps)
		}
	}
	payload, _ := bitmap.ToBytes() // it only writes to a buffer
	return store.AppendFrame(dst, store.TagRoaring, payload)
}

// Fold is the [store.FoldFunc] of a stored chunk.
func Fold(key store.Key, value []byte) ([]byte, error) {
	c := NewChunk()
	defer c.Release()
	if err := c.AddStored(key, value); err != nil {
		return nil, err
	}
	return c.encode(), nil
}

func (c *Chunk) encode() []byte {
	return appendShortest(nil, slices.AppendSeq(make([]uint32, 0, c.Count()), c.From(0)))
}

// AddStored validates a stored chunk and adds its members.
func (c *Chunk) AddStored(key store.Key, value []byte) error {
	return store.EachFrame(key, value, func(tag store.Tag, payload []byte) error {
		if tag == store.TagRoaring {
			return c.addRoaring(payload)
		}
		if tag == store.TagGaps {
			return c.addGaps(payload)
		}
		for ; tag == store.TagOffsets && len(payload) >= 3 && payload[2] < partCount; payload = payload[3:] {
			c.Add(offsetIn(payload))
		}
		if tag != store.TagOffsets || len(payload) > 0 {
			return store.ErrPayload
		}
		return nil
	})
}

// maxFewMembers is up to where going from member to member is quicker than a pass over a chunk's bits.
const maxFewMembers = 8192

// TakeFew moves members to a list, from a chunk that has had just one stored value added. It moves those of the value's
// small frames, and leaves the others.
func (c *Chunk) TakeFew(dst []uint32, value []byte) []uint32 {
	start, hasMore := len(dst), false
	// AddStored has found the value valid.
	_ = store.EachFrame(store.Key{}, value, func(tag store.Tag, payload []byte) error {
		before := len(dst)
		dst = appendFew(dst, tag, payload)
		hasMore = hasMore || len(dst) == before
		return nil
	})
	taken := dst[:start]
	for _, offset := range dst[start:] {
		if c.Has(offset) { // frames may overlap
			c.remove(offset)
			taken = append(taken, offset)
		}
	}
	if !hasMore {
		c.used = 0
	}
	return taken
}

// appendFew appends the members of a valid frame, or none if they are many.
func appendFew(dst []uint32, tag store.Tag, payload []byte) []uint32 {
	switch {
	case len(payload) > 2*maxFewMembers:
	case tag == store.TagOffsets:
		for ; len(payload) >= 3; payload = payload[3:] {
			dst = append(dst, offsetIn(payload))
		}
	case tag == store.TagGaps:
		dst = appendOffsetsOfGaps(dst, payload)
	default:
		var bitmap roaring.Bitmap
		if _, err := bitmap.FromBuffer(payload); err == nil && bitmap.GetCardinality() <= maxFewMembers {
			dst = append(dst, bitmap.ToArray()...)
		}
	}
	return dst
}

func offsetIn(payload []byte) uint32 {
	return uint32(payload[0]) | uint32(payload[1])<<8 | uint32(payload[2])<<16
}
