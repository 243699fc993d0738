package idmatch

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// Doubt is what is still to be found out about an id, after it has been looked up as it is written.
type Doubt uint8

// The doubts. They may be combined.
const (
	// MayMiss is for an id that may have been treated as not on the list. It is a miss if the list has only other spellings of it.
	MayMiss Doubt = 1 << iota
	// MayMatch is for an id that may be on the list. It shows whether the list matches anything.
	MayMatch
)

// Prober compares ids with a list for one goroutine.
type Prober struct {
	list    *List
	speller speller
	keys    []uint64
	owners  []owner // one for each key
	entry   []byte
	// recent has the hashes of the last suspects, so that a frequent id is not noted again and again.
	recent [4096]uint64
}

// owner is the id that a key belongs to, and the styles whose filters the key is looked up in.
type owner struct {
	index  int32
	styles styleSet
}

// NewProber returns a prober. Any number may work at once, after the list's last id has been added.
func (l *List) NewProber() *Prober { return &Prober{list: l, speller: speller{phones: l.phones}} }

// Wants returns the doubts that are worth passing on. It is for plain numbers and UUIDs in lower case, whose styles are known without a look.
func (l *List) Wants() (d Doubt) {
	if l.styles.rivals(styleNumber)|l.styles.rivals(styleLower) != 0 {
		d |= MayMiss
	}
	if !l.matched.Load() {
		d |= MayMatch
	}
	return d
}

// Probe takes ids, with a doubt for each. Those with no doubt are passed over.
func (p *Prober) Probe(ids [][]byte, doubts []Doubt) error {
	l := p.list
	wanted := MayMiss
	if p.needsWitness(ids, doubts) {
		wanted |= MayMatch
	}
	p.keys, p.owners = p.keys[:0], p.owners[:0]
	var allStyles styleSet
	for i, doubt := range doubts {
		if doubt&wanted == 0 || len(ids[i]) == 0 {
			continue
		}
		s := l.styleOf(ids[i])
		var styles styleSet
		if doubt&MayMiss != 0 {
			styles = l.styles.rivals(s)
		}
		if doubt&wanted&MayMatch != 0 {
			styles |= l.styles & (1 << s)
		}
		if styles == 0 {
			continue
		}
		allStyles |= styles
		p.keys = p.speller.appendKeys(p.keys, ids[i], s)
		for len(p.owners) < len(p.keys) {
			p.owners = append(p.owners, owner{int32(i), styles})
		}
	}
	for s := range styleCount {
		if !allStyles.has(s) {
			continue
		}
		if err := p.lookUp(s, ids, doubts); err != nil {
			return err
		}
	}
	return nil
}

// needsWitness looks for the ids in the list's sample. It reports whether it is still open if the list matches anything.
func (p *Prober) needsWitness(ids [][]byte, doubts []Doubt) bool {
	l := p.list
	if l.matched.Load() {
		return false
	}
	for i, doubt := range doubts {
		if doubt&MayMatch == 0 || len(ids[i]) == 0 {
			continue
		}
		if _, found := l.sample[xxh3.Hash(ids[i])]; found {
			l.SetMatched()
			return false
		}
	}
	return true
}

// lookUp notes as suspects the ids whose keys may be among those of the list's ids of one style.
func (p *Prober) lookUp(s style, ids [][]byte, doubts []Doubt) error {
	filter, err := p.list.filterOf(s)
	if err != nil {
		return err
	}
	for k, key := range p.keys {
		if !filter.mayHold(key) || !p.owners[k].styles.has(s) {
			continue
		}
		i := p.owners[k].index
		if err := p.suspect(key, ids[i], doubts[i]); err != nil {
			return err
		}
	}
	return nil
}

func (p *Prober) suspect(key uint64, id []byte, doubt Doubt) error {
	hash := xxh3.Hash(id)
	mark := hash + 3*key + uint64(doubt)
	slot := &p.recent[mark>>32%uint64(len(p.recent))]
	if *slot == mark {
		return nil
	}
	*slot = mark
	role := roleWitness
	if doubt&MayMiss != 0 {
		role = roleSuspect
	}
	p.entry = appendSortKey(p.entry[:0], key, hash, role)
	l := p.list
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.suspectKeys == nil {
		const words = 32 << 10 // good for 100,000 suspects; more only make the last step slower
		l.suspectKeys = make(filter, words)
	}
	l.suspectKeys.add([]uint64{key})
	return l.suspects.Add(p.entry, id)
}

// A role is why an id is among those that are sorted.
type role uint8

const (
	roleListed  role = iota // it is on the list
	roleSuspect             // it may be a miss
	roleWitness             // it only may be on the list
)

// appendSortKey writes: loose key (8) | the id's own hash (8) | role (1). So the ids of a loose
// key come together, and a suspect that is on the list comes straight after its twin there. Each
// listed id is also sorted with the hash candidateHash, which puts it before all suspects of its key.
func appendSortKey(dst []byte, key, hash uint64, r role) []byte {
	return append(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, key), hash), byte(r))
}

const candidateHash = 0
