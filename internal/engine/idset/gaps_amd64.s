#include "go_asm.h"
#include "textflag.h"

// The carry is set unless the gap is long. It is both the bit to set and the step past the member.
#define ADD_GAP(offset) \
	MOVBLZX offset(SI), AX;      \
	LEAL    (DX)(AX*1), CX;      \
	CMPL    AX, $const_longGap;  \
	SETCS   BX;                  \
	ADCL    AX, DX;              \
	MOVBLZX BX, AX;              \
	ROLB    CX, AX;              \
	SHRL    $3, CX;              \
	ORB     AX, (DI)(CX*1)

// func addFirstGaps(parts *[partCount]part, gaps []byte) (left int, next uint)
TEXT ·addFirstGaps(SB), NOSPLIT, $0-48
	MOVQ parts+0(FP), DI
	MOVQ gaps_base+8(FP), SI
	MOVQ gaps_len+16(FP), R8
	XORL DX, DX

eight:
	CMPQ R8, $8
	JLT  done
	CMPL DX, $(const_offsetMask-8*const_longGap)
	JHI  done
	ADD_GAP(0)
	ADD_GAP(1)
	ADD_GAP(2)
	ADD_GAP(3)
	ADD_GAP(4)
	ADD_GAP(5)
	ADD_GAP(6)
	ADD_GAP(7)
	ADDQ $8, SI
	SUBQ $8, R8
	JMP  eight

done:
	MOVQ R8, left+32(FP)
	MOVQ DX, next+40(FP)
	RET
