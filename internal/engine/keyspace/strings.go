package keyspace

import (
	"slices"
)

const (
	// A string that is set whole stays in its head up to maxInlineBytes. One that is
	// changed in parts does so up to maxEditedBytes, since each change writes all of the head.
	maxInlineBytes, maxEditedBytes = 4 << 10, 256
	// maxDeltaBytes is the longest change to a chunk that is written bit by bit.
	maxDeltaBytes = 16
)

// SetString gives a key a string, whatever it held. An expiry of 0 is none.
func (s *Session) SetString(key, text []byte, expiresAt int64) {
	before := s.k.open.changes
	h := s.lookUp(key)
	next := value{kind: inline}
	switch {
	case len(text) > maxInlineBytes:
		next = s.chunkedOf(h.db, text)
	case cap(h.inline) <= 2*len(text)+8:
		next.inline = append(h.inline[:0], text...)
	default:
		next.inline = slices.Clone(text)
	}
	next.expiresAt = expiresAt
	s.replace(h, next)
	if next.kind == inline {
		s.journal(before, call{callSetString, key, expiresAt, [][]byte{text}})
	}
}

func (s *Session) chunkedOf(db *database, text []byte) value {
	v := newValue(chunked)
	v.length = int64(len(text))
	s.putPage(db, pageID{v.id, directoryPage}, &chunk{})
	for number := range chunksIn(v.length) {
		rest := text[int(number)*chunkBytes:]
		s.putChunk(db, &v, number, chunkOf(rest[:min(len(rest), chunkBytes)]))
	}
	return v
}

// putChunk replaces all of a chunk.
func (s *Session) putChunk(db *database, v *value, number uint32, next *chunk) {
	ones := next.onesBefore(chunkBits)
	old := s.chunkPage(db, v, number)
	if old != nil {
		v.weight -= int64(old.content.(*chunk).onesBefore(chunkBits))
		s.putPage(db, old.id, next)
	} else if ones > 0 {
		s.addChunk(db, v, number, next)
	}
	v.weight += int64(ones)
}

func (s *Session) addChunk(db *database, v *value, number uint32, c *chunk) *page {
	directory, _ := loadPage[chunk](s, db, pageID{v.id, directoryPage})
	s.setChunkBit(directory, int(number), true)
	return s.putPage(db, pageID{v.id, number}, c)
}

// Grow makes a key a string of at least some length, by adding zeros.
func (s *Session) Grow(key []byte, length int64) error {
	_, err := s.editable(key, length)
	return err
}

// editable returns the head of a string that is inline or chunked, and at least of some length.
func (s *Session) editable(key []byte, length int64) (*head, error) {
	h := s.lookUp(key)
	t, err := s.textOf(h)
	switch {
	case err != nil:
		return nil, err
	case length > MaxStringBytes:
		return nil, ErrTooLong
	case h.kind == chunked:
		if length > h.length {
			h.length = length
			s.changed(h)
		}
	case max(length, t.Len()) > maxEditedBytes:
		next := s.chunkedOf(h.db, t.flat)
		next.length, next.expiresAt = max(length, next.length), h.expiresAt
		s.discard(h.db, &h.value)
		h.value = next
		s.save(h)
		if next.length > t.Len() {
			s.changed(h)
		}
	case h.kind != inline || length > t.Len():
		s.replace(h, value{kind: inline, inline: extended(t.flat, int(length)), expiresAt: h.expiresAt})
	}
	return h, nil
}

// SetBit returns what the bit was.
func (s *Session) SetBit(key []byte, offset int64, on bool) (was bool, err error) {
	before := s.k.open.changes
	h, err := s.editable(key, offset/8+1)
	if err != nil {
		return false, err
	}
	was = s.setBit(h, offset, on)
	if on {
		s.journal(before, call{callSetBit, key, offset, nil})
	}
	return was, nil
}

func (s *Session) setBit(h *head, offset int64, on bool) (was bool) {
	if h.kind == inline {
		was = h.inline[offset/8]&bitMasks[offset%8] != 0
		if was != on {
			h.inline[offset/8] ^= bitMasks[offset%8]
			s.changed(h)
		}
		return was
	}
	number := uint32(offset / chunkBits)
	p := s.chunkPage(h.db, &h.value, number)
	if p == nil && !on {
		return false
	}
	if p == nil {
		p = s.addChunk(h.db, &h.value, number, &chunk{})
	}
	was = s.setChunkBit(p, int(offset%chunkBits), on)
	if was == on {
		return was
	}
	if on {
		h.weight++
	} else {
		h.weight--
	}
	s.changed(h)
	return was
}

// SetRange writes bytes over a string from an offset on, and returns its length.
func (s *Session) SetRange(key []byte, offset int64, text []byte) (int64, error) {
	h, err := s.editable(key, min(offset, MaxStringBytes+1)+int64(len(text)))
	if err != nil {
		return 0, err
	}
	defer s.changed(h)
	if h.kind == inline {
		copy(h.inline[offset:], text)
		return int64(len(h.inline)), nil
	}
	if len(text) <= maxDeltaBytes {
		for i := range 8 * len(text) {
			s.setBit(h, 8*offset+int64(i), text[i/8]&bitMasks[i%8] != 0)
		}
		return h.length, nil
	}
	for len(text) > 0 {
		number := uint32(offset / chunkBytes)
		var plain [chunkBytes]byte
		if p := s.chunkPage(h.db, &h.value, number); p != nil {
			p.content.(*chunk).orInto(&plain)
		}
		copied := copy(plain[offset%chunkBytes:], text)
		s.putChunk(h.db, &h.value, number, chunkOf(plain[:]))
		offset, text = offset+int64(copied), text[copied:]
	}
	return h.length, nil
}
