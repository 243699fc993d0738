package keyspace

import (
	"cmp"
	"slices"
)

// SetOperation is a way to combine sets.
type SetOperation uint8

// The operations. A difference is the first set less all the others.
const (
	Intersection SetOperation = iota
	Union
	Difference
)

// CombineSets visits each member of a combination once, until visit returns false.
func (s *Session) CombineSets(operation SetOperation, keys [][]byte, visit func(member []byte) bool) error {
	seen := map[string]bool{}
	return s.combineSets(operation, keys, func(member []byte) bool {
		if operation == Union {
			if seen[string(member)] {
				return true
			}
			seen[string(member)] = true
		}
		return visit(member)
	})
}

// StoreSets stores a combination under a key, and returns its size.
func (s *Session) StoreSets(operation SetOperation, key []byte, sources [][]byte) (int64, error) {
	h := s.lookUp(key)
	var result value
	defer s.discard(h.db, &result) // unless the key has taken it
	err := s.combineSets(operation, sources, func(member []byte) bool {
		Set{s, h.db, &result}.add(member)
		return true
	})
	if err != nil || result.kind == absent && h.kind == absent {
		return 0, err
	}
	s.replace(h, result)
	result = value{}
	return h.length, nil
}

// combineSets visits a member of a union once for each set that has it.
func (s *Session) combineSets(operation SetOperation, keys [][]byte, visit func(member []byte) bool) (err error) {
	sets := make([]Set, len(keys))
	for i, key := range keys {
		if sets[i], err = s.Set(key); err != nil {
			return err
		}
	}
	if operation == Union {
		goesOn := true
		for _, set := range sets {
			set.Each(func(member []byte) bool {
				goesOn = goesOn && visit(member)
				return goesOn
			})
		}
		return nil
	}
	if operation == Intersection {
		slices.SortFunc(sets, func(a, b Set) int { return cmp.Compare(a.Len(), b.Len()) })
	}
	sets[0].Each(func(member []byte) bool {
		for _, other := range sets[1:] {
			if other.Has(member) != (operation == Intersection) {
				return true
			}
		}
		return visit(member)
	})
	return nil
}
