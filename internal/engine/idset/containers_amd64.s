#include "textflag.h"

// Setting a bit in a byte makes neighbours wait for each other less often than in a word.
#define ADD_MEMBER(offset) \
	MOVWLZX offset(SI), CX; \
	MOVL    $1, AX;         \
	ROLB    CX, AX;         \
	SHRL    $3, CX;         \
	ORB     AX, (DI)(CX*1)

// func addRising(p *part, data []byte) bool
TEXT ·addRising(SB), NOSPLIT, $0-33
	MOVQ p+0(FP), DI
	MOVQ data_base+8(FP), SI
	MOVQ data_len+16(FP), DX
	SHRQ $4, DX
	PXOR X0, X0
	PXOR X1, X1

next:
	// A saturating difference is zero where a member is not below the next.
	MOVOU   (SI), X2
	MOVOU   2(SI), X3
	PSUBUSW X2, X3
	PCMPEQW X0, X3
	POR     X3, X1
	ADD_MEMBER(0)
	ADD_MEMBER(2)
	ADD_MEMBER(4)
	ADD_MEMBER(6)
	ADD_MEMBER(8)
	ADD_MEMBER(10)
	ADD_MEMBER(12)
	ADD_MEMBER(14)
	ADDQ    $16, SI
	DECQ    DX
	JNZ     next

	PMOVMSKB X1, AX
	TESTL    AX, AX
	SETEQ    ret+32(FP)
	RET
