package hll

import (
	"encoding/binary"
	"fmt"
)

// AppendRegisters appends one byte for each register. That is a third larger than
// Redis's dense encoding, and many times quicker to merge.
func (s *Sketch) AppendRegisters(dst []byte) []byte { return append(dst, s.registers()[:]...) }

// MergeRegisters merges in what [Sketch.AppendRegisters] wrote. After an error, s is unchanged.
func (s *Sketch) MergeRegisters(registers []byte) error {
	if len(registers) != Registers || !withinRanks((*[Registers]uint8)(registers)) {
		return fmt.Errorf("%w: want %d registers, each at most %d", ErrCorrupt, Registers, maxRank)
	}
	s.makeDense()
	raiseTo(s.dense, (*[Registers]uint8)(registers))
	return nil
}

const ones, tops = 0x0101010101010101, 0x8080808080808080

func withinRanksPortably(registers *[Registers]uint8) bool {
	var over uint64
	for i := 0; i < Registers; i += 8 {
		word := binary.LittleEndian.Uint64(registers[i:])
		over |= word | (word + (127-maxRank)*ones)
	}
	return over&tops == 0
}

// raiseToPortably takes eight registers at a time. Ranks are below 128, so a byte
// of (a|0x80)-b never borrows, and keeps its top bit just where a >= b.
func raiseToPortably(ours, theirs *[Registers]uint8) {
	for i := 0; i < Registers; i += 8 {
		a, b := binary.LittleEndian.Uint64(ours[i:]), binary.LittleEndian.Uint64(theirs[i:])
		keepA := (((a | tops) - b) & tops >> 7) * 0xff
		binary.LittleEndian.PutUint64(ours[i:], a&keepA|b&^keepA)
	}
}
