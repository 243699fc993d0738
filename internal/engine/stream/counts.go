package stream

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/internal/store"
)

// The event counts of one period of one dimension are stored in 16 buckets, chosen by a hash of each cell's label.
// A key for each cell would make a batch append to thousands of keys, and a top N read as many. One key for them all
// would make the count of a single value read everything. A bucket is TagCounts frames, whose entries add up:
//
//	the number of ids (1), and then entries of
//	length (uvarint) | label | events (uvarint) | for each id, the events without it (uvarint)
//
// In a TagImported frame, each entry ends with the imports to the cell (uvarint); see [settledImport].
const countBuckets = 16

func bucketName(start int64, label string) string {
	var buffer [periodBytes + 1]byte
	return string(append(appendPeriod(buffer[:0], start), bucketOf(label)))
}

func bucketOf(label string) byte { return byte(xxh3.HashString(label) % countBuckets) }

// counts is a cell's numbers: first its events, then for each id the events that lack it, and last its imports.
type counts [importsColumn + 1]int64

const importsColumn = 1 + maxIDs + 1

func countsTag(hasImports bool) store.Tag {
	if hasImports {
		return store.TagImported
	}
	return store.TagCounts
}

func (c *counts) add(other *counts) {
	for i, n := range other {
		c[i] += n
	}
}

func appendEntry(payload []byte, tag store.Tag, ids int, label string, c *counts) []byte {
	if len(payload) == 0 {
		payload = append(payload, byte(ids))
	}
	payload = store.AppendText(payload, label)
	for _, n := range c[:1+ids] {
		payload = binary.AppendUvarint(payload, uint64(n))
	}
	if tag == store.TagImported {
		payload = binary.AppendUvarint(payload, uint64(c[importsColumn]))
	}
	return payload
}

// eachEntry visits a bucket's entries, in which a label may come more than once. It returns the number of ids.
func eachEntry(key store.Key, value []byte, visit func(label []byte, c *counts)) (ids int, err error) {
	var c counts
	err = store.EachFrame(key, value, func(tag store.Tag, payload []byte) error {
		if tag != store.TagCounts && tag != store.TagImported || len(payload) == 0 || int(payload[0]) >= importsColumn {
			return store.ErrPayload
		}
		ids, c[importsColumn] = int(payload[0]), 0
		numbers := c[:1+ids]
		for rest := payload[1:]; len(rest) > 0; {
			// In nearly all entries, the label's length and each number take one byte.
			end, anyLong := 1+int(rest[0]), rest[0]
			if tag == store.TagCounts && end > 1 && end+len(numbers) <= len(rest) {
				for i, b := range rest[end:][:len(numbers)] {
					numbers[i], anyLong = int64(b), anyLong|b
				}
				if anyLong < 0x80 {
					visit(rest[1:end], &c)
					rest = rest[end+len(numbers):]
					continue
				}
			}
			f := store.Fields{Rest: rest}
			label := f.Text()
			for i := range numbers {
				numbers[i] = int64(f.Number())
			}
			if tag == store.TagImported {
				c[importsColumn] = int64(f.Number())
			}
			if f.Failed || len(label) == 0 {
				return store.ErrPayload
			}
			visit(label, &c)
			rest = f.Rest
		}
		return nil
	})
	return ids, err
}

// sumEntries returns each label of a bucket with its counts.
func sumEntries(key store.Key, value []byte) (sums map[string]*counts, ids int, err error) {
	sums = map[string]*counts{}
	ids, err = eachEntry(key, value, func(label []byte, c *counts) {
		if sum := sums[string(label)]; sum != nil {
			sum.add(c)
		} else {
			sums[string(label)] = new(*c)
		}
	})
	return sums, ids, err
}

func foldCounts(key store.Key, value []byte) ([]byte, error) {
	sums, ids, err := sumEntries(key, value)
	var payload []byte
	tag := countsTag(slices.ContainsFunc(slices.Collect(maps.Values(sums)), func(c *counts) bool { return c[importsColumn] > 0 }))
	for _, label := range slices.Sorted(maps.Keys(sums)) {
		payload = appendEntry(payload, tag, ids, label, sums[label])
	}
	return store.AppendFrame(nil, tag, payload), err
}
