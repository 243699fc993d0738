#include "textflag.h"

#define SIXTEEN(offset, byte) \
	DATA bytes<>+offset(SB)/8, $(byte*0x0101010101010101); \
	DATA bytes<>+(offset+8)(SB)/8, $(byte*0x0101010101010101)

SIXTEEN(0, 0x0f)
SIXTEEN(16, 9)
SIXTEEN(32, 0x30) // '0'
SIXTEEN(48, 0x39) // '9'
GLOBL bytes<>(SB), RODATA|NOPTR, $64

// This is nibbles in hex.go. It leaves all ones in text where that had a digit.
#define NIBBLES(text, values) \
	MOVO    text, values; \
	PCMPGTB X7, values;   \
	PAND    X5, values;   \
	PADDB   text, values; \
	PAND    X4, values;   \
	MOVO    values, X9;   \
	PCMPGTB X5, X9;       \
	PAND    X8, X9;       \
	PADDB   X6, X9;       \
	PADDB   values, X9;   \
	PCMPEQB X9, text

// func packHex(w0, w1, w2, w3, letters uint64) (a, b uint64, ok bool)
TEXT ·packHex(SB), NOSPLIT, $0-57
	MOVQ       w0+0(FP), X0
	MOVHPS     w2+16(FP), X0
	MOVQ       w1+8(FP), X1
	MOVHPS     w3+24(FP), X1
	MOVOU      bytes<>+0(SB), X4
	MOVOU      bytes<>+16(SB), X5
	MOVOU      bytes<>+32(SB), X6
	MOVOU      bytes<>+48(SB), X7
	MOVQ       letters+32(FP), X8
	PUNPCKLQDQ X8, X8
	NIBBLES(X0, X2)
	NIBBLES(X1, X3)
	PSLLQ      $4, X3
	POR        X3, X2
	MOVQ       X2, a+40(FP)
	MOVHPS     X2, b+48(FP)
	PAND       X1, X0
	PMOVMSKB   X0, AX
	CMPL       AX, $0xffff
	SETEQ      ok+56(FP)
	RET
