package hll

import "golang.org/x/sys/cpu"

func raiseTo(ours, theirs *[Registers]uint8) {
	if cpu.X86.HasAVX2 {
		raiseToAVX2(ours, theirs)
	} else {
		raiseToPortably(ours, theirs)
	}
}

// These are their portable twins with vector instructions.

//go:noescape
func withinRanks(registers *[Registers]uint8) bool

//go:noescape
func raiseToAVX2(ours, theirs *[Registers]uint8)
