package deck

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/uniques-dev/uniques/internal/engine/seen"
	"github.com/uniques-dev/uniques/internal/store"
)

// candidate is a profile as one subject sees it.
type candidate struct {
	ordinal uint64
	id      string
	shared  int
	km      float64
}

// The first ring reaches 5 km, about a geohash of five letters. Each further one reaches twice as far.
const firstRingKM = 5

func ringOf(km float64) (ring int) {
	for reach := float64(firstRingKM); km > reach; reach *= 2 {
		ring++
	}
	return ring
}

func rank(candidates []candidate) {
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(ringOf(a.km)-ringOf(b.km), b.shared-a.shared, cmp.Compare(a.km, b.km), cmp.Compare(a.id, b.id))
	})
}

// viewer is a subject, and how far they look.
type viewer struct {
	member
	maxKM float64
}

// consider reports whether a profile may be shown, if it has not been seen.
func (v *viewer) consider(ordinal uint64, p profile) (candidate, bool) {
	km := v.kmTo(p.point)
	if km > v.maxKM || ordinal == v.ordinal {
		return candidate{}, false
	}
	return candidate{ordinal, string(p.id), v.sharedTags(p), km}, true
}

// area is a cell that has yet to be read, from a name on.
type area struct {
	cell
	after string
	km    float64
}

const (
	// A search starts from a geohash of six letters, about a kilometre wide.
	startLevel = 15
	// A cell with more profiles than this is split, so a crowd is read only as far as it is needed.
	cellProfiles = 100
)

// search finds unseen profiles by reading the nearest unread cell, again and again.
type search struct {
	deck
	*viewer
	ctx     context.Context
	history *seen.History

	unread []area // the nearest is last
	found  []candidate
	inRing [16]int // of found; 13 rings cover the globe
	taken  map[uint64]bool
}

// run returns ranked candidates: about a pool of them, or all in the fewest rings that have as many as are needed.
func (s *search) run(needed, pool int) ([]candidate, error) {
	// The subject's cell, its three neighbours, the three beside those four, and so on, cover the globe.
	own := cellOf(s.point, startLevel)
	s.add(own, "")
	for c := own; c.level > 0; c = c.parent() {
		for _, neighbour := range c.parent().children() {
			if neighbour != c {
				s.add(neighbour, "")
			}
		}
	}
	lastRing := math.MaxInt
	for s.taken = map[uint64]bool{}; len(s.unread) > 0; {
		nearest := s.unread[len(s.unread)-1]
		ring, inWholeRings := ringOf(nearest.km), 0
		for _, n := range s.inRing[:ring] {
			inWholeRings += n
		}
		if inWholeRings >= needed {
			lastRing = ring - 1
			break
		} else if inWholeRings+s.inRing[ring] >= pool {
			lastRing = ring
			break
		}
		s.unread = s.unread[:len(s.unread)-1]
		if err := s.read(nearest); err != nil {
			return nil, err
		}
	}
	s.found = slices.DeleteFunc(s.found, func(c candidate) bool { return ringOf(c.km) > lastRing })
	rank(s.found)
	return s.found[:min(len(s.found), pool)], nil
}

func (s *search) add(c cell, after string) {
	if km := c.nearestKM(s.point); km <= s.maxKM {
		at, _ := slices.BinarySearchFunc(s.unread, km, func(a area, km float64) int { return cmp.Compare(km, a.km) })
		s.unread = slices.Insert(s.unread, at, area{c, after, km})
	}
}

func (s *search) read(a area) error {
	from, to := a.bounds()
	var candidates []candidate
	var last []byte
	listed := 0
	err := s.Store.List(s.ctx, s.home, store.Range{Group: s.index, From: max(from, a.after), To: to, Limit: cellProfiles}, func(name, value []byte) error {
		p, err := decodeProfile(s.index, name, value)
		if err != nil {
			return err
		}
		if c, ok := s.consider(binary.BigEndian.Uint64(name[len(name)-8:]), p); ok {
			candidates = append(candidates, c)
		}
		listed, last = listed+1, append(last[:0], name...)
		return nil
	})
	if err == nil {
		candidates, err = unseen(s.history, candidates)
	}
	for _, c := range candidates {
		if !s.taken[c.ordinal] { // it may have moved during the search
			s.found, s.taken[c.ordinal] = append(s.found, c), true
			s.inRing[ringOf(c.km)]++
		}
	}
	switch after := string(last) + "\x00"; {
	case listed < cellProfiles:
	case a.level == finest:
		s.add(a.cell, after)
	default:
		for _, child := range a.children() {
			if _, to := child.bounds(); after < to {
				s.add(child, after)
			}
		}
	}
	return err
}

func ordinalsOf(candidates []candidate) []uint64 {
	ordinals := make([]uint64, len(candidates))
	for i, c := range candidates {
		ordinals[i] = c.ordinal
	}
	return ordinals
}

func unseen(h *seen.History, candidates []candidate) ([]candidate, error) {
	has, err := h.Has(ordinalsOf(candidates))
	kept := candidates[:0]
	for i, isSeen := range has {
		if !isSeen {
			kept = append(kept, candidates[i])
		}
	}
	return kept, err
}
