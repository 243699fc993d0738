package stream

import (
	"context"
	"encoding/binary"
	"maps"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/internal/store"
)

// A dimension admits its first max_values values of each day, and counts the rest under otherLabel. All processes
// must agree on which those are, so each day's are stored, in two keys:
//
//	'v': TagAdmitted frames of 16-byte hashes of labels, in the order of their admission
//	'n': a TagCounter frame with the number of those (uvarint), which guards each append
//
// The hash of otherLabel is in the list from the moment that a first value overflowed.

type labelHash = [16]byte

func hashLabel(label string) labelHash { return xxh3.HashString128(label).Bytes() }

var otherHash = hashLabel(otherLabel)

type dayOfDimension struct {
	incarnation string
	dim         int
	day         int64
}

type admitted struct {
	// whole is true for the labels that were admitted before any overflowed, and so have lost no event.
	whole   map[labelHash]bool
	counter []byte // as it is stored
	pending []byte // hashes that are yet to be written
}

func (a *admitted) overflowed() bool {
	_, ok := a.whole[otherHash]
	return ok
}

func (a *admitted) add(hash labelHash) { a.whole[hash] = hash != otherHash && !a.overflowed() }

func (s *stream) admittedKey(dim int, day int64, part byte) store.Key {
	return store.Key{Group: s.cellGroup(admittedKeys, days, dim), Name: string(append(appendPeriod(nil, day), part))}
}

func (v *Service) readAdmitted(ctx context.Context, s *stream, dim int, day int64) (*admitted, error) {
	listKey := s.admittedKey(dim, day, 'v')
	values, err := store.ReadAll(ctx, v.store, s.home, listKey, s.admittedKey(dim, day, 'n'))
	if err != nil {
		return nil, err
	}
	a := &admitted{whole: map[labelHash]bool{}, counter: values[1]}
	return a, store.EachFrame(listKey, values[0], func(tag store.Tag, payload []byte) error {
		for ; tag == store.TagAdmitted && len(payload) >= len(otherHash); payload = payload[len(otherHash):] {
			a.add(labelHash(payload))
		}
		if len(payload) > 0 {
			return store.ErrPayload
		}
		return nil
	})
}

// admit gives otherLabel to the updates whose values come after a day's first max_values.
func (c *commit) admit(updates []*update) error {
	used := map[dayOfDimension]*admitted{}
	for _, b := range updates {
		if b.dim == 0 {
			continue
		}
		at := dayOfDimension{c.s.Incarnation, b.dim, c.writer.periods[days].Start(b.hour)}
		a := used[at]
		if a == nil {
			a = c.writer.admitted[at]
			if a == nil {
				var err error
				if a, err = c.readAdmitted(c.ctx, c.s, at.dim, at.day); err != nil {
					return err
				}
			}
			used[at] = a
		}
		hash := hashLabel(b.label)
		if _, known := a.whole[hash]; known {
			continue
		}
		values := len(a.whole)
		if a.overflowed() {
			values--
		}
		if values >= *c.s.Settings.MaxValues {
			b.label, hash = otherLabel, otherHash
			if a.overflowed() {
				continue
			}
		}
		a.add(hash)
		a.pending = append(a.pending, hash[:]...)
	}
	for at, a := range used {
		if len(a.pending) > 0 {
			counterKey := c.s.admittedKey(at.dim, at.day, 'n')
			c.decisions.Expect(counterKey, a.counter)
			a.counter = store.AppendFrame(nil, store.TagCounter, binary.AppendUvarint(nil, uint64(len(a.whole))))
			c.decisions.Add(store.Put, counterKey, a.counter)
			c.decisions.Add(store.Append, c.s.admittedKey(at.dim, at.day, 'v'), store.AppendFrame(nil, store.TagAdmitted, a.pending))
			a.pending = nil
		}
	}
	c.remember(used)
	return nil
}

// remember keeps the days just used, and earlier ones while they are few.
func (c *commit) remember(used map[dayOfDimension]*admitted) {
	const maxRememberedValues = 500_000
	held := 0
	for _, a := range c.writer.admitted {
		held += len(a.whole) + 100
	}
	if c.writer.admitted == nil || held > maxRememberedValues {
		c.writer.admitted = used
	}
	maps.Copy(c.writer.admitted, used)
}
