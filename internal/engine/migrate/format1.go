package migrate

import (
	"encoding/json"
	"strings"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// In format 1, streams were outside the catalog and its key scheme. Format 2 differs in these groups, whose names
// stay as they are. An incarnation has 8 bytes, and gets a hash of the stream's name in place of its first two.
//
//	format 1                                        format 2
//	"streams"                                       "settings4t", with the value as a record of the catalog
//	"deleted"                                       nothing, and the data of those streams is dropped
//	incarnation | 'r', 'f', 'k' or 'l'              incarnation | '4' | the same letter
//	incarnation | 'c' or 'a' | grain | dimension    incarnation | '4' | the same three bytes
//	incarnation | 's' | grain | dimension           incarnation | '5' if approx, or '6' if exact | the same three bytes
const (
	streamsGroup, deletedGroup = "streams", "deleted"
	recordsGroup               = "settings4t"
	incarnationBytes           = 8
)

// isStreamData reports whether a group has data of a stream in format 1. No group of format 2 has these lengths.
func isStreamData(group string) bool {
	letter := func(letters string) bool { return strings.Contains(letters, group[incarnationBytes:][:1]) }
	return len(group) == incarnationBytes+1 && letter("rfkl") || len(group) == incarnationBytes+3 && letter("cas")
}

// Translator turns keys and values of format 1 into those of the current format. It must be shown every key with
// Note before it translates any. The zero value is ready.
type Translator struct {
	// incarnations has each stream's new incarnation by its old one, or "" if the stream has been deleted.
	incarnations map[string]string
}

// Note learns which stream an incarnation belongs to, if a key says so.
func (t *Translator) Note(key store.Key, value []byte) {
	if t.incarnations == nil {
		t.incarnations = map[string]string{}
	}
	switch key.Group {
	case deletedGroup:
		t.incarnations[key.Name] = ""
	case streamsGroup:
		if _, old, ok := decodeState(key, value); ok {
			t.incarnations[old] = catalog.Incarnation(key.Name, old)
		}
	}
}

// decodeState returns the fields of a stream's state, with the incarnation apart.
func decodeState(key store.Key, value []byte) (fields map[string]json.RawMessage, incarnation string, ok bool) {
	fields, err := catalog.Decode[map[string]json.RawMessage](key, value, store.TagStream)
	var raw []byte
	if err != nil || json.Unmarshal(fields["incarnation"], &raw) != nil {
		return nil, "", false
	}
	delete(fields, "incarnation")
	return fields, string(raw), len(raw) == incarnationBytes
}

// Translate returns an entry as the current format has it, or false if that has no use for it. An entry that needs
// no change comes back as it is. A damaged value stays damaged, so that it is reported when it is read.
func (t *Translator) Translate(e store.Entry) (_ store.Entry, keep bool) {
	switch group := e.Key.Group; {
	case group == deletedGroup:
		return e, false
	case group == streamsGroup:
		if fields, old, ok := decodeState(e.Key, e.Value); ok {
			e.Value = catalog.Encode(store.TagSettings, struct {
				Incarnation []byte                     `json:"incarnation"`
				State       map[string]json.RawMessage `json:"state"`
			}{[]byte(catalog.Incarnation(e.Key.Name, old)), fields})
		}
		e.Key.Group = recordsGroup
	case isStreamData(group):
		old, rest := group[:incarnationBytes], group[incarnationBytes:]
		owner, isKnown := t.incarnations[old]
		if !isKnown {
			owner = old
		}
		e.Key.Group = owner + string(placeOf(rest[0], e.Key.Name)) + rest
		return e, owner != ""
	}
	return e, true
}

// placeOf tells an exact set from an approx one by the chunk that follows its period, id and label.
func placeOf(letter byte, name string) catalog.Family {
	if letter != 's' {
		return catalog.ByName
	}
	f := store.Fields{Rest: []byte(name)}
	f.Bytes(8 + 1)
	f.Text()
	if len(f.Rest) > 0 {
		return catalog.ByChunk
	}
	return catalog.ByLabel
}
