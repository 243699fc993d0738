package idmatch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// Miss is the ids that a list misses for one cause, with the first in the order of their bytes.
type Miss struct {
	Cause
	IDs        int64
	ID, Listed string // the example, and its spelling on the list
}

// Report is how well a list has matched.
type Report struct {
	Matched bool   // some id is on it as it is written
	Misses  []Miss // the most frequent first
}

// Report compares the suspects with the list. It can be called once, after the last probe.
func (l *List) Report(ctx context.Context) (Report, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := comparison{list: l, speller: speller{phones: l.phones}, misses: map[Cause]*Miss{}, counted: map[uint64]bool{}}
	if l.suspectKeys != nil {
		if err := l.addCandidates(); err != nil {
			return Report{}, err
		}
		if err := l.suspects.Drain(ctx, c.take); err != nil {
			return Report{}, err
		}
	}
	report := Report{Matched: l.matched.Load()}
	for _, miss := range c.misses {
		report.Misses = append(report.Misses, *miss)
	}
	slices.SortFunc(report.Misses, func(a, b Miss) int { return cmp.Or(cmp.Compare(b.IDs, a.IDs), cmp.Compare(a.ID, b.ID)) })
	return report, nil
}

// addCandidates sorts the list's ids that may share a key with a suspect in among the suspects.
func (l *List) addCandidates() error {
	speller := speller{phones: l.phones}
	var keys []uint64
	var entry []byte
	return l.each(l.styles, func(id []byte, s style) error {
		keys = speller.appendKeys(keys[:0], id, s)
		for _, key := range keys {
			if !l.suspectKeys.mayHold(key) {
				continue
			}
			for _, hash := range [...]uint64{candidateHash, xxh3.Hash(id)} {
				entry = appendSortKey(entry[:0], key, hash, roleListed)
				if err := l.suspects.Add(entry, id); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// comparison goes through the sorted ids.
type comparison struct {
	list    *List
	speller speller
	misses  map[Cause]*Miss
	counted map[uint64]bool // hashes of the misses that have several keys, and so may come again
	keys    []uint64

	key        uint64
	candidates [][]byte // the list's ids with that key
	last       []byte   // the last id of that key
	lastRole   role
}

const (
	// maxCandidates is far more than the spellings that one id has on a list. It bounds the work where many values share a part.
	maxCandidates = 16
	// maxCounted bounds the memory of comparison.counted. Past it, an id that misses in two ways may count twice.
	maxCounted = 1 << 15
)

func (c *comparison) take(sortKey, id []byte) error {
	key, hash, r := binary.BigEndian.Uint64(sortKey), binary.BigEndian.Uint64(sortKey[8:]), role(sortKey[16])
	if key != c.key {
		c.key, c.candidates, c.last = key, c.candidates[:0], c.last[:0]
	}
	switch {
	case r == roleListed && hash == candidateHash:
		c.addCandidate(id)
	case !bytes.Equal(id, c.last):
		c.last, c.lastRole = append(c.last[:0], id...), r
		if r == roleSuspect {
			c.judge(id, hash)
		}
	case r != roleListed && c.lastRole == roleListed:
		c.list.SetMatched()
	}
	return nil
}

// addCandidate keeps the first few in the order of their bytes, so that the report does not depend on the order of adding.
func (c *comparison) addCandidate(id []byte) {
	at, found := slices.BinarySearchFunc(c.candidates, id, bytes.Compare)
	if !found && at < maxCandidates {
		c.candidates = slices.Insert(c.candidates[:min(len(c.candidates), maxCandidates-1)], at, bytes.Clone(id))
	}
}

// judge counts an id that is not on the list, if it is a spelling of one that is.
func (c *comparison) judge(id []byte, hash uint64) {
	for _, listed := range c.candidates {
		cause, same := c.speller.explain(id, listed)
		if !same || c.counted[hash] {
			continue
		}
		c.keys = c.speller.appendKeys(c.keys[:0], id, c.list.styleOf(id))
		if len(c.keys) > 1 && len(c.counted) < maxCounted {
			c.counted[hash] = true
		}
		miss := c.misses[cause]
		if miss == nil {
			miss = &Miss{Cause: cause}
			c.misses[cause] = miss
		}
		miss.IDs++
		if miss.ID == "" || string(id) < miss.ID {
			miss.ID, miss.Listed = string(id), string(listed)
		}
		return
	}
}

// Sentence words a miss. The advice turns the rules that would mend it into what the user is to do.
func (m Miss) Sentence(advice func(rules string) string) string {
	count := "1 id does not match, but is"
	if m.IDs > 1 {
		count = fmt.Sprintf("%d ids do not match, but are", m.IDs)
	}
	mend := m.Mend
	if mend == "" {
		mend = advice(m.Rules)
	}
	return fmt.Sprintf("%s on it %s: %s is there as %s; %s", count, m.What, quote(m.ID), quote(m.Listed), mend)
}

// quote shows the start of an id, with escapes where two spellings would look alike.
func quote(id string) string {
	id = strings.ReplaceAll(id, "\x00", ",")
	if strings.ContainsFunc(id, func(r rune) bool { return unicode.Is(unicode.Mn, r) || idrule.IsInvisible(r) }) {
		return fmt.Sprintf("%+.80q", id)
	}
	return fmt.Sprintf("%.80q", id)
}
