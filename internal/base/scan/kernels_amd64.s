#include "textflag.h"

// In the searching kernels AX is the position and DX the last position at which a vector
// fits. The final vector is moved back to DX: what it sees twice has already failed.

#define SPLAT(value, x, y) \
	MOVL         $value, BX; \
	VMOVD        BX, x; \
	VPBROADCASTB x, y

// func countNewlinesVector(b []byte) int
TEXT ·countNewlinesVector(SB), NOSPLIT, $0-32
	MOVQ  b_base+0(FP), SI
	MOVQ  b_len+8(FP), CX
	SPLAT(10, X0, Y0)
	VPXOR Y1, Y1, Y1 // zero
	VPXOR Y2, Y2, Y2 // four totals

batch:
	// A byte lane gains at most 4 a round, so 63 rounds cannot overflow it.
	MOVQ    $(63*128), DX
	CMPQ    CX, DX
	CMOVQLT CX, DX
	SUBQ    DX, CX
	ADDQ    SI, DX
	VPXOR   Y3, Y3, Y3
	PCALIGN $32

round:
	VPCMPEQB (SI), Y0, Y4
	VPCMPEQB 32(SI), Y0, Y5
	VPCMPEQB 64(SI), Y0, Y6
	VPCMPEQB 96(SI), Y0, Y7
	VPADDB   Y4, Y5, Y4
	VPADDB   Y6, Y7, Y6
	VPSUBB   Y4, Y3, Y3
	VPSUBB   Y6, Y3, Y3
	SUBQ     $-128, SI
	CMPQ     SI, DX
	JB       round
	VPSADBW  Y1, Y3, Y3
	VPADDQ   Y3, Y2, Y2
	TESTQ    CX, CX
	JNZ      batch

	VEXTRACTI128 $1, Y2, X3
	VPADDQ       X3, X2, X2
	VMOVQ        X2, AX
	VPEXTRQ      $1, X2, BX
	ADDQ         BX, AX
	VZEROUPPER
	MOVQ         AX, ret+24(FP)
	RET

// func asciiPrefixVector(b []byte) int
TEXT ·asciiPrefixVector(SB), NOSPLIT, $0-32
	MOVQ    b_base+0(FP), SI
	MOVQ    b_len+8(FP), CX
	LEAQ    -32(CX), DX
	LEAQ    -128(CX), DI
	XORL    AX, AX
	PCALIGN $32

wide:
	CMPQ      AX, DI
	JGT       narrow
	VMOVDQU   (SI)(AX*1), Y0
	VPOR      32(SI)(AX*1), Y0, Y0
	VPOR      64(SI)(AX*1), Y0, Y0
	VPOR      96(SI)(AX*1), Y0, Y0
	VPMOVMSKB Y0, BX
	TESTL     BX, BX
	JNZ       narrow
	SUBQ      $-128, AX
	JMP       wide

narrow:
	CMPQ      AX, DX
	CMOVQGT   DX, AX
	VMOVDQU   (SI)(AX*1), Y0
	VPMOVMSKB Y0, BX
	TZCNTL    BX, BX // 32, with carry, if all are ASCII
	LEAQ      (AX)(BX*1), DI
	JCC       done
	ADDQ      $32, AX
	CMPQ      AX, CX
	JLT       narrow

done:
	VZEROUPPER
	MOVQ DI, ret+24(FP)
	RET

// func lastNewlineVector(b []byte) int
TEXT ·lastNewlineVector(SB), NOSPLIT, $0-32
	MOVQ b_base+0(FP), SI
	MOVQ b_len+8(FP), AX
	SPLAT(10, X0, Y0)
	XORL DX, DX

back:
	SUBQ      $32, AX
	CMOVQLT   DX, AX
	VPCMPEQB  (SI)(AX*1), Y0, Y1
	VPMOVMSKB Y1, BX
	BSRL      BX, BX
	JNZ       done
	TESTQ     AX, AX
	JNZ       back
	MOVQ      $-1, BX

done:
	ADDQ BX, AX
	VZEROUPPER
	MOVQ AX, ret+24(FP)
	RET

#define EITHER(at, out) \
	VMOVDQU  at(SI)(AX*1), Y2; \
	VPCMPEQB Y0, Y2, out; \
	VPCMPEQB Y1, Y2, Y2; \
	VPOR     Y2, out, out

// func indexEitherVector(b []byte, c, d byte) int
TEXT ·indexEitherVector(SB), NOSPLIT, $0-40
	MOVQ         b_base+0(FP), SI
	MOVQ         b_len+8(FP), CX
	MOVBLZX      c+24(FP), BX
	VMOVD        BX, X0
	VPBROADCASTB X0, Y0
	MOVBLZX      d+25(FP), BX
	VMOVD        BX, X1
	VPBROADCASTB X1, Y1
	LEAQ         -32(CX), DX
	LEAQ         -128(CX), DI
	XORL         AX, AX
	PCALIGN      $32

wide:
	CMPQ      AX, DI
	JGT       narrow
	EITHER(0, Y4)
	EITHER(32, Y5)
	EITHER(64, Y6)
	EITHER(96, Y7)
	VPOR      Y4, Y5, Y4
	VPOR      Y6, Y7, Y6
	VPOR      Y4, Y6, Y4
	VPMOVMSKB Y4, BX
	TESTL     BX, BX
	JNZ       narrow
	SUBQ      $-128, AX
	JMP       wide

narrow:
	CMPQ      AX, DX
	CMOVQGT   DX, AX
	EITHER(0, Y4)
	VPMOVMSKB Y4, BX
	TZCNTL    BX, BX
	LEAQ      (AX)(BX*1), DI
	JCC       done
	ADDQ      $32, AX
	CMPQ      AX, CX
	JLT       narrow
	MOVQ      $-1, DI

done:
	VZEROUPPER
	MOVQ DI, ret+32(FP)
	RET
