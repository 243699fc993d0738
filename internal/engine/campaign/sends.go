package campaign

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/store"
)

// sends is whom a channel has reached, and when. Claims and uploads come in bulk, and are stored by chunk and day,
// so that one listing reads a chunk's. Sends by allow come one at a time, and have a key for each id.
//
//	sendsKeys    chunk | day | byClaim         a TagSends frame for each claim: see [sendSet]
//	             chunk | day | byTimedUpload   TagSends frames of sorted numbers: offset<<secondBits | second of the day
//	             chunk | day | byUpload        a chunk, whose time of day is not known
//	             chunk | day | byUntimedClaim  likewise, from claims made under format 1
//	allowedKeys  ordinal (8)                   a TagSends frame of sorted times
//
// Each source has keys of its own, so a release never undoes another's send, and an upload can be repeated.
type sends struct {
	*catalog.Catalog
	calendar
	group, allowed string
}

const byClaim, byTimedUpload, byUpload, byUntimedClaim = "t", "u", "p", "c"

// secondBits hold a second of a day of 25 hours.
const secondBits = 17

// The sources, as a reply names them.
const fromClaim, fromUpload, fromAllow = "claim", "upload", "allow"

// send is one message to an id.
type send struct {
	time             int64
	source, campaign string
}

func (v *Service) sendsOf(ch *channel, days calendar) sends {
	return sends{v.Catalog, days, ch.Group(sendsKeys), ch.Group(allowedKeys)}
}

func (s sends) key(chunk uint64, day int64, source string) store.Key {
	return store.Key{Group: s.group, Name: catalog.ChunkName(chunk) + catalog.Numbered(day) + source}
}

// splitKey undoes key.
func splitKey(key store.Key) (chunk uint64, day int64, source string, err error) {
	const dayEnd = catalog.ChunkNameBytes + 4
	if len(key.Name) != dayEnd+1 {
		return 0, 0, "", store.Damaged(key, store.ErrPayload)
	}
	day = int64(binary.BigEndian.Uint32([]byte(key.Name[catalog.ChunkNameBytes:])))
	return catalog.ChunkOf(key.Name[:catalog.ChunkNameBytes]), day, key.Name[dayEnd:], nil
}

// sendSet is sends of one moment, to ids of one chunk. A claim's is stored as:
//
//	time | first | last (uvarints) | claim | campaign (texts) | a chunk
type sendSet struct {
	send
	first, last uint32 // no offset lies outside them, so a look-up can skip most sets
	claim       string // the campaign's incarnation and the claim's number
	members     []byte
}

// setMembers takes at least one ordinal.
func (set *sendSet) setMembers(ordinals idset.Sorted) {
	set.first, set.last = idset.Offset(ordinals[0]), idset.Offset(ordinals[len(ordinals)-1])
	set.members = idset.AppendDelta(nil, ordinals)
}

func (set *sendSet) appendTo(dst []byte) []byte {
	payload := binary.AppendUvarint(nil, uint64(set.time))
	payload = binary.AppendUvarint(binary.AppendUvarint(payload, uint64(set.first)), uint64(set.last))
	payload = store.AppendText(store.AppendText(payload, set.claim), set.campaign)
	return store.AppendFrame(dst, store.TagSends, append(payload, set.members...))
}

// eachClaimSet visits the sets of a byClaim value, each with its payload.
func eachClaimSet(key store.Key, value []byte, visit func(set sendSet, payload []byte) error) error {
	return store.EachFrame(key, value, func(tag store.Tag, payload []byte) error {
		f := store.Fields{Rest: payload}
		set := sendSet{send: send{time: int64(f.Number()), source: fromClaim}, first: uint32(f.Number()), last: uint32(f.Number())}
		set.claim = string(f.Text())
		set.campaign = string(f.Text())
		set.members = f.Rest
		if tag != store.TagSends || f.Failed {
			return store.ErrPayload
		}
		return visit(set, payload)
	})
}

// readNumbers returns the numbers of a value's frames, in order. One that is in several frames counts once.
func readNumbers(key store.Key, value []byte) (numbers idset.Sorted, err error) {
	frames := 0
	err = store.EachFrame(key, value, func(tag store.Tag, payload []byte) error {
		f := store.Fields{Rest: payload}
		read := idset.ReadSorted(&f)
		if tag != store.TagSends || f.Failed {
			return store.ErrPayload
		}
		if frames > 0 {
			read = append(numbers, read...)
		}
		numbers, frames = read, frames+1
		return nil
	})
	if frames > 1 {
		numbers = idset.Sort(numbers)
	}
	return numbers, err
}

func encodeNumbers(numbers idset.Sorted) []byte {
	return store.AppendFrame(nil, store.TagSends, numbers.Append(make([]byte, 0, 8+3*len(numbers))))
}

// eachInBulk visits a chunk's claimed and uploaded sends from a time on. Some come as sets, and some one by one.
func (s sends) eachInBulk(ctx context.Context, chunk uint64, from int64, set func(store.Key, sendSet) error, one func(offset uint32, time int64)) error {
	r := store.Range{Group: s.group, From: s.key(chunk, max(s.dayOf(from), 0), "").Name, To: catalog.ChunkName(chunk + 1)}
	return s.Store.List(ctx, s.Shard, r, func(name, value []byte) error {
		key := store.Key{Group: s.group, Name: string(name)}
		_, day, source, err := splitKey(key)
		switch {
		case err != nil:
			return err
		case source == byClaim:
			return eachClaimSet(key, value, func(claimed sendSet, _ []byte) error {
				if claimed.time < from {
					return nil
				}
				return set(key, claimed)
			})
		case source == byTimedUpload:
			numbers, err := readNumbers(key, value)
			start := s.startOf(day)
			for _, number := range numbers {
				time := start + second*int64(number%(1<<secondBits))
				if time >= from {
					one(idset.Offset(number>>secondBits), time)
				}
			}
			return err
		}
		untimed := send{time: s.endOf(day), source: fromUpload}
		if source == byUntimedClaim {
			untimed.source = fromClaim
		}
		return set(key, sendSet{send: untimed, last: 1<<idset.ChunkBits - 1, members: value})
	})
}

func (s sends) allowedKey(ordinal uint64) store.Key {
	var name [8]byte
	binary.BigEndian.PutUint64(name[:], ordinal)
	return store.Key{Group: s.allowed, Name: string(name[:])}
}

// eachAllowed visits a chunk's sends by allow, from a time on.
func (s sends) eachAllowed(ctx context.Context, chunk uint64, from int64, one func(offset uint32, time int64)) error {
	first := s.allowedKey(chunk << idset.ChunkBits)
	r := store.Range{Group: s.allowed, From: first.Name, To: s.allowedKey((chunk + 1) << idset.ChunkBits).Name}
	return store.Walk(ctx, s.Store, s.Shard, r, func(name, value []byte) error {
		key := store.Key{Group: s.allowed, Name: string(name)}
		times, err := readNumbers(key, value)
		if err != nil || len(name) != len(first.Name) {
			return cmp.Or(err, store.Damaged(key, store.ErrPayload))
		}
		for _, time := range times {
			if int64(time) >= from {
				one(idset.Offset(binary.BigEndian.Uint64(name)), int64(time))
			}
		}
		return nil
	})
}

// history is what a channel has sent to one id.
type history struct {
	key     store.Key    // of its sends by allow
	stored  []byte       // that key's value
	allowed idset.Sorted // the times in that value
	sent    []send       // from every source, oldest first
}

// readAllowed returns the histories of some ids, with only the sends by allow.
func (s sends) readAllowed(ctx context.Context, ordinals idset.Sorted) ([]history, error) {
	histories, keys := make([]history, len(ordinals)), make([]store.Key, len(ordinals))
	for i, ordinal := range ordinals {
		keys[i] = s.allowedKey(ordinal)
	}
	values, err := store.ReadAll(ctx, s.Store, s.Shard, keys...)
	for i := 0; i < len(keys) && err == nil; i++ {
		h := &histories[i]
		h.key, h.stored = keys[i], values[i]
		h.allowed, err = readNumbers(h.key, h.stored)
		for _, time := range h.allowed {
			h.sent = append(h.sent, send{time: int64(time), source: fromAllow})
		}
	}
	return histories, err
}

// read returns the histories of some ids. They have at least the sends from a time on.
func (s sends) read(ctx context.Context, ordinals idset.Sorted, from int64) ([]history, error) {
	histories, err := s.readAllowed(ctx, ordinals)
	if err != nil {
		return nil, err
	}
	hasBulk, err := store.HasKeys(ctx, s.Store, s.Shard, store.Range{Group: s.group})
	if err != nil || !hasBulk {
		return histories, err
	}
	rest := histories
	for chunk, own := range ordinals.Chunks() {
		if err := s.addBulk(ctx, chunk, own, from, rest[:len(own)]); err != nil {
			return nil, err
		}
		rest = rest[len(own):]
	}
	for _, h := range histories {
		slices.SortStableFunc(h.sent, func(a, b send) int { return cmp.Compare(a.time, b.time) })
	}
	return histories, nil
}

func (s sends) addBulk(ctx context.Context, chunk uint64, ordinals idset.Sorted, from int64, histories []history) error {
	members := idset.NewChunk()
	defer members.Release()
	place := func(offset uint32) (int, bool) {
		return slices.BinarySearch(ordinals, chunk<<idset.ChunkBits+uint64(offset))
	}
	return s.eachInBulk(ctx, chunk, from, func(key store.Key, set sendSet) error {
		first, _ := place(set.first)
		end, _ := place(set.last + 1)
		if first >= end {
			return nil
		}
		members.Clear()
		err := members.AddStored(key, set.members)
		for i := first; i < end; i++ {
			if members.Has(idset.Offset(ordinals[i])) {
				histories[i].sent = append(histories[i].sent, set.send)
			}
		}
		return err
	}, func(offset uint32, time int64) {
		if i, ok := place(offset); ok {
			histories[i].sent = append(histories[i].sent, send{time: time, source: fromUpload})
		}
	})
}
