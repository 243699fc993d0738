package input

// markBreaks is markBreaksPortably with SSE2.
//
//go:noescape
func markBreaks(masks []uint64, data []byte)
