package deck

import (
	"encoding/binary"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// Whole is a profile with its place in the index.
var Whole = catalog.Whole{Place: catalog.Home, Kind: profileKind, PartKind: indexKind, Parts: func(key store.Key, value []byte) []string {
	p, err := decodeProfile(key.Group, []byte(key.Name), value)
	if err != nil {
		return nil
	}
	return []string{deck{}.indexKey(p.point, binary.BigEndian.Uint64([]byte(key.Name))).Name}
}}
