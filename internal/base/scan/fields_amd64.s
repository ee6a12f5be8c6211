#include "textflag.h"

// Both kernels turn 64 bytes at a time into a mask with one bit for each byte, and append the
// positions of its set bits to a list. AX is the position, DX the length and DI the end of the
// list. The last step is moved back to end with the input, and its masks are shifted right by CX
// to drop the bytes seen before.

DATA jsonBytes<>+0(SB)/4, $0x22222222  // quote
DATA jsonBytes<>+4(SB)/4, $0x5c5c5c5c  // backslash
DATA jsonBytes<>+8(SB)/4, $0x20202020  // turns square brackets into braces
DATA jsonBytes<>+12(SB)/4, $0x7b7b7b7b // opening brace
DATA jsonBytes<>+16(SB)/4, $0x7d7d7d7d // closing brace
DATA jsonBytes<>+20(SB)/4, $0x3a3a3a3a // colon
GLOBL jsonBytes<>(SB), RODATA|NOPTR, $24

// LOAD puts the step's bytes in Y0 and Y1.
#define LOAD \
	XORL    CX, CX; \
	LEAQ    64(AX), BX; \
	SUBQ    DX, BX; \
	CMOVQGT BX, CX; \
	MOVQ    AX, BX; \
	SUBQ    CX, BX; \
	VMOVDQU (SI)(BX*1), Y0; \
	VMOVDQU 32(SI)(BX*1), Y1

// MASK joins the lanes of Y2 and Y3 into the bits of a register.
#define MASK(to) \
	VPMOVMSKB Y2, to; \
	VPMOVMSKB Y3, BX; \
	SHLQ      $32, BX; \
	ORQ       BX, to; \
	SHRXQ     CX, to, to

#define MARKS(bytes, to) \
	VPOR     bytes, Y10, Y4; \
	VPCMPEQB Y4, Y11, Y5; \
	VPCMPEQB Y4, Y12, Y4; \
	VPCMPEQB bytes, Y13, to; \
	VPOR     Y4, Y5, Y4; \
	VPOR     Y4, to, to

#define EMIT_ONE(offset) \
	TZCNTQ R8, BX; \
	BLSRQ  R8, R8; \
	ADDL   AX, BX; \
	MOVW   BX, offset(CX)

// EMIT appends the positions of the bits of R8. It writes eight at a time, wanted or not,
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
	EMIT_ONE(8); \
	EMIT_ONE(10); \
	EMIT_ONE(12); \
	EMIT_ONE(14); \
	ADDQ    $16, CX; \
	TESTQ   R8, R8; \
	JNZ     label

// func jsonMarksVector(m *JSONMarks, window []byte) int
TEXT ·jsonMarksVector(SB), NOSPLIT, $0-40
	MOVQ         m+0(FP), R13
	MOVQ         window_base+8(FP), SI
	MOVQ         window_len+16(FP), DX
	MOVQ         0(R13), R11           // inString
	MOVQ         8(R13), R12           // escaped
	LEAQ         24(R13), DI
	XORL         AX, AX
	VPBROADCASTD jsonBytes<>+0(SB), Y8
	VPBROADCASTD jsonBytes<>+4(SB), Y9
	VPBROADCASTD jsonBytes<>+8(SB), Y10
	VPBROADCASTD jsonBytes<>+12(SB), Y11
	VPBROADCASTD jsonBytes<>+16(SB), Y12
	VPBROADCASTD jsonBytes<>+20(SB), Y13
	VPCMPEQB     X7, X7, X7

step:
	LOAD
	VPCMPEQB Y0, Y8, Y2
	VPCMPEQB Y1, Y8, Y3
	MASK(R9)                           // quotes
	VPCMPEQB Y0, Y9, Y2
	VPCMPEQB Y1, Y9, Y3
	MASK(R10)                          // backslashes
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
	SUBQ $24, DI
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

// func positionsVector(p *Positions, b []byte, c byte) int
TEXT ·positionsVector(SB), NOSPLIT, $0-48
	MOVQ         p+0(FP), DI
	MOVQ         b_base+8(FP), SI
	MOVQ         b_len+16(FP), DX
	MOVBLZX      c+32(FP), BX
	VMOVD        BX, X8
	VPBROADCASTB X8, Y8
	XORL         AX, AX

step:
	LOAD
	VPCMPEQB Y0, Y8, Y2
	VPCMPEQB Y1, Y8, Y3
	MASK(R8)
	EMIT(emit)
	ADDQ     $64, AX
	CMPQ     AX, DX
	JB       step

	SUBQ p+0(FP), DI
	SHRQ $1, DI
	MOVQ DI, ret+40(FP)
	VZEROUPPER
	RET
