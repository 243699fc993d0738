//go:build amd64 || arm64

package distinct

import "unsafe"

// prefetch starts to load the 48 bytes at an address, which most probes stay
// within. Unlike a plain load it does not hold up the work that follows it.
//
//go:noescape
func prefetch(address unsafe.Pointer)

// prefetchSlots does so for each key, at base + hash>>shift*scale.
//
//go:noescape
func prefetchSlots(base unsafe.Pointer, keys []key, shift, scale uint64)
