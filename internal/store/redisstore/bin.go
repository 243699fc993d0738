package redisstore

import (
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/uniques-dev/uniques/internal/store"
)

// A batch of events appends a few bytes each to a thousand values. Redis spends some 3 µs on an APPEND
// in a script, and 200 bytes on a listed key. So the appends to names of a group that share their first
// stemBytes, as those of one period do, go to Redis as one append to their bin.
//
// A value is its own key's bytes, and then its records in its bin. Records move to their own
// keys once the bin is large; those of a quiet hour stay. A bin is frames, each of 8 random bytes and then records:
//
//	length (uvarint) | the name after its stem | length (uvarint) | bytes to append
const (
	stemBytes, nonceBytes = 8, 8
	// tagRecords is never seen outside this package, and is the last tag so as to stay clear of the others.
	tagRecords store.Tag = 31<<3 | 1

	// spillBytes is about what a bin grows to, and so what it adds to a read.
	spillBytes = 64 << 10
	// ownBytes is the size from which a value is worth a key to itself.
	ownBytes = 2 << 10
)

// binOf returns the entry of an entry's bin, or "" if its name is too short to have one.
func binOf(entry string) string {
	length, n := binary.Uvarint([]byte(entry[:min(len(entry), binary.MaxVarintLen64)]))
	if n <= 0 || length >= uint64(len(entry)) || n+int(length)+stemBytes >= len(entry) {
		return ""
	}
	return entry[:n+int(length)+stemBytes]
}

func appendNonce(dst []byte) []byte { return binary.LittleEndian.AppendUint64(dst, rand.Uint64()) }

// guardBin makes a write fail unless a bin still starts with the bytes that were read. It compares two samples
// instead of sending them all back. The first has the nonce, which every rewrite of the bin replaces. The last
// has the final checksum, which is missing or different if a failover has lost some appends.
func (p *plan) guardBin(bin string, stored []byte) {
	const sample = 1 + binary.MaxVarintLen32 + nonceBytes
	tailAt := max(0, len(stored)-sample)
	p.guardPart(binKind+bin, 0, stored[:min(sample, len(stored))])
	p.guardPart(binKind+bin, tailAt, stored[tailAt:])
}

func appendRecord(dst []byte, rest string, value []byte) []byte {
	return store.AppendText(store.AppendText(dst, rest), value)
}

func eachRecord(bin string, stored []byte, visit func(rest, value []byte)) error {
	if len(stored) == 0 {
		return nil
	}
	key, _ := keyOf(bin) // for an error to name
	return store.EachFrame(key, stored, func(tag store.Tag, payload []byte) error {
		for fields := (store.Fields{Rest: payload[min(nonceBytes, len(payload)):]}); len(fields.Rest) > 0; {
			rest, value := fields.Text(), fields.Text()
			if tag != tagRecords || fields.Failed {
				return store.ErrPayload
			}
			visit(rest, value)
		}
		return nil
	})
}

// records is a bin's appends, joined, by the name after the stem.
type records map[string]*[]byte

func decodeRecords(bin string, stored []byte) (records, error) {
	r := records{}
	return r, eachRecord(bin, stored, func(rest, value []byte) {
		if held := r[string(rest)]; held != nil {
			*held = append(*held, value...)
		} else {
			r[string(rest)] = new(slices.Clip(value))
		}
	})
}

// encode returns nothing for no records.
func (r records) encode() []byte {
	if len(r) == 0 {
		return nil
	}
	payload := appendNonce(nil)
	for _, rest := range slices.Sorted(maps.Keys(r)) {
		payload = appendRecord(payload, rest, *r[rest])
	}
	return store.AppendFrame(nil, tagRecords, payload)
}
