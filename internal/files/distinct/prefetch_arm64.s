#include "go_asm.h"
#include "textflag.h"

// func prefetch(address unsafe.Pointer)
TEXT ·prefetch(SB), NOSPLIT, $0-8
	MOVD address+0(FP), R0
	PRFM (R0), PLDL1KEEP
	PRFM 40(R0), PLDL1KEEP
	RET

// func prefetchSlots(base unsafe.Pointer, keys []key, shift, scale uint64)
TEXT ·prefetchSlots(SB), NOSPLIT, $0-48
	MOVD base+0(FP), R0
	MOVD keys_base+8(FP), R1
	MOVD keys_len+16(FP), R2
	MOVD shift+32(FP), R3
	MOVD scale+40(FP), R4

next:
	CBZ   R2, done
	MOVWU key_hash(R1), R5
	LSR   R3, R5, R5
	MUL   R4, R5, R5
	ADD   R0, R5, R5
	PRFM  (R5), PLDL1KEEP
	PRFM  24(R5), PLDL1KEEP
	ADD   $key__size, R1
	SUB   $1, R2
	B     next

done:
	RET
