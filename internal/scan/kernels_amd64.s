#include "go_asm.h"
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

// SLOTS points R8 to R11 at the bytes that the four slots test for position 0.
#define SLOTS(offsets) \
	MOVQ (offsets+0)(DI), R8; \
	MOVQ (offsets+8)(DI), R9; \
	MOVQ (offsets+16)(DI), R10; \
	MOVQ (offsets+24)(DI), R11; \
	ADDQ SI, R8; \
	ADDQ SI, R9; \
	ADDQ SI, R10; \
	ADDQ SI, R11

// PROBE sets the lanes of out whose positions, from AX+at on, pass all four probes.
#define PROBE(at, out) \
	VPOR     at(R8)(AX*1), Y0, out; \
	VPOR     at(R9)(AX*1), Y1, Y10; \
	VPOR     at(R10)(AX*1), Y2, Y11; \
	VPOR     at(R11)(AX*1), Y3, Y12; \
	VPCMPEQB Y4, out, out; \
	VPCMPEQB Y5, Y10, Y10; \
	VPCMPEQB Y6, Y11, Y11; \
	VPCMPEQB Y7, Y12, Y12; \
	VPAND    Y10, out, out; \
	VPAND    Y12, Y11, Y11; \
	VPAND    Y11, out, out

// func probesVector(p *Probes, b []byte) int
TEXT ·probesVector(SB), NOSPLIT, $0-40
	MOVQ         p+0(FP), DI
	MOVQ         b_base+8(FP), SI
	MOVQ         b_len+16(FP), CX
	SLOTS(Probes_offsets)
	VPBROADCASTB (Probes_masks+0)(DI), Y0
	VPBROADCASTB (Probes_masks+1)(DI), Y1
	VPBROADCASTB (Probes_masks+2)(DI), Y2
	VPBROADCASTB (Probes_masks+3)(DI), Y3
	VPBROADCASTB (Probes_values+0)(DI), Y4
	VPBROADCASTB (Probes_values+1)(DI), Y5
	VPBROADCASTB (Probes_values+2)(DI), Y6
	VPBROADCASTB (Probes_values+3)(DI), Y7
	LEAQ         -32(CX), DX
	LEAQ         -64(CX), DI
	XORL         AX, AX
	CMPQ         AX, DI
	JGT          narrow
	PCALIGN      $32

wide:
	PROBE(0, Y8)
	PROBE(32, Y9)
	VPOR      Y8, Y9, Y10
	VPMOVMSKB Y10, BX
	TESTL     BX, BX
	JNZ       foundWide
	ADDQ      $64, AX
	CMPQ      AX, DI
	JLE       wide

narrow:
	CMPQ      AX, DX
	CMOVQGT   DX, AX
	PROBE(0, Y8)
	VPMOVMSKB Y8, BX
	TESTL     BX, BX
	JNZ       found
	ADDQ      $32, AX
	CMPQ      AX, CX
	JLT       narrow
	VZEROUPPER
	MOVQ      $-1, ret+32(FP)
	RET

foundWide:
	VPMOVMSKB Y8, CX
	SHLQ      $32, BX
	ORQ       CX, BX

found:
	TZCNTQ BX, BX
	ADDQ   BX, AX
	VZEROUPPER
	MOVQ   AX, ret+32(FP)
	RET

// LOOKUP sets each lane of out to the buckets that accept the byte at base+AX.
#define LOOKUP(base, low, high, out) \
	VMOVDQU (base)(AX*1), out; \
	VPSRLW  $4, out, Y12; \
	VPAND   Y8, out, out; \
	VPAND   Y8, Y12, Y12; \
	VPSHUFB out, low, out; \
	VPSHUFB Y12, high, Y12; \
	VPAND   Y12, out, out

// func bucketsVector(t *Buckets, b []byte) int
TEXT ·bucketsVector(SB), NOSPLIT, $0-40
	MOVQ           t+0(FP), DI
	MOVQ           b_base+8(FP), SI
	MOVQ           b_len+16(FP), CX
	SLOTS(Buckets_offsets)
	VBROADCASTI128 (Buckets_nibbles+0)(DI), Y0
	VBROADCASTI128 (Buckets_nibbles+16)(DI), Y1
	VBROADCASTI128 (Buckets_nibbles+32)(DI), Y2
	VBROADCASTI128 (Buckets_nibbles+48)(DI), Y3
	VBROADCASTI128 (Buckets_nibbles+64)(DI), Y4
	VBROADCASTI128 (Buckets_nibbles+80)(DI), Y5
	VBROADCASTI128 (Buckets_nibbles+96)(DI), Y6
	VBROADCASTI128 (Buckets_nibbles+112)(DI), Y7
	SPLAT(15, X8, Y8)
	VPXOR          Y9, Y9, Y9
	LEAQ           -32(CX), DX
	XORL           AX, AX
	PCALIGN        $32

next:
	LOOKUP(R8, Y0, Y1, Y10)
	LOOKUP(R9, Y2, Y3, Y11)
	VPAND     Y11, Y10, Y10
	LOOKUP(R10, Y4, Y5, Y11)
	VPAND     Y11, Y10, Y10
	LOOKUP(R11, Y6, Y7, Y11)
	VPAND     Y11, Y10, Y10
	VPCMPEQB  Y9, Y10, Y10
	VPMOVMSKB Y10, BX
	XORL      $-1, BX
	JNZ       found
	ADDQ      $32, AX
	CMPQ      AX, DX
	JLE       next
	CMPQ      AX, CX
	MOVQ      DX, AX
	JLT       next
	VZEROUPPER
	MOVQ      $-1, ret+32(FP)
	RET

found:
	TZCNTL BX, BX
	ADDQ   BX, AX
	VZEROUPPER
	MOVQ   AX, ret+32(FP)
	RET
