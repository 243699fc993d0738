#include "textflag.h"

// func markAVX2(masks []uint64, data []byte, bits, value byte)
TEXT ·markAVX2(SB), NOSPLIT, $0-50
	MOVQ         masks_base+0(FP), DI
	MOVQ         masks_len+8(FP), CX
	MOVQ         data_base+24(FP), SI
	MOVBLZX      bits+48(FP), AX
	MOVBLZX      value+49(FP), BX
	VMOVD        AX, X0
	VMOVD        BX, X1
	VPBROADCASTB X0, Y0
	VPBROADCASTB X1, Y1
	JMP          check

block:
	VPAND     (SI), Y0, Y2
	VPAND     32(SI), Y0, Y3
	VPCMPEQB  Y1, Y2, Y2
	VPCMPEQB  Y1, Y3, Y3
	VPMOVMSKB Y2, AX
	VPMOVMSKB Y3, BX
	MOVL      AX, (DI)
	MOVL      BX, 4(DI)
	ADDQ      $64, SI
	ADDQ      $8, DI

check:
	SUBQ $1, CX
	JCC  block
	VZEROUPPER
	RET

// func markAVX512(masks []uint64, data []byte, bits, value byte)
TEXT ·markAVX512(SB), NOSPLIT, $0-50
	MOVQ         masks_base+0(FP), DI
	MOVQ         masks_len+8(FP), CX
	MOVQ         data_base+24(FP), SI
	MOVBLZX      bits+48(FP), AX
	MOVBLZX      value+49(FP), BX
	VPBROADCASTB AX, Z0
	VPBROADCASTB BX, Z1
	JMP          check

block:
	VPANDQ   (SI), Z0, Z2
	VPCMPEQB Z1, Z2, K1
	KMOVQ    K1, (DI)
	ADDQ     $64, SI
	ADDQ     $8, DI

check:
	SUBQ $1, CX
	JCC  block
	VZEROUPPER
	RET

// Multiplying by all ones without carries adds up every shift of a mask, which is its prefix XOR.
//
// func prefixXORCarryless(dst, src []uint64)
TEXT ·prefixXORCarryless(SB), NOSPLIT, $0-48
	MOVQ     dst_base+0(FP), DI
	MOVQ     src_base+24(FP), SI
	MOVQ     src_len+32(FP), CX
	VPCMPEQB X0, X0, X0
	XORL     DX, DX             // all ones if the mask before ended on a one
	JMP      check

block:
	VPCLMULQDQ $0, X0, X1, X1
	VMOVQ      X1, AX
	XORQ       AX, DX
	MOVQ       DX, (DI)
	SARQ       $63, DX
	ADDQ       $8, SI
	ADDQ       $8, DI

check:
	SUBQ  $1, CX
	JCS   done
	VMOVQ (SI), X1
	JMP   block

done:
	RET

// OFFSET writes the lowest mark of AX, plus its mask's offset in DX, and clears it. With none left it writes junk, which later offsets replace.
#define OFFSET(at) \
	TZCNTQ AX, BX; \
	BLSRQ  AX, AX; \
	ADDL   DX, BX; \
	MOVW   BX, at(R8)

// POSITIONS writes to R10 the offsets of the CX masks at SI, and counts them in DI. Writing
// a whole group of them, whatever the number of marks, spares a branch that the processor could not predict.
#define POSITIONS(writeGroup, groupBytes) \
	MOVQ    R10, DI;                      \
	XORL    DX, DX;                       \
	JMP     check;                        \
block:                                    \
	MOVQ    (SI), AX;                     \
	MOVQ    DI, R8;                       \
	POPCNTQ AX, R9;                       \
	LEAQ    (DI)(R9*2), DI;               \
group:                                    \
	writeGroup;                           \
	ADDQ    $groupBytes, R8;              \
	TESTQ   AX, AX;                       \
	JNE     group;                        \
	ADDQ    $8, SI;                       \
	ADDL    $64, DX;                      \
check:                                    \
	SUBQ    $1, CX;                       \
	JCC     block;                        \
	SUBQ    R10, DI;                      \
	SHRQ    $1, DI

#define TWO_OFFSETS OFFSET(0); OFFSET(2)
#define EIGHT_OFFSETS TWO_OFFSETS; OFFSET(4); OFFSET(6); OFFSET(8); OFFSET(10); OFFSET(12); OFFSET(14)

// func positionsByTwos(offsets []uint16, masks []uint64) int
TEXT ·positionsByTwos(SB), NOSPLIT, $0-56
	MOVQ offsets_base+0(FP), R10
	MOVQ masks_base+24(FP), SI
	MOVQ masks_len+32(FP), CX
	POSITIONS(TWO_OFFSETS, 4)
	MOVQ DI, ret+48(FP)
	RET

// func positionsByEights(offsets []uint16, masks []uint64) int
TEXT ·positionsByEights(SB), NOSPLIT, $0-56
	MOVQ offsets_base+0(FP), R10
	MOVQ masks_base+24(FP), SI
	MOVQ masks_len+32(FP), CX
	POSITIONS(EIGHT_OFFSETS, 16)
	MOVQ DI, ret+48(FP)
	RET

DATA counting<>+0(SB)/8, $0x0706050403020100
DATA counting<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA counting<>+16(SB)/8, $0x1716151413121110
DATA counting<>+24(SB)/8, $0x1f1e1d1c1b1a1918
DATA counting<>+32(SB)/8, $0x2726252423222120
DATA counting<>+40(SB)/8, $0x2f2e2d2c2b2a2928
DATA counting<>+48(SB)/8, $0x3736353433323130
DATA counting<>+56(SB)/8, $0x3f3e3d3c3b3a3938
GLOBL counting<>(SB), RODATA|NOPTR, $64

// One instruction picks the marked ones out of the numbers 0 to 63.
//
// func positionsAVX512(offsets []uint16, masks []uint64) int
TEXT ·positionsAVX512(SB), NOSPLIT, $0-56
	MOVQ         offsets_base+0(FP), DI
	MOVQ         masks_base+24(FP), SI
	MOVQ         masks_len+32(FP), CX
	VMOVDQU8     counting<>(SB), Z0
	VPXORQ       Z1, Z1, Z1             // the offset of this mask's first byte
	MOVL         $64, AX
	VPBROADCASTW AX, Z2
	JMP          check

block:
	KMOVQ       (SI), K1
	POPCNTQ     (SI), AX
	VMOVDQA64   Z0, Z3
	VPCOMPRESSB Z0, K1, Z3
	VPMOVZXBW   Y3, Z4
	VPADDW      Z1, Z4, Z4
	VMOVDQU16   Z4, (DI)
	CMPL        AX, $32
	JLS         written
	VEXTRACTI64X4 $1, Z3, Y3
	VPMOVZXBW   Y3, Z4
	VPADDW      Z1, Z4, Z4
	VMOVDQU16   Z4, 64(DI)

written:
	LEAQ   (DI)(AX*2), DI
	VPADDW Z2, Z1, Z1
	ADDQ   $8, SI

check:
	SUBQ $1, CX
	JCC  block
	SUBQ offsets_base+0(FP), DI
	SHRQ $1, DI
	MOVQ DI, ret+48(FP)
	VZEROUPPER
	RET
