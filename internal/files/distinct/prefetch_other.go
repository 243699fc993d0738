//go:build !amd64 && !arm64

package distinct

import "unsafe"

func prefetch(unsafe.Pointer, uintptr) {}
