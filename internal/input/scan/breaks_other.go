//go:build !amd64

package scan

func MarkBreaks(masks []uint64, data []byte) { markBreaksPortably(masks, data) }
