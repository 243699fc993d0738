package hll

// These are their portable twins with SSE2.

//go:noescape
func withinRanks(registers *[Registers]uint8) bool

//go:noescape
func raiseTo(ours, theirs *[Registers]uint8)
