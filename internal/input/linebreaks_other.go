//go:build !amd64

package input

func markBreaks(masks []uint64, data []byte) { markBreaksPortably(masks, data) }
