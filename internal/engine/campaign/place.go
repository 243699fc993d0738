package campaign

import (
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// Whole is a claim with its ids.
var Whole = catalog.Whole{Place: catalog.Shared, Kind: claimKind, PartKind: claimIDsKind, Parts: func(key store.Key, _ []byte) []string {
	return []string{key.Name + allIDs, key.Name + releasedIDs}
}}

// CopySteps is how many steps a copy of the Shared groups takes while claims go on.
const CopySteps = 3

// CopyStep returns the step for a kind of Shared group. Claims come first, so that no claim's
// number is given again, and marks last, so that no id of a claim is unmarked.
func CopyStep(kind byte) int {
	switch kind {
	case claimKind:
		return 0
	case progressKind:
		return 1
	}
	return 2
}
