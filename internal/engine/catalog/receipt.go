package catalog

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

// Receipt makes a request safe to repeat for 24 hours. With no key it does nothing.
type Receipt struct {
	Key  string // the caller's idempotency key
	Body []byte // what a repeat must have too
}

// Digest is what is kept of a receipt.
type Digest struct {
	Key  string
	body []byte
}

const hashBytes = 16

// Digest hashes the body, and the key with the scope in which it counts.
func (r Receipt) Digest(scope string) Digest {
	key, body := sha256.Sum256([]byte(IDName(scope)+r.Key)), sha256.Sum256(r.Body)
	return Digest{string(key[:hashBytes]), body[:hashBytes]}
}

// Slot is where one receipt is, or would be. A name starts with the UTC day of
// the request, so that old ones are one range to sweep. The value is a TagReply frame:
//
//	time (8) | the body's hash (16) | the reply as JSON
type Slot struct {
	Keys []store.Key // today's first
	// Stored is for the caller to fill with the keys' values.
	Stored [][]byte

	now  int64
	body []byte
}

// Slot returns the receipt's slot under a name.
func (d Digest) Slot(group, name string, now int64) *Slot {
	s := &Slot{now: now, body: d.body}
	// Tomorrow is for a server whose clock is a little ahead of ours.
	for _, later := range []int64{0, -1, 1} {
		s.Keys = append(s.Keys, store.Key{Group: group, Name: Numbered(now/period.DaySeconds+later) + name})
	}
	return s
}

// OldReceipts returns the range of a group of receipts that no slot has any more.
func OldReceipts(group string, now int64) store.Range {
	return store.Range{Group: group, To: Numbered(now/period.DaySeconds - 2)}
}

// Replay returns the first reply, if the request has been seen.
func Replay[Reply any](s *Slot) (reply Reply, seen bool, err error) {
	for i, value := range s.Stored {
		payload, err := store.Payload(s.Keys[i], value, store.TagReply)
		f := store.Fields{Rest: payload}
		at, body := int64(f.Fixed()), f.Bytes(hashBytes)
		switch {
		case err != nil:
			return reply, false, err
		case value == nil:
		case f.Failed:
			return reply, false, f.Err(s.Keys[i])
		case s.now-at > period.DaySeconds:
		case !bytes.Equal(body, s.body):
			return reply, false, api.Invalid("this Idempotency-Key was used with another request; give each a key of its own")
		case json.Unmarshal(f.Rest, &reply) != nil:
			return reply, false, store.Damaged(s.Keys[i], store.ErrPayload)
		default:
			return reply, true, nil
		}
	}
	return reply, false, nil
}

// Keep makes a write store the receipt with a reply, unless the slot has changed.
func Keep[Reply any](s *Slot, w *store.Write, reply Reply) {
	for i, key := range s.Keys {
		w.Expect(key, s.Stored[i])
	}
	text, _ := json.Marshal(reply)
	w.Add(store.Put, s.Keys[0], store.AppendFrame(nil, store.TagReply, slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(s.now)), s.body, text)))
}
