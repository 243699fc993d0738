//go:build !amd64

package idset

func addRising(p *part, data []byte) bool { return addRisingPortably(p, data) }
