//go:build !amd64

package record

func markBreaks(masks []uint64, data []byte) { markBreaksPortably(masks, data) }
