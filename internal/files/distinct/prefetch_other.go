//go:build !amd64 && !arm64

package distinct

import "unsafe"

func prefetch(unsafe.Pointer) {}

func prefetchSlots(unsafe.Pointer, []key, uint64, uint64) {}
