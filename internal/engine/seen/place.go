package seen

import (
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// Whole is a subject's head with its pages.
var Whole = catalog.Whole{Place: catalog.ByID, Kind: headKind, PartKind: pageKind, Parts: func(key store.Key, value []byte) (names []string) {
	h := History{key: key}
	_ = h.decode(value) // a damaged head names what pages it can
	for _, p := range h.pages {
		names = append(names, key.Name+p.id)
	}
	return names
}}
