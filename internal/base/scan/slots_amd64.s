#include "go_asm.h"
#include "textflag.h"

// AX is the position and DX the last position at which a vector fits. The final vector is
// moved back to DX: what it sees twice has already failed.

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

// LOAD_PROBES also puts the masks in Y0 to Y3, and the values in Y4 to Y7.
#define LOAD_PROBES \
	SLOTS(Probes_offsets); \
	VPBROADCASTB (Probes_masks+0)(DI), Y0; \
	VPBROADCASTB (Probes_masks+1)(DI), Y1; \
	VPBROADCASTB (Probes_masks+2)(DI), Y2; \
	VPBROADCASTB (Probes_masks+3)(DI), Y3; \
	VPBROADCASTB (Probes_values+0)(DI), Y4; \
	VPBROADCASTB (Probes_values+1)(DI), Y5; \
	VPBROADCASTB (Probes_values+2)(DI), Y6; \
	VPBROADCASTB (Probes_values+3)(DI), Y7

// MASKED sets the lanes of out whose positions, from AX+at on, pass one probe.
// BARE does the same for a probe whose mask is zero.
#define MASKED(at, base, mask, value, out) \
	VPOR     at(base)(AX*1), mask, out; \
	VPCMPEQB value, out, out

#define BARE(at, base, mask, value, out) \
	VPCMPEQB at(base)(AX*1), value, out

#define FIRST_TWO(TEST, at, out) \
	TEST(at, R8, Y0, Y4, out); \
	TEST(at, R9, Y1, Y5, Y12); \
	VPAND Y12, out, out

#define FIRST_THREE(TEST, at, out) \
	FIRST_TWO(TEST, at, out); \
	TEST(at, R10, Y2, Y6, Y13); \
	VPAND Y13, out, out

// LAST_TWO clears the lanes of out that fail the third or the fourth probe.
#define LAST_TWO(at, out) \
	MASKED(at, R10, Y2, Y6, Y12); \
	MASKED(at, R11, Y3, Y7, Y13); \
	VPAND Y12, out, out; \
	VPAND Y13, out, out

#define ALL_FOUR(at, out) \
	FIRST_TWO(MASKED, at, out); \
	LAST_TWO(at, out)

// BITS puts the lanes of two vectors in one register.
#define BITS(low, high, out) \
	VPMOVMSKB low, out; \
	VPMOVMSKB high, R14; \
	SHLQ      $32, R14; \
	ORQ       R14, out

// SKIP is the hot loop. It passes over 128 positions at a time, up to DI, until some pass
// the first probes. Those are then the lanes of Y8 to Y11.
#define SKIP(label, FIRST, TEST) \
	PCALIGN   $32; \
label: \
	FIRST(TEST, 0, Y8); \
	FIRST(TEST, 32, Y9); \
	FIRST(TEST, 64, Y10); \
	FIRST(TEST, 96, Y11); \
	VPOR      Y8, Y9, Y12; \
	VPOR      Y10, Y11, Y13; \
	VPOR      Y12, Y13, Y12; \
	VPMOVMSKB Y12, BX; \
	TESTL     BX, BX; \
	JNZ       confirm; \
	SUBQ      $-128, AX; \
	CMPQ      AX, DI; \
	JLE       label; \
	JMP       narrow

// A mispredicted branch costs about as much as a third probe does on this many bytes.
#define ALARM_BYTES 2048

// func probesVector(p *Probes, b []byte) int
//
// Each probe in the hot loop slows it, so it starts with two, and takes a third for good
// once AX falls behind R12, which each false alarm moves on.
TEXT ·probesVector(SB), NOSPLIT, $0-40
	MOVQ p+0(FP), DI
	MOVQ b_base+8(FP), SI
	MOVQ b_len+16(FP), CX
	LOAD_PROBES
	MOVL Probes_masks(DI), R13
	LEAQ -32(CX), DX
	LEAQ -128(CX), DI
	XORL AX, AX
	MOVQ $-ALARM_BYTES, R12

choose:
	CMPQ  AX, DI
	JGT   narrow
	CMPQ  AX, R12
	JLT   three
	TESTL $0xffff, R13
	JZ    twoBare
	SKIP(twoMasked, FIRST_TWO, MASKED)
	SKIP(twoBare, FIRST_TWO, BARE)

three:
	MOVQ  CX, R12
	TESTL $0xffffff, R13
	JZ    threeBare
	SKIP(threeMasked, FIRST_THREE, MASKED)
	SKIP(threeBare, FIRST_THREE, BARE)

confirm:
	LAST_TWO(0, Y8)
	LAST_TWO(32, Y9)
	LAST_TWO(64, Y10)
	LAST_TWO(96, Y11)
	BITS(Y8, Y9, BX)
	BITS(Y10, Y11, SI)
	MOVQ BX, R14
	ORQ  SI, R14
	JNZ  foundWide
	SUBQ $-128, AX
	ADDQ $ALARM_BYTES, R12
	JMP  choose

narrow:
	CMPQ      AX, DX
	CMOVQGT   DX, AX
	ALL_FOUR(0, Y8)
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
	LEAQ    64(AX), R14
	TESTQ   BX, BX
	CMOVQEQ R14, AX
	CMOVQEQ SI, BX

found:
	TZCNTQ BX, BX
	ADDQ   BX, AX
	VZEROUPPER
	MOVQ   AX, ret+32(FP)
	RET

// TALLY is the counting loop. Take the bytes that are not newlines as the ones of a binary
// number, and add the positions that pass: a carry runs into the newline that ends each line
// with such a position. R12 holds the carry between rounds, as 0 or -1.
#define TALLY(label, PASS) \
	PCALIGN  $32; \
label: \
	PASS(0, Y8); \
	PASS(32, Y9); \
	VPCMPEQB (SI)(AX*1), Y14, Y10; \
	VPCMPEQB 32(SI)(AX*1), Y14, Y11; \
	BITS(Y8, Y9, BX); \
	BITS(Y10, Y11, DX); \
	ANDNQ    BX, DX, R14; \
	MOVQ     DX, DI; \
	NOTQ     DI; \
	NEGQ     R12; \
	ADCQ     R14, DI; \
	SBBQ     R12, R12; \
	ORQ      BX, DI; \
	ANDQ     DX, DI; \
	POPCNTQ  DI, DI; \
	ADDQ     DI, R13; \
	ADDQ     $64, AX; \
	CMPQ     AX, CX; \
	JLT      label; \
	JMP      done

#define ONLY_TWO(at, out) FIRST_TWO(MASKED, at, out)
#define ONLY_THREE(at, out) FIRST_THREE(MASKED, at, out)

// func probedLinesAVX2(p *Probes, b []byte) (count int, open bool)
TEXT ·probedLinesAVX2(SB), NOSPLIT, $0-41
	MOVQ         p+0(FP), DI
	MOVQ         b_base+8(FP), SI
	MOVQ         b_len+16(FP), CX
	LOAD_PROBES
	MOVL         $10, BX
	VMOVD        BX, X14
	VPBROADCASTB X14, Y14
	XORL         AX, AX
	XORL         R12, R12
	XORL         R13, R13
	CMPQ         Probes_needed(DI), $3
	JEQ          three
	JLT          two
	TALLY(four, ALL_FOUR)
	TALLY(three, ONLY_THREE)
	TALLY(two, ONLY_TWO)

done:
	VZEROUPPER
	NEGQ R12
	MOVQ R13, count+32(FP)
	MOVB R12, open+40(FP)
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
	MOVL           $15, BX
	VMOVD          BX, X8
	VPBROADCASTB   X8, Y8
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
