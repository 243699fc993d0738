#include "textflag.h"

// func prefetch(address unsafe.Pointer, last uintptr)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVQ       address+0(FP), AX
	MOVQ       last+8(FP), BX
	PREFETCHT1 (AX)
	PREFETCHT1 (AX)(BX*1)
	RET
