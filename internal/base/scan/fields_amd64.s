#include "textflag.h"

// These kernels turn 64 bytes at a time into a mask with one bit for each byte, and append the
// positions of its set bits to a list. AX is the position, DX the length and DI the end of the
// list. The last step is moved back to end with the input, and its masks are shifted right by CX
// to drop the bytes seen before.

DATA splats<>+0(SB)/4, $0x22222222  // quote
DATA splats<>+4(SB)/4, $0x5c5c5c5c  // backslash
DATA splats<>+8(SB)/4, $0x20202020  // turns square brackets into braces
DATA splats<>+12(SB)/4, $0x7b7b7b7b // opening brace
DATA splats<>+16(SB)/4, $0x7d7d7d7d // closing brace
DATA splats<>+20(SB)/4, $0x3a3a3a3a // colon
DATA splats<>+24(SB)/4, $0x3d3d3d3d // equals sign
GLOBL splats<>(SB), RODATA|NOPTR, $28

// Both kinds of quote and the opening brace, each at the index of its low half.
DATA openers<>+0(SB)/8, $0x2700000000220000
DATA openers<>+8(SB)/8, $0x000000007b000000
GLOBL openers<>(SB), RODATA|NOPTR, $16

// LOAD puts the step's address in R14, and its bytes in Y0 and Y1.
#define LOAD \
	XORL    CX, CX; \
	LEAQ    64(AX), BX; \
	SUBQ    DX, BX; \
	CMOVQGT BX, CX; \
	LEAQ    (SI)(AX*1), R14; \
	SUBQ    CX, R14; \
	VMOVDQU (R14), Y0; \
	VMOVDQU 32(R14), Y1

// MASK joins the lanes of Y2 and Y3 into the bits of a register.
#define MASK(to) \
	VPMOVMSKB Y2, to; \
	VPMOVMSKB Y3, BX; \
	SHLQ      $32, BX; \
	ORQ       BX, to; \
	SHRXQ     CX, to, to

#define KEY_FILTER(offset, base) \
	VBROADCASTI128 (offset)(base), Y13; \
	VBROADCASTI128 (offset+16)(base), Y14; \
	VBROADCASTI128 (offset+32)(base), Y15

// UNWANTED sets the lanes whose key, which ends at the offset, every bucket of the keyFilter in
// Y13, Y14 and Y15 rules out. Y7 is all ones.
#define UNWANTED(offset, to) \
	VPSHUFB  (offset)(R14), Y13, to; \
	VPSHUFB  (offset-1)(R14), Y14, Y4; \
	VPSHUFB  (offset-2)(R14), Y15, Y5; \
	VPOR     Y4, to, to; \
	VPOR     Y5, to, to; \
	VPCMPEQB Y7, to, to

// SKIP_AT_START clears Y2 and jumps if the step is at the input's start. Nothing may be read
// before that, so the keys of the first vector all stay.
#define SKIP_AT_START(label) \
	VPXOR Y2, Y2, Y2; \
	LEAQ  4(SI), BX; \
	CMPQ  R14, BX; \
	JB    label

// MARKS sets the lanes that hold a bracket, or a colon that is not unwanted already.
#define MARKS(bytes, to) \
	VPCMPEQB bytes, Y6, Y4; \
	VPANDN   Y4, to, to; \
	VPOR     bytes, Y10, Y4; \
	VPCMPEQB Y4, Y11, Y5; \
	VPCMPEQB Y4, Y12, Y4; \
	VPOR     Y4, Y5, Y4; \
	VPOR     Y4, to, to

// OPENERS sets the lanes that hold a quote or an opening bracket.
#define OPENERS(bytes, to) \
	VPOR     bytes, Y10, Y4; \
	VPSHUFB  bytes, Y9, to; \
	VPCMPEQB Y4, to, to

#define EMIT_ONE(offset) \
	TZCNTQ R8, BX; \
	BLSRQ  R8, R8; \
	ADDL   AX, BX; \
	MOVW   BX, offset(CX)

// EMIT appends the positions of the bits of R8. It writes four at a time, wanted or not,
// because a branch for each would be mispredicted.
#define EMIT(label) \
	MOVQ    DI, CX; \
	POPCNTQ R8, BX; \
	LEAQ    (DI)(BX*2), DI; \
label: \
	EMIT_ONE(0); \
	EMIT_ONE(2); \
	EMIT_ONE(4); \
	EMIT_ONE(6); \
	ADDQ    $8, CX; \
	TESTQ   R8, R8; \
	JNZ     label

// func jsonMarksVector(m *JSONMarks, window []byte) int
TEXT ·jsonMarksVector(SB), NOSPLIT, $0-40
	MOVQ         m+0(FP), R13
	MOVQ         window_base+8(FP), SI
	MOVQ         window_len+16(FP), DX
	MOVQ         0(R13), R11           // inString
	MOVQ         8(R13), R12           // escaped
	LEAQ         72(R13), DI
	XORL         AX, AX
	VPBROADCASTD splats<>+0(SB), Y8
	VPBROADCASTD splats<>+4(SB), Y9
	VPBROADCASTD splats<>+8(SB), Y10
	VPBROADCASTD splats<>+12(SB), Y11
	VPBROADCASTD splats<>+16(SB), Y12
	VPBROADCASTD splats<>+20(SB), Y6
	VPCMPEQB     Y7, Y7, Y7
	KEY_FILTER(24, R13)

step:
	LOAD
	VPCMPEQB Y0, Y8, Y2
	VPCMPEQB Y1, Y8, Y3
	MASK(R9)                           // quotes
	VPCMPEQB Y0, Y9, Y2
	VPCMPEQB Y1, Y9, Y3
	MASK(R10)                          // backslashes

	// A colon that follows no quote has white space before it, so its key was not seen.
	UNWANTED(30, Y3)
	VPCMPEQB 31(R14), Y8, Y4
	VPAND    Y4, Y3, Y3
	SKIP_AT_START(marks)
	UNWANTED(-2, Y2)
	VPCMPEQB -1(R14), Y8, Y4
	VPAND    Y4, Y2, Y2

marks:
	MARKS(Y0, Y2)
	MARKS(Y1, Y3)
	MASK(R8)
	MOVQ     R10, BX
	ORQ      R12, BX
	JNZ      escapes

strings:
	// Multiplying by all ones without carries gives each bit the parity of the quotes up to it.
	VMOVQ      R9, X2
	VPCLMULQDQ $0, X7, X2, X2
	VMOVQ      X2, R9
	XORQ       R9, R11
	ANDNQ      R8, R11, R8
	SARQ       $63, R11
	EMIT(emit)
	ADDQ       $64, AX
	CMPQ       AX, DX
	JB         step

	MOVQ R11, 0(R13)
	MOVQ R12, 8(R13)
	SUBQ R13, DI
	SUBQ $72, DI
	SHRQ $1, DI
	MOVQ DI, ret+32(FP)
	VZEROUPPER
	RET

escapes:
	// Each backslash that is not itself escaped takes the next byte out of the quotes and
	// backslashes. At the top bit, that byte belongs to the next step.
	ORQ   R10, 16(R13)
	ANDNQ R9, R12, R9
	ANDNQ R10, R12, R10
	XORL  R12, R12

backslash:
	BLSIQ R10, BX
	JZ    strings
	XORQ  BX, R10
	ADDQ  BX, BX
	ADCQ  $0, R12
	ANDNQ R9, BX, R9
	ANDNQ R10, BX, R10
	JMP   backslash

// func signsVector(s *Signs, b []byte) int
TEXT ·signsVector(SB), NOSPLIT, $0-40
	MOVQ           s+0(FP), R13
	MOVQ           b_base+8(FP), SI
	MOVQ           b_len+16(FP), DX
	LEAQ           48(R13), DI
	XORL           AX, AX
	VPBROADCASTD   splats<>+24(SB), Y8
	VBROADCASTI128 openers<>(SB), Y9
	VPBROADCASTD   splats<>+8(SB), Y10
	VPCMPEQB       Y7, Y7, Y7
	KEY_FILTER(0, R13)

step:
	LOAD
	UNWANTED(31, Y3)
	SKIP_AT_START(signs)
	UNWANTED(-1, Y2)

signs:
	MASK(R9)
	OPENERS(Y0, Y2)
	OPENERS(Y1, Y3)
	MASK(R10)

	// A sign stays if an opener follows it. What follows the top bit is not known yet.
	NOTQ     R10
	SHRQ     $1, R10
	ANDQ     R10, R9
	VPCMPEQB Y0, Y8, Y2
	VPCMPEQB Y1, Y8, Y3
	MASK(R8)
	ANDNQ    R8, R9, R8
	EMIT(emit)
	ADDQ     $64, AX
	CMPQ     AX, DX
	JB       step

	SUBQ R13, DI
	SUBQ $48, DI
	SHRQ $1, DI
	MOVQ DI, ret+32(FP)
	VZEROUPPER
	RET

// NEWLINES is EMIT with one position at a time, since few lines are shorter than a step.
#define NEWLINES(label) \
	MOVQ    DI, CX; \
	POPCNTQ R8, BX; \
	LEAQ    (DI)(BX*2), DI; \
label: \
	EMIT_ONE(0); \
	ADDQ    $2, CX; \
	TESTQ   R8, R8; \
	JNZ     label

// func newlinesVector(n *Newlines, b []byte) int
TEXT ·newlinesVector(SB), NOSPLIT, $0-40
	MOVQ         n+0(FP), DI
	MOVQ         b_base+8(FP), SI
	MOVQ         b_len+16(FP), DX
	LEAQ         -64(DX), R9
	XORL         AX, AX
	MOVL         $0x0a0a0a0a, BX
	VMOVD        BX, X8
	VPBROADCASTD X8, Y8

step:
	VPCMPEQB  (SI)(AX*1), Y8, Y2
	VPCMPEQB  32(SI)(AX*1), Y8, Y3
	VPMOVMSKB Y2, R8
	VPMOVMSKB Y3, BX
	SHLQ      $32, BX
	ORQ       BX, R8
	NEWLINES(emit)
	ADDQ      $64, AX
	CMPQ      AX, R9
	JLE       step

	CMPQ     AX, DX
	JE       done
	LOAD
	VPCMPEQB Y0, Y8, Y2
	VPCMPEQB Y1, Y8, Y3
	MASK(R8)
	NEWLINES(last)

done:
	SUBQ n+0(FP), DI
	SHRQ $1, DI
	MOVQ DI, ret+32(FP)
	VZEROUPPER
	RET
