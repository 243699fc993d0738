package seen

import (
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/store"
)

// Referrers are the keys that hold ordinals.
func Referrers() idset.Referrers { return idset.Referrers{headKeys: addHead, pageKeys: addPage} }

func addHead(into idset.References, key store.Key, value []byte) error {
	h := History{key: key}
	err := h.decode(value)
	for _, m := range h.recent {
		into.Add(m.ordinal)
	}
	return err
}

func addPage(into idset.References, key store.Key, value []byte) error {
	page, err := decodePage(key, value)
	marks, ok := page.appendMarks(nil)
	for _, m := range marks {
		into.Add(m.ordinal)
	}
	if !ok {
		return store.Damaged(key, store.ErrPayload)
	}
	return err
}
