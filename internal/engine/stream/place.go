package stream

import (
	"cmp"
	"encoding/binary"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/store"
)

const incarnationBytes = 8

// The steps of a copy that is made while events arrive. They undo the order of a
// commit, so that whatever has been copied rests only on what is copied later.
const (
	receiptStep  = iota // a receipt or a position never covers events that the copy lacks
	countsStep          // no event is counted without its ids
	setStep             // approx and exact alike
	decisionStep        // the links and admitted values that the sets rest on, and horizons past all that was swept
	// CopySteps is how many there are.
	CopySteps
)

// CopyStep returns the step in which a group is to be copied, or false if no stream could have that group.
func CopyStep(group string) (step int, ok bool) {
	switch len(group) {
	case len(streamsGroup):
		return decisionStep, group == streamsGroup || group == deletedGroup
	case incarnationBytes + 1:
		switch group[incarnationBytes] {
		case receiptKind, fileKind, topicKind:
			return receiptStep, true
		case linkKind:
			return decisionStep, true
		}
	case incarnationBytes + 3:
		switch group[incarnationBytes] {
		case countsKind:
			return countsStep, true
		case setKind:
			return setStep, true
		case admittedKind:
			return decisionStep, true
		}
	}
	return 0, false
}

// Homes has the name of each incarnation's stream. With it, keys can be placed among any number of shards.
type Homes map[string]string

// Note takes note of a key, if it is a stream's state. One that is damaged stays so wherever its keys go.
func (h Homes) Note(key store.Key, value []byte) {
	if key.Group != streamsGroup {
		return
	}
	if st, err := catalog.Decode[state](key, value, store.TagStream); err == nil {
		h[string(st.Incarnation)] = key.Name
	}
}

// ShardOf returns the shard of a key, or false if no stream could have that key.
func (h Homes) ShardOf(info store.Info, key store.Key) (shard int, ok bool) {
	step, ok := CopyStep(key.Group)
	switch {
	case !ok:
		return 0, false
	case key.Group == streamsGroup, key.Group == deletedGroup:
		return info.ShardOf(key.Name), true
	}
	// A deleted stream has no name any more. The sweeper finds its keys in any shard.
	incarnation := key.Group[:incarnationBytes]
	home := info.ShardOf(cmp.Or(h[incarnation], incarnation))
	if step == setStep {
		return setShard(info, home, key.Name)
	}
	return home, true
}

// setShard reads a name from setName, which in an exact stream has a chunk after it.
func setShard(info store.Info, home int, name string) (shard int, ok bool) {
	rest := name[min(len(name), periodBytes+1):]
	length, n := binary.Uvarint([]byte(rest))
	if n <= 0 || length > uint64(len(rest)-n) {
		return 0, false
	}
	label, chunk := rest[n:][:length], rest[n:][length:]
	if chunk == "" {
		return approxShard(info, home, label), true
	}
	return idset.KeyShard(info, name[:len(name)-len(chunk)], chunk)
}
