//go:build !amd64

package hll

func withinRanks(registers *[Registers]uint8) bool { return withinRanksPortably(registers) }
func raiseTo(ours, theirs *[Registers]uint8)       { raiseToPortably(ours, theirs) }
