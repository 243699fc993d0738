package idset

// addRising is addRisingPortably for a multiple of eight members, and one more that it only compares with.
//
//go:noescape
func addRising(p *part, data []byte) bool
