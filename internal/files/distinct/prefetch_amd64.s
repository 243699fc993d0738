#include "go_asm.h"
#include "textflag.h"

// func prefetch(address unsafe.Pointer)
TEXT ·prefetch(SB), NOSPLIT, $0-8
	MOVQ       address+0(FP), AX
	PREFETCHT0 (AX)
	PREFETCHT0 40(AX)
	RET

// func prefetchSlots(base unsafe.Pointer, keys []key, shift, scale uint64)
TEXT ·prefetchSlots(SB), NOSPLIT, $0-48
	MOVQ base+0(FP), DI
	MOVQ keys_base+8(FP), SI
	MOVQ keys_len+16(FP), BX
	MOVQ shift+32(FP), CX
	MOVQ scale+40(FP), DX

next:
	DECQ       BX
	JS         done
	MOVL       key_hash(SI), AX
	SHRQ       CX, AX
	IMULQ      DX, AX
	PREFETCHT0 (DI)(AX*1)
	PREFETCHT0 24(DI)(AX*1)
	ADDQ       $key__size, SI
	JMP        next

done:
	RET
