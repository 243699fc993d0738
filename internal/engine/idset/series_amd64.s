#include "textflag.h"

// The bits that are 1 in each number from 0 to 15.
DATA onesOfNibbles<>+0(SB)/8, $0x0302020102010100
DATA onesOfNibbles<>+8(SB)/8, $0x0403030203020201
GLOBL onesOfNibbles<>(SB), RODATA|NOPTR, $16

// COUNT adds the ones of each byte of a vector to that byte of a sum, and spoils the vector.
#define COUNT(vector, sum) \
	VPSRLW  $4, vector, Y3;      \
	VPAND   Y14, vector, vector; \
	VPAND   Y14, Y3, Y3;         \
	VPSHUFB vector, Y15, vector; \
	VPSHUFB Y3, Y15, Y3;         \
	VPADDB  vector, Y3, Y3;      \
	VPADDB  Y3, sum, sum

// WIDEN moves the bytes of a sum to four words, before they can overflow.
#define WIDEN(bytes, words) \
	VPSADBW Y13, bytes, bytes;   \
	VPADDQ  bytes, words, words; \
	VPXOR   bytes, bytes, bytes

// func turnOverAVX2(members, last, seen *part, sums *[3][4]int64)
TEXT ·turnOverAVX2(SB), NOSPLIT, $0-32
	MOVQ           members+0(FP), SI
	MOVQ           last+8(FP), DI
	MOVQ           seen+16(FP), DX
	MOVQ           sums+24(FP), BX
	VZEROALL
	VBROADCASTI128 onesOfNibbles<>(SB), Y15
	MOVL           $0x0f, AX
	VMOVD          AX, X14
	VPBROADCASTB   X14, Y14
	XORL           AX, AX

next:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU (DX)(AX*1), Y1
	VPAND   (DI)(AX*1), Y0, Y2
	VMOVDQU Y13, (DI)(AX*1)
	VPOR    Y0, Y1, Y3
	VMOVDQU Y3, (DX)(AX*1)
	VPANDN  Y0, Y1, Y1
	COUNT(Y0, Y4)
	COUNT(Y1, Y5)
	COUNT(Y2, Y6)
	ADDL    $32, AX
	TESTL   $511, AX
	JNZ     next
	WIDEN(Y4, Y7)
	WIDEN(Y5, Y8)
	WIDEN(Y6, Y9)
	CMPL    AX, $8192
	JLT     next

	VMOVDQU Y7, (BX)
	VMOVDQU Y8, 32(BX)
	VMOVDQU Y9, 64(BX)
	VZEROUPPER
	RET
