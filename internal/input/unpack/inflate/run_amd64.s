#include "go_asm.h"
#include "textflag.h"

// The names are those of runPortably. Only the low six bits of COUNT are kept right.
#define CODES     R8
#define NEXT      SI
#define LAST_NEXT R9
#define OUT       DI
#define FIRST_OUT R10
#define LAST_OUT  R11
#define BITS      R12
#define COUNT     R13
#define ENTRY     AX
#define LENGTH    R14
#define DISTANCE  DX

#define LOOK_UP_SYMBOL \
	MOVL BITS, ENTRY                      \
	ANDL $((1<<const_symbolBits)-1), ENTRY \
	MOVL codes_symbols(CODES)(ENTRY*4), ENTRY

#define REFILL \
	SHLXQ COUNT, (NEXT), CX \
	ORQ   CX, BITS          \
	MOVL  COUNT, CX         \
	NOTL  CX                \
	ANDL  $56, CX           \
	SHRL  $3, CX            \
	ADDQ  CX, NEXT          \
	ORL   $56, COUNT

// PUT_LITERALS always writes two bytes, and keeps as many as are literals.
#define PUT_LITERALS \
	RORXL   $16, ENTRY, CX \
	MOVW    CX, (OUT)      \
	SHRL    $30, CX        \
	ADDQ    CX, OUT

// FOLLOW replaces a link with the entry that it leads to.
#define FOLLOW(e, table, tableBits) \
	MOVL BITS, CX                        \
	ANDL $((1<<const_maxCodeBits)-1), CX \
	SHRL $tableBits, CX                  \
	SHRL $16, e                          \
	ADDL CX, e                           \
	MOVL table(CODES)(e*4), e

// func runBMI2(c *codes, in []byte, at int, out []byte, n int) (newAt, newN int, ok bool)
TEXT ·runBMI2(SB), NOSPLIT, $0-89
	MOVQ c+0(FP), CODES
	MOVQ in_base+8(FP), NEXT
	MOVQ in_len+16(FP), LAST_NEXT
	LEAQ -8(NEXT)(LAST_NEXT*1), LAST_NEXT
	MOVQ out_base+40(FP), FIRST_OUT
	MOVQ out_len+48(FP), LAST_OUT
	LEAQ -const_stepBytes(FIRST_OUT)(LAST_OUT*1), LAST_OUT
	MOVQ n+64(FP), OUT
	ADDQ FIRST_OUT, OUT
	MOVB $1, ok+88(FP)

	MOVQ at+32(FP), BX
	MOVQ BX, CX
	SHRQ $3, CX
	ADDQ CX, NEXT
	LEAQ (const_runInputBytes-8)(NEXT), CX
	CMPQ CX, LAST_NEXT
	JHI  unmoved

	ANDL  $7, BX
	SHRXQ BX, (NEXT), BITS
	MOVL  $56, COUNT
	SUBL  BX, COUNT
	ADDQ  $7, NEXT
	LOOK_UP_SYMBOL
	PCALIGN $64

loop:
	CMPQ NEXT, LAST_NEXT
	JHI  done
	CMPQ OUT, LAST_OUT
	JHI  done
	REFILL

dispatch:
	TESTB $(const_noMatch|const_unusual), ENTRY
	JNE   notMatch

	BZHIQ ENTRY, BITS, LENGTH
	SHRXQ ENTRY, BITS, BITS
	MOVL  BITS, BX
	ANDL  $((1<<const_distanceBits)-1), BX
	MOVL  codes_distances(CODES)(BX*4), BX
	SUBL  ENTRY, COUNT
	PUT_LITERALS
	SHRL  $8, ENTRY
	SHRXL ENTRY, LENGTH, LENGTH
	SHRL  $16, ENTRY
	ADDL  ENTRY, LENGTH            // still 3 short
	TESTB $const_unusual, BX
	JNE   unusualDistance

haveDistance:
	BZHIQ BX, BITS, DISTANCE
	SHRXQ BX, BITS, BITS
	LOOK_UP_SYMBOL
	SUBL  BX, COUNT
	SHRL  $8, BX
	SHRXL BX, DISTANCE, DISTANCE
	SHRL  $8, BX
	ADDL  BX, DISTANCE

	// The match is copied from BX to CX, and ends at the new OUT.
	MOVQ OUT, BX
	SUBQ DISTANCE, BX
	CMPQ BX, FIRST_OUT
	JLT  corrupt
	MOVQ OUT, CX
	LEAQ 3(OUT)(LENGTH*1), OUT
	CMPL DISTANCE, $16
	JCS  doublePattern

copy:
	MOVOU (BX), X0
	MOVOU X0, (CX)
	MOVOU 16(BX), X0
	MOVOU X0, 16(CX)
	ADDQ  $32, CX
	CMPQ  CX, OUT
	JCC   loop
	ADDQ  $32, BX
	JMP   copy

notMatch:
	TESTB $const_unusual, ENTRY
	JNE   unusualSymbol
	SHRXQ ENTRY, BITS, BITS
	SUBL  ENTRY, COUNT
	PUT_LITERALS
	LOOK_UP_SYMBOL
	JMP   loop

doublePattern:
	MOVOU (BX), X0
	MOVOU X0, (CX)
	ADDQ  DISTANCE, CX
	CMPQ  CX, OUT
	JCC   loop
	ADDL  DISTANCE, DISTANCE
	CMPL  DISTANCE, $16
	JCS   doublePattern
	JMP   copy

unusualSymbol:
	CMPB ENTRY, $const_unusual
	JNE  done
	FOLLOW(ENTRY, codes_symbols, const_symbolBits)
	JMP  dispatch

unusualDistance:
	CMPB  BX, $const_unusual
	JNE   corrupt
	FOLLOW(BX, codes_distances, const_distanceBits)
	TESTB $const_unusual, BX
	JEQ   haveDistance

corrupt:
	MOVB $0, ok+88(FP)

unmoved:
	MOVQ at+32(FP), NEXT
	JMP  report

done:
	SUBQ in_base+8(FP), NEXT
	SHLQ $3, NEXT
	ANDL $63, COUNT
	SUBQ COUNT, NEXT

report:
	MOVQ NEXT, newAt+72(FP)
	SUBQ FIRST_OUT, OUT
	MOVQ OUT, newN+80(FP)
	RET
