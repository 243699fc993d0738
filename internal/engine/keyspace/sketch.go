package keyspace

import (
	"bytes"
	"encoding/binary"

	"github.com/uniques-dev/uniques/hll"
)

// sketch is the one page of a HyperLogLog. A small one is stored as the hashes that raised its registers,
// which is much quicker to write than Redis's sparse encoding.
//
//	formHashes, formDelta | hashes (8 each, little-endian)
//	formRegisters         | Redis's encoding
type sketch struct {
	registers hll.Sketch
	hashes    []byte
	isLarge   bool // so hashes is not kept
	count     int64
	isCounted bool
}

const (
	maxHashBytes = 2 << 10
	// The lengths of Redis's header, and of its dense encoding.
	sketchHeaderBytes, denseSketchBytes = 16, 12304
)

func (k *sketch) add(hash uint64) (changed bool) {
	if !k.registers.Update(hash) {
		return false
	}
	k.isCounted = false
	if len(k.hashes) >= maxHashBytes {
		k.isLarge, k.hashes = true, nil
	}
	if !k.isLarge {
		k.hashes = binary.LittleEndian.AppendUint64(k.hashes, hash)
	}
	return true
}

func (k *sketch) memoryBytes() int { return k.registers.MemoryBytes() + cap(k.hashes) }

// weight is about the bytes that it takes in the store. It changes seldom, since each change writes the head.
func (k *sketch) weight() int64 { return int64(min(k.registers.MemoryBytes(), denseSketchBytes)) }

func (k *sketch) appendBase(dst []byte) []byte {
	if !k.isLarge {
		return append(append(dst, formHashes), k.hashes...)
	}
	dst, _ = k.registers.AppendBinary(append(dst, formRegisters)) // it never fails
	return dst
}

func (k *sketch) readBase(form byte, payload []byte) bool {
	if form == formHashes {
		return k.applyDelta(payload)
	}
	k.isLarge = true
	return form == formRegisters && k.registers.UnmarshalBinary(payload) == nil
}

func (k *sketch) applyDelta(payload []byte) bool {
	for ; len(payload) >= 8; payload = payload[8:] {
		k.add(binary.LittleEndian.Uint64(payload))
	}
	return len(payload) == 0
}

// sketchOf returns a key's sketch, which is empty if the key is absent. There is a page only if it is kept as a
// sketch: one that came by SET stays a string until it is changed.
func (s *Session) sketchOf(h *head) (*page, *sketch, error) {
	switch h.kind {
	case absent:
		return nil, &sketch{}, nil
	case sketched:
		p, k := loadPage[sketch](s, h.db, pageID{value: h.id})
		s.restOn(p.changedIn) // the head does not tell of every change
		return p, k, nil
	}
	t, err := s.textOf(h)
	if err != nil {
		return nil, nil, err
	}
	const dense, sparse = hll.Magic + "\x00", hll.Magic + "\x01"
	encoded := t.AppendRange(nil, 0, min(t.Len(), hll.MaxEncodedBytes+1))
	isDense := bytes.HasPrefix(encoded, []byte(dense)) && len(encoded) == denseSketchBytes
	isSparse := bytes.HasPrefix(encoded, []byte(sparse)) && len(encoded) >= sketchHeaderBytes
	if !isDense && !isSparse {
		return nil, nil, ErrNotSketch
	}
	k := &sketch{isLarge: true}
	if k.registers.UnmarshalBinary(encoded) != nil {
		return nil, nil, ErrCorruptSketch
	}
	return nil, k, nil
}

// putSketch gives a key a sketch, and keeps its expiry.
func (s *Session) putSketch(h *head, k *sketch) {
	next := newValue(sketched)
	next.weight, next.expiresAt = k.weight(), h.expiresAt
	s.putPage(h.db, pageID{value: next.id}, k)
	s.replace(h, next)
}

// AddToSketch reports whether the sketch is new or has changed.
func (s *Session) AddToSketch(key []byte, elements [][]byte) (changed bool, err error) {
	before := s.k.open.changes
	h := s.lookUp(key)
	p, k, err := s.sketchOf(h)
	if err != nil {
		return false, err
	}
	changed = h.kind == absent
	for _, element := range elements {
		hash := hll.Hash(element)
		if !k.add(hash) {
			continue
		}
		changed = true
		if p != nil {
			p.delta = binary.LittleEndian.AppendUint64(p.delta, hash)
		}
	}
	switch {
	case !changed:
	case p == nil:
		s.putSketch(h, k)
	case h.weight != k.weight():
		h.weight = k.weight()
		s.savePage(p)
		s.changed(h)
	default:
		s.savePage(p)
		s.restOn(p.changedIn)
		s.tellWatchers(h.db.number, h.key())
	}
	s.journal(before, call{callAddToSketch, key, 0, elements})
	return changed, nil
}

// CountSketches estimates the size of a union.
func (s *Session) CountSketches(keys [][]byte) (int64, error) {
	if len(keys) > 1 {
		union, err := s.unite(keys)
		if err != nil {
			return 0, err
		}
		return union.registers.Estimate().Count, nil
	}
	_, k, err := s.sketchOf(s.lookUp(keys[0]))
	if err != nil {
		return 0, err
	}
	if !k.isCounted {
		k.count, k.isCounted = k.registers.Estimate().Count, true
	}
	return k.count, nil
}

// MergeSketches stores the union of some sketches under the first one's key.
func (s *Session) MergeSketches(keys [][]byte) error {
	union, err := s.unite(keys)
	if err == nil {
		s.putSketch(s.lookUp(keys[0]), union)
	}
	return err
}

func (s *Session) unite(keys [][]byte) (*sketch, error) {
	union := &sketch{isLarge: true}
	for _, key := range keys {
		_, k, err := s.sketchOf(s.lookUp(key))
		if err != nil {
			return nil, err
		}
		union.registers.Merge(&k.registers)
	}
	return union, nil
}
