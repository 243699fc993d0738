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

// func raiseTo(ours, theirs *[Registers]uint8)
TEXT ·raiseTo(SB), NOSPLIT, $0-16
	MOVQ ours+0(FP), DI
	MOVQ theirs+8(FP), SI
	XORQ CX, CX

next:
	MOVOU  (DI)(CX*1), X0
	MOVOU  16(DI)(CX*1), X1
	MOVOU  (SI)(CX*1), X2
	MOVOU  16(SI)(CX*1), X3
	PMAXUB X2, X0
	PMAXUB X3, X1
	MOVOU  X0, (DI)(CX*1)
	MOVOU  X1, 16(DI)(CX*1)
	ADDQ   $32, CX
	CMPQ   CX, $const_Registers
	JB     next
	RET
