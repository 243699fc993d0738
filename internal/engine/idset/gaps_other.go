//go:build !amd64

package idset

func addFirstGaps(_ *[partCount]part, gaps []byte) (left int, next uint) { return len(gaps), 0 }
