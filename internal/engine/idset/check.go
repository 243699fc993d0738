package idset

import (
	"github.com/uniques-dev/uniques/internal/store"
)

// CheckSums tests the checksums of any stored value: those of its frames, or that of an ordinal, which alone has no frame.
func CheckSums(key store.Key, value []byte) error {
	if key.Group != ordinalGroup {
		return store.EachFrame(key, value, func(store.Tag, []byte) error { return nil })
	}
	_, err := decodeEntry(key, value)
	return err
}
