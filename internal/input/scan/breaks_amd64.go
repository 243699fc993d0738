package scan

// MarkBreaks is markBreaksPortably with SSE2.
//
//go:noescape
func MarkBreaks(masks []uint64, data []byte)
