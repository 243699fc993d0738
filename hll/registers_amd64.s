#include "go_asm.h"
#include "textflag.h"

// func withinRanks(registers *[Registers]uint8) bool
TEXT ·withinRanks(SB), NOSPLIT, $0-9
	MOVQ       registers+0(FP), SI
	MOVQ       $(const_maxRank*0x0101010101010101), AX
	MOVQ       AX, X0
	PUNPCKLQDQ X0, X0
	MOVO       X0, X1
	XORQ       CX, CX

next:
	MOVOU  (SI)(CX*1), X2
	MOVOU  16(SI)(CX*1), X3
	PMAXUB X2, X3
	PMAXUB X3, X1
	ADDQ   $32, CX
	CMPQ   CX, $const_Registers
	JB     next

	PCMPEQB  X0, X1
	PMOVMSKB X1, AX
	CMPL     AX, $0xffff
	SETEQ    ret+8(FP)
	RET

// func raiseToAVX2(ours, theirs *[Registers]uint8)
TEXT ·raiseToAVX2(SB), NOSPLIT, $0-16
	MOVQ ours+0(FP), DI
	MOVQ theirs+8(FP), SI
	XORQ CX, CX

next:
	VMOVDQU (DI)(CX*1), Y0
	VMOVDQU 32(DI)(CX*1), Y1
	VPMAXUB (SI)(CX*1), Y0, Y0
	VPMAXUB 32(SI)(CX*1), Y1, Y1
	VMOVDQU Y0, (DI)(CX*1)
	VMOVDQU Y1, 32(DI)(CX*1)
	ADDQ    $64, CX
	CMPQ    CX, $const_Registers
	JB      next
	VZEROUPPER
	RET
