#include "textflag.h"

// func MarkBreaks(masks []uint64, data []byte)
TEXT ·MarkBreaks(SB), NOSPLIT, $0-48
	MOVQ       masks_base+0(FP), DI
	MOVQ       masks_len+8(FP), CX
	MOVQ       data_base+24(FP), SI
	MOVQ       $0x0a0a0a0a0a0a0a0a, AX
	MOVQ       AX, X0
	PUNPCKLQDQ X0, X0

next:
	DECQ     CX
	JS       done
	MOVOU    (SI), X1
	MOVOU    16(SI), X2
	MOVOU    32(SI), X3
	MOVOU    48(SI), X4
	PCMPEQB  X0, X1
	PCMPEQB  X0, X2
	PCMPEQB  X0, X3
	PCMPEQB  X0, X4
	PMOVMSKB X1, AX
	PMOVMSKB X2, BX
	PMOVMSKB X3, R8
	PMOVMSKB X4, R9
	MOVW     AX, (DI)
	MOVW     BX, 2(DI)
	MOVW     R8, 4(DI)
	MOVW     R9, 6(DI)
	ADDQ     $64, SI
	ADDQ     $8, DI
	JMP      next

done:
	RET
