#include "textflag.h"

// func prefetch(address unsafe.Pointer, last uintptr)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVD address+0(FP), R0
	MOVD last+8(FP), R1
	ADD  R0, R1
	PRFM (R0), PLDL2KEEP
	PRFM (R1), PLDL2KEEP
	RET
