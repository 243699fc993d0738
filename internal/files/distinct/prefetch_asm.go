//go:build amd64 || arm64

package distinct

import "unsafe"

// prefetch starts to load the bytes at an address, and at last bytes after it.
// Unlike a plain load it does not hold up the work that follows it.
//
//go:noescape
func prefetch(address unsafe.Pointer, last uintptr)
