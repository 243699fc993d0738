#include "go_asm.h"
#include "textflag.h"

// The kernels of probe.go. Each compares a key with a whole cache line, and takes the first slot
// that holds it or is free. No branch depends on which of the two that is. Where the line is full of
// other keys, it asks for the next and lists the key in k.retries, rather than wait. It returns how many those are.
//
//	SI   the next index      R8   the last index
//	DI   t.words             R9   k.packed, or k.texts
//	CX   t.shift             R10  k.hashes
//	R14  t.values            R11  k.Verdicts, or the arena's blocks
//	R15  t.free              R12  the next of k.slots
//	R13  the next of k.retries
//	Y0   zero

#define SET_UP \
	MOVQ    t+0(FP), AX;                  \
	MOVQ    k+8(FP), BX;                  \
	MOVQ    indexes_base+16(FP), SI;      \
	MOVQ    indexes_len+24(FP), R8;       \
	LEAQ    -2(SI)(R8*2), R8;             \
	MOVQ    table_words(AX), DI;          \
	MOVBLZX table_shift(AX), CX;          \
	MOVQ    table_free(AX), R15;          \
	MOVQ    table_values(AX), R14;        \
	MOVQ    Keys_packed(BX), R9;          \
	MOVQ    Keys_hashes(BX), R10;         \
	MOVQ    Keys_Verdicts(BX), R11;       \
	MOVQ    Keys_slots(BX), R12;          \
	MOVQ    Keys_retries(BX), R13;        \
	VPXOR   Y0, Y0, Y0

// ASK starts to load the line of the key whose index is at AX, or of the last key, and that line's values.
#define ASK(valueScale, done) \
	CMPQ       AX, R8;                    \
	CMOVQHI    R8, AX;                    \
	MOVWLZX    (AX), AX;                  \
	SHRXL      CX, (R10)(AX*4), AX;       \
	SHLQ       $3, AX;                    \
	PREFETCHT1 (DI)(AX*8);                \
	TESTQ      R14, R14;                  \
	JEQ        done;                      \
	PREFETCHT1 (R14)(AX*valueScale);      \
done:

#define ASK_FIRST(valueScale) \
	XORL DX, DX;                          \
first:                                    \
	LEAQ (SI)(DX*2), AX;                  \
	ASK(valueScale, firstAsked);          \
	INCL DX;                              \
	CMPL DX, $const_lookahead;            \
	JLT  first

// START_KEY leaves the next key's index in BX, and the offset of its line in DX.
#define START_KEY(valueScale) \
	LEAQ    (2*const_lookahead)(SI), AX;  \
	ASK(valueScale, asked);               \
	MOVWLZX (SI), BX;                     \
	SHRXL   CX, (R10)(BX*4), DX;          \
	SHLQ    $6, DX

#define RETRY \
	PREFETCHT1 64(DI)(DX*1);              \
	MOVQ       SI, AX;                    \
	SUBQ       indexes_base+16(FP), AX;   \
	SHRQ       $1, AX;                    \
	MOVW       AX, (R13);                 \
	ADDQ       $2, R13;                   \
	JMP        next

// NEXT_KEY goes round again. After the last key it leaves the number of retries in R13.
#define NEXT_KEY \
next:                                     \
	ADDQ $4, R12;                         \
	ADDQ $2, SI;                          \
	CMPQ SI, R8;                          \
	JLS  key;                             \
	MOVQ k+8(FP), BX;                     \
	SUBQ Keys_retries(BX), R13;           \
	SHRQ $1, R13;                         \
	VZEROUPPER

// END_KEY takes the slot's offset in DX, and in AX 1 if the key was found, else 0. A new
// key, in X1, is written to its slot. Any other goes to the stack, so that the line stays clean.
#define END_KEY(slotShift, store) \
	MOVB    AX, (R11)(BX*1);              \
	RORXQ   $slotShift, DX, BX;           \
	MOVL    BX, (R12);                    \
	CMPB    adds+40(FP), $0;              \
	JEQ     next;                         \
	ADDQ    DI, DX;                       \
	TESTL   AX, AX;                       \
	CMOVQNE SP, DX;                       \
	store   X1, (DX);                     \
	LEAQ    -1(R15)(AX*1), R15;           \
	NEXT_KEY;                             \
	MOVQ    t+0(FP), AX;                  \
	MOVQ    R15, table_free(AX)

// func probeNarrow(t *table, k *Keys, indexes []uint16, adds bool) int
TEXT ·probeNarrow(SB), NOSPLIT, $16-56
	SET_UP
	ASK_FIRST(4)

key:
	START_KEY(4)
	LEAQ         (BX)(BX*1), AX
	VPBROADCASTQ (R9)(AX*8), Y1
	VPCMPEQQ  (DI)(DX*1), Y1, Y2
	VPCMPEQQ  32(DI)(DX*1), Y1, Y3
	VPCMPEQQ  (DI)(DX*1), Y0, Y4
	VPCMPEQQ  32(DI)(DX*1), Y0, Y5
	VPOR      Y2, Y4, Y4
	VPOR      Y3, Y5, Y5
	VPACKSSDW Y5, Y4, Y4
	VPERMQ    $0xd8, Y4, Y4
	VPMOVMSKB Y4, AX               // four bits for each slot
	TZCNTL    AX, AX
	JCS       full
	LEAQ      (DX)(AX*2), DX
	XORL      AX, AX
	CMPQ      (DI)(DX*1), $0
	SETNE     AX
	END_KEY(3, VMOVQ)
	MOVQ      R13, ret+48(FP)
	RET

full:
	RETRY

// func probeWide(t *table, k *Keys, indexes []uint16, adds bool) int
TEXT ·probeWide(SB), NOSPLIT, $16-56
	SET_UP
	ASK_FIRST(2)

key:
	START_KEY(2)
	LEAQ           (BX)(BX*1), AX
	VBROADCASTI128 (R9)(AX*8), Y1
	VPCMPEQQ  (DI)(DX*1), Y1, Y2
	VPCMPEQQ  32(DI)(DX*1), Y1, Y3
	VPCMPEQQ  (DI)(DX*1), Y0, Y4
	VPCMPEQQ  32(DI)(DX*1), Y0, Y5
	VPACKSSDW Y3, Y2, Y2
	VPACKSSDW Y5, Y4, Y4
	VPCMPEQD  Y3, Y3, Y3
	VPCMPEQQ  Y3, Y2, Y2           // both words of a slot are the key's
	VPCMPEQQ  Y3, Y4, Y4           // both are zero
	VPOR      Y2, Y4, Y4
	VPERMQ    $0xd8, Y4, Y4
	VPMOVMSKB Y4, AX               // eight bits for each slot
	TZCNTL    AX, AX
	JCS       full
	LEAQ      (DX)(AX*2), DX
	XORL      AX, AX
	VPTEST    Y2, Y2
	SETNE     AX
	END_KEY(4, VMOVDQU)
	MOVQ      R13, ret+48(FP)
	RET

full:
	RETRY

// func findRefs(t *table, k *Keys, indexes []uint16, blocks [][]byte) int
TEXT ·findRefs(SB), NOSPLIT, $0-72
	SET_UP
	MOVQ Keys_texts(BX), R9
	MOVQ blocks_base+40(FP), R11
	MOVL $(1<<const_offsetBits), R15 // the first entry's ref, which is loaded in place of none
	ASK_FIRST(4)

key:
	START_KEY(4)
	VPBROADCASTD (R10)(BX*4), Y1
	VPCMPEQD  (DI)(DX*1), Y1, Y2
	VPCMPEQD  32(DI)(DX*1), Y1, Y3
	VPCMPEQQ  (DI)(DX*1), Y0, Y4
	VPCMPEQQ  32(DI)(DX*1), Y0, Y5
	VPOR      Y2, Y4, Y4
	VPOR      Y3, Y5, Y5
	VSHUFPS   $0xdd, Y5, Y4, Y4    // the top halves, which hold the hashes
	VPERMQ    $0xd8, Y4, Y4
	VPMOVMSKB Y4, AX               // four bits for each slot
	TZCNTL    AX, AX
	JCS       full
	LEAQ      (DX)(AX*2), DX
	MOVL      (DI)(DX*1), AX
	MOVL      AX, (R12)

	TESTL      AX, AX
	CMOVLEQ    R15, AX
	MOVL       AX, DX
	SHRL       $const_offsetBits, DX
	ANDL       $(1<<const_offsetBits-1), AX
	LEAQ       (DX)(DX*2), DX
	MOVQ       -24(R11)(DX*8), DX
	LEAQ       (DX)(AX*4), DX
	LEAQ       (BX)(BX*2), BX
	MOVQ       8(R9)(BX*8), BX                // the text's length
	PREFETCHT1 (DX)
	PREFETCHT1 const_valueBytes(DX)(BX*1)

	NEXT_KEY
	MOVQ       R13, ret+64(FP)
	RET

full:
	RETRY

// PIECE adds to X1 the differences in the 16 bytes at an offset, or at CX if that is less.
#define PIECE(offset) \
	MOVL    $offset, AX;                  \
	CMPQ    CX, AX;                       \
	CMOVQLT CX, AX;                       \
	VMOVDQU (DI)(AX*1), X2;               \
	VPXOR   (DX)(AX*1), X2, X2;           \
	VPOR    X2, X1, X1

// confirmRefs counts a text of under 16 bytes or over 127 among the others, whatever its entry.
// It compares by pieces of 16 bytes. A text with no entry of its length is compared with itself, which spares a branch.
//
// func confirmRefs(t *table, k *Keys, indexes []uint16, blocks [][]byte) int
TEXT ·confirmRefs(SB), NOSPLIT, $0-72
	SET_UP
	MOVQ Keys_texts(BX), R9
	MOVQ blocks_base+40(FP), R14
	XORL R10, R10                // the key's position

key:
	MOVWLZX (SI), BX
	LEAQ    (BX)(BX*2), AX
	MOVQ    (R9)(AX*8), DI
	MOVQ    8(R9)(AX*8), CX
	XORL    R15, R15                     // 1 for Repeat
	LEAQ    -16(CX), AX
	CMPQ    AX, $(128-16)
	JCC     judged
	MOVL    $(1<<const_offsetBits), AX
	CMPL    (R12), $0
	SETNE   R15
	CMOVLNE (R12), AX
	MOVL    AX, DX
	SHRL    $const_offsetBits, DX
	ANDL    $(1<<const_offsetBits-1), AX
	LEAQ    (DX)(DX*2), DX
	MOVQ    -24(R14)(DX*8), DX
	LEAQ    (const_valueBytes+1)(DX)(AX*4), DX
	XORL    AX, AX
	CMPB    CX, -1(DX)
	CMOVLNE AX, R15
	TESTL   R15, R15
	CMOVQEQ DI, DX
	SUBQ    $16, CX                      // the offset of the last piece
	VMOVDQU (DI), X1
	VPXOR   (DX), X1, X1
	PIECE(16)
	PIECE(32)
	PIECE(48)
	CMPQ    CX, $48
	JLE     compared
	PIECE(64)
	PIECE(80)
	PIECE(96)
	PIECE(112)

compared:
	XORL   AX, AX
	VPTEST X1, X1
	SETEQ  AX
	ANDL   AX, R15

judged:
	MOVB R15, (R11)(BX*1)
	MOVW R10, (R13)
	XORL $1, R15
	LEAQ (R13)(R15*2), R13
	INCL R10
	NEXT_KEY
	MOVQ R13, ret+64(FP)
	RET
