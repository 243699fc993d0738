#include "textflag.h"

// NEON cannot gather one bit from each byte. So each matching byte keeps the bit of
// its place among eight, and neighbours are added until eight bytes have become one.
//
// func markNEON(masks []uint64, data []byte, bits, value byte)
TEXT ·markNEON(SB), NOSPLIT, $0-50
	MOVD  masks_base+0(FP), R0
	MOVD  masks_len+8(FP), R1
	MOVD  data_base+24(FP), R2
	MOVBU bits+48(FP), R3
	MOVBU value+49(FP), R4
	MOVD  $0x8040201008040201, R5
	VDUP  R3, V4.B16
	VDUP  R4, V5.B16
	VDUP  R5, V6.D2
	CBZ   R1, done

block:
	VLD1.P  64(R2), [V0.B16, V1.B16, V2.B16, V3.B16]
	VAND    V4.B16, V0.B16, V0.B16
	VAND    V4.B16, V1.B16, V1.B16
	VAND    V4.B16, V2.B16, V2.B16
	VAND    V4.B16, V3.B16, V3.B16
	VCMEQ   V5.B16, V0.B16, V0.B16
	VCMEQ   V5.B16, V1.B16, V1.B16
	VCMEQ   V5.B16, V2.B16, V2.B16
	VCMEQ   V5.B16, V3.B16, V3.B16
	VAND    V6.B16, V0.B16, V0.B16
	VAND    V6.B16, V1.B16, V1.B16
	VAND    V6.B16, V2.B16, V2.B16
	VAND    V6.B16, V3.B16, V3.B16
	VADDP   V1.B16, V0.B16, V0.B16
	VADDP   V3.B16, V2.B16, V2.B16
	VADDP   V2.B16, V0.B16, V0.B16
	VADDP   V0.B16, V0.B16, V0.B16
	FMOVD.P F0, 8(R0)
	SUB     $1, R1
	CBNZ    R1, block

done:
	RET

// An XOR with a shifted operand is one instruction here, so six of them are as quick as a carry-less multiply.
//
// func prefixXOR(dst, src []uint64)
TEXT ·prefixXOR(SB), NOSPLIT, $0-48
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R2
	MOVD ZR, R4             // the result for the mask before
	CBZ  R2, done

block:
	MOVD.P 8(R1), R3
	EOR    R3<<1, R3
	EOR    R3<<2, R3
	EOR    R3<<4, R3
	EOR    R3<<8, R3
	EOR    R3<<16, R3
	EOR    R3<<32, R3
	EOR    R4->63, R3, R4
	MOVD.P R4, 8(R0)
	SUB    $1, R2
	CBNZ   R2, block

done:
	RET

// OFFSET writes the lowest mark of R4, and clears it. With none left it writes junk, which later offsets replace.
#define OFFSET(at) \
	RBIT R4, R6;     \
	SUB  $1, R4, R7; \
	CLZ  R6, R6;     \
	AND  R7, R4;     \
	ADD  R3, R6;     \
	MOVH R6, at(R5)

// Writing eight offsets whatever their number spares a branch that the processor could not predict.
//
// func positions(offsets []uint16, masks []uint64) int
TEXT ·positions(SB), NOSPLIT, $0-56
	MOVD offsets_base+0(FP), R0
	MOVD masks_base+24(FP), R1
	MOVD masks_len+32(FP), R2
	MOVD R0, R8
	MOVD ZR, R3                 // the offset of this mask's first byte
	CBZ  R2, done

block:
	MOVD.P  8(R1), R4
	MOVD    R0, R5
	FMOVD   R4, F0
	VCNT    V0.B8, V0.B8
	VUADDLV V0.B8, V0
	FMOVD   F0, R6
	ADD     R6<<1, R0

group:
	OFFSET(0)
	OFFSET(2)
	OFFSET(4)
	OFFSET(6)
	OFFSET(8)
	OFFSET(10)
	OFFSET(12)
	OFFSET(14)
	ADD  $16, R5
	CBNZ R4, group
	ADD  $64, R3
	SUB  $1, R2
	CBNZ R2, block

done:
	SUB  R8, R0
	LSR  $1, R0
	MOVD R0, ret+48(FP)
	RET
