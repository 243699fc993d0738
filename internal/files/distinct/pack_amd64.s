#include "textflag.h"

// Sixteen bytes of this, from offset n, are a shuffle that moves n bytes to the right end and clears the rest.
DATA alignRight<>+0(SB)/8, $0x8080808080808080
DATA alignRight<>+8(SB)/8, $0x8080808080808080
DATA alignRight<>+16(SB)/8, $0x0706050403020100
DATA alignRight<>+24(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL alignRight<>(SB), RODATA|NOPTR, $32

#define SPREAD(dword, x, y) \
	MOVL         $dword, AX; \
	VMOVD        AX, x;      \
	VPBROADCASTD x, y

// packInts stops at an id that is not 1 to 16 digits, starts with 0, or has no 16 bytes to read.
// It adds up neighbouring digits, then pairs, then fours.
//
// func packInts(ids [][]byte, packed []words) int
TEXT ·packInts(SB), NOSPLIT, $0-56
	MOVQ ids_base+0(FP), SI
	MOVQ ids_len+8(FP), CX
	MOVQ packed_base+24(FP), DI
	LEAQ alignRight<>(SB), R8
	SPREAD(0x30303030, X8, X8)
	SPREAD(0x76767676, X9, X9)
	SPREAD(0x010a010a, X10, X10) // 10 and 1
	SPREAD(0x00010064, X11, X11) // 100 and 1
	SPREAD(0x00012710, X12, X12) // 10,000 and 1
	SPREAD(100000000, X13, X13)
	XORL DX, DX
	JMP  check

id:
	MOVQ       (SI), R9
	MOVQ       8(SI), BX
	LEAQ       -1(BX), AX
	CMPQ       AX, $16
	JCC        done
	CMPQ       16(SI), $16
	JLT        done
	CMPB       (R9), $'0'
	JEQ        done
	VPXOR      (R9), X8, X0
	VPSHUFB    (R8)(BX*1), X0, X0
	VPADDUSB   X9, X0, X1         // sets the top bit of a byte above 9
	VPMOVMSKB  X1, AX
	TESTL      AX, AX
	JNE        done
	VPMADDUBSW X10, X0, X0
	VPMADDWD   X11, X0, X0
	VPACKUSDW  X0, X0, X0
	VPMADDWD   X12, X0, X0        // the first eight digits and the last, twice over
	VPSRLQ     $32, X0, X1
	VPMULUDQ   X13, X0, X0
	VPADDQ     X1, X0, X0
	VMOVDQU    X0, (DI)
	ADDQ       $24, SI
	ADDQ       $16, DI
	INCQ       DX

check:
	CMPQ DX, CX
	JLT  id

done:
	MOVQ DX, ret+48(FP)
	RET

// packHexes stops at an id that is not 32 of the digits, with a UUID's dashes if the length is 36, or that is all zeros.
// It turns each byte into its value, and writes that back to see that it was a digit.
//
// func packHexes(ids [][]byte, packed []words, length int, digits string) int
TEXT ·packHexes(SB), NOSPLIT, $0-80
	MOVQ           ids_base+0(FP), SI
	MOVQ           ids_len+8(FP), CX
	MOVQ           packed_base+24(FP), DI
	MOVQ           length+48(FP), R8
	MOVQ           digits_base+56(FP), AX
	VBROADCASTI128 (AX), Y8
	SPREAD(0x0f0f0f0f, X9, Y9)
	SPREAD(0x39393939, X10, Y10)
	SPREAD(0x09090909, X11, Y11)
	XORL           DX, DX
	JMP            check

plain:
	VPERMQ $0xd8, (R9), Y0
	JMP    loaded

id:
	MOVQ        (SI), R9
	CMPQ        8(SI), R8
	JNE         done
	CMPQ        R8, $32
	JEQ         plain
	CMPB        8(R9), $'-'
	JNE         done
	CMPB        13(R9), $'-'
	JNE         done
	CMPB        18(R9), $'-'
	JNE         done
	CMPB        23(R9), $'-'
	JNE         done
	VMOVQ       (R9), X0
	VMOVQ       28(R9), X1
	VPINSRD     $2, 9(R9), X0, X0
	VPINSRD     $2, 19(R9), X1, X1
	VPINSRD     $3, 14(R9), X0, X0
	VPINSRD     $3, 24(R9), X1, X1
	VINSERTI128 $1, X1, Y0, Y0

loaded:
	VPCMPGTB     Y10, Y0, Y1
	VPAND        Y11, Y1, Y1
	VPADDB       Y1, Y0, Y1
	VPAND        Y9, Y1, Y1
	VPSHUFB      Y1, Y8, Y2
	VPCMPEQB     Y0, Y2, Y2
	VPMOVMSKB    Y2, AX
	INCL         AX
	JNE          done
	VEXTRACTI128 $1, Y1, X2
	VPSLLQ       $4, X2, X2
	VPOR         X2, X1, X1
	VPTEST       X1, X1
	JEQ          done
	VMOVDQU      X1, (DI)
	ADDQ         $24, SI
	ADDQ         $16, DI
	INCQ         DX

check:
	CMPQ DX, CX
	JLT  id

done:
	MOVQ DX, ret+72(FP)
	VZEROUPPER
	RET
