#include "textflag.h"

// CLASSIFY leaves the bits of 32 bytes that are outside the set, and those in the subset. A
// shuffle gives 0 for a byte outside ASCII, so its low half needs no mask.
#define CLASSIFY(from, outside, subset) \
	VMOVDQU   from, Y4; \
	VPSRLW    $4, Y4, Y5; \
	VPAND     Y2, Y5, Y5; \
	VPSHUFB   Y4, Y0, Y4; \
	VPSHUFB   Y5, Y1, Y5; \
	VPAND     Y4, Y5, Y4; \
	VPMOVMSKB Y4, subset; \
	VPCMPEQB  Y3, Y4, Y4; \
	VPMOVMSKB Y4, outside

// func markClassesVector(n *Nibbles, text []byte, inSet, inSubset *byte)
TEXT ·markClassesVector(SB), NOSPLIT, $0-48
	MOVQ           n+0(FP), AX
	MOVQ           text_base+8(FP), SI
	MOVQ           text_len+16(FP), CX
	MOVQ           inSet+32(FP), DI
	MOVQ           inSubset+40(FP), DX
	VBROADCASTI128 (AX), Y0
	VBROADCASTI128 16(AX), Y1
	MOVL           $15, BX
	VMOVD          BX, X2
	VPBROADCASTB   X2, Y2
	VPXOR          Y3, Y3, Y3

block:
	CLASSIFY((SI), AX, BX)
	CLASSIFY(32(SI), R8, R9)
	SHLQ $32, R8
	SHLQ $32, R9
	ORQ  R8, AX
	ORQ  R9, BX
	NOTQ AX
	MOVQ AX, (DI)
	MOVQ BX, (DX)
	ADDQ $64, SI
	ADDQ $8, DI
	ADDQ $8, DX
	SUBQ $64, CX
	JG   block
	VZEROUPPER
	RET
