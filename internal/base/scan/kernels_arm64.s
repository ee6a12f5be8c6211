#include "go_asm.h"
#include "textflag.h"

// R0 is the text, R1 its length, R2 the position and R3 the last position at which a vector
// fits. The final vector is moved back to R3: what it sees twice has already failed.

// LOAD fills v from base+R2.
#define LOAD(base, v) \
	ADD  R2, base, R6; \
	VLD1 (R6), [v.B16]

// IF_ANY copies V16 to R4 and R5, and jumps if a lane is not zero.
#define IF_ANY(label) \
	VMOV V16.D[0], R4; \
	VMOV V16.D[1], R5; \
	ORR  R4, R5, R6; \
	CBNZ R6, label

// ADVANCE jumps with R2 at the next vector, unless the text is finished.
#define ADVANCE(label) \
	ADD  $16, R2, R6; \
	CMP  R3, R6; \
	CSEL GT, R3, R6, R2; \
	CMP  R1, R6; \
	BLT  label

// FIRST_LANE adds to R2 the number of the first lane of R4 and R5 that is not zero.
#define FIRST_LANE \
	ADD  $8, R2, R6; \
	CMP  $0, R4; \
	CSEL EQ, R6, R2, R2; \
	CSEL EQ, R5, R4, R4; \
	RBIT R4, R4; \
	CLZ  R4, R4; \
	ADD  R4>>3, R2, R2

// SLOTS points R8 to R11 at the bytes that the four slots test for position 0.
#define SLOTS(offsets) \
	LDP (offsets+0)(R7), (R8, R9); \
	LDP (offsets+16)(R7), (R10, R11); \
	ADD R0, R8; \
	ADD R0, R9; \
	ADD R0, R10; \
	ADD R0, R11

// func asciiPrefixVector(b []byte) int
TEXT ·asciiPrefixVector(SB), NOSPLIT, $0-32
	MOVD b_base+0(FP), R0
	MOVD b_len+8(FP), R1
	MOVD ZR, R2
	SUB  $16, R1, R3

next:
	LOAD(R0, V16)
	VUSHR $7, V16.B16, V16.B16
	IF_ANY(found)
	ADVANCE(next)
	MOVD  R1, ret+24(FP)
	RET

found:
	FIRST_LANE
	MOVD R2, ret+24(FP)
	RET

// func lastNewlineVector(b []byte) int
TEXT ·lastNewlineVector(SB), NOSPLIT, $0-32
	MOVD  b_base+0(FP), R0
	MOVD  b_len+8(FP), R2
	VMOVI $10, V0.B16

back:
	SUBS  $16, R2, R2
	CSEL  LT, ZR, R2, R2
	LOAD(R0, V16)
	VCMEQ V0.B16, V16.B16, V16.B16
	IF_ANY(found)
	CBNZ  R2, back
	MOVD  $-1, R2
	MOVD  R2, ret+24(FP)
	RET

found:
	ADD  $15, R2, R6
	ADD  $7, R2, R2
	CMP  $0, R5
	CSEL NE, R6, R2, R2
	CSEL NE, R5, R4, R4
	CLZ  R4, R4
	SUB  R4>>3, R2, R2
	MOVD R2, ret+24(FP)
	RET

// func indexEitherVector(b []byte, c, d byte) int
TEXT ·indexEitherVector(SB), NOSPLIT, $0-40
	MOVD  b_base+0(FP), R0
	MOVD  b_len+8(FP), R1
	MOVBU c+24(FP), R4
	MOVBU d+25(FP), R5
	VDUP  R4, V0.B16
	VDUP  R5, V1.B16
	MOVD  ZR, R2
	SUB   $16, R1, R3

next:
	LOAD(R0, V16)
	VCMEQ V1.B16, V16.B16, V17.B16
	VCMEQ V0.B16, V16.B16, V16.B16
	VORR  V17.B16, V16.B16, V16.B16
	IF_ANY(found)
	ADVANCE(next)
	MOVD  $-1, R2
	MOVD  R2, ret+32(FP)
	RET

found:
	FIRST_LANE
	MOVD R2, ret+32(FP)
	RET

// PROBE sets the lanes of out in which the byte at base+R2 passes.
#define PROBE(base, mask, value, out) \
	LOAD(base, out); \
	VORR  mask.B16, out.B16, out.B16; \
	VCMEQ value.B16, out.B16, out.B16

// ALL_SLOTS leaves in V16 what V16 to V19 have in common.
#define ALL_SLOTS \
	VAND V17.B16, V16.B16, V16.B16; \
	VAND V19.B16, V18.B16, V18.B16; \
	VAND V18.B16, V16.B16, V16.B16

// func probesVector(p *Probes, b []byte) int
TEXT ·probesVector(SB), NOSPLIT, $0-40
	MOVD  p+0(FP), R7
	MOVD  b_base+8(FP), R0
	MOVD  b_len+16(FP), R1
	SLOTS(Probes_offsets)
	ADD   $Probes_masks, R7, R6
	VLD4R (R6), [V0.B16, V1.B16, V2.B16, V3.B16]
	ADD   $Probes_values, R7, R6
	VLD4R (R6), [V4.B16, V5.B16, V6.B16, V7.B16]
	MOVD  ZR, R2
	SUB   $16, R1, R3

next:
	PROBE(R8, V0, V4, V16)
	PROBE(R9, V1, V5, V17)
	PROBE(R10, V2, V6, V18)
	PROBE(R11, V3, V7, V19)
	ALL_SLOTS
	IF_ANY(found)
	ADVANCE(next)
	MOVD $-1, R2
	MOVD R2, ret+32(FP)
	RET

found:
	FIRST_LANE
	MOVD R2, ret+32(FP)
	RET

// LOOKUP sets each lane of out to the buckets that accept the byte at base+R2.
#define LOOKUP(base, low, high, out) \
	LOAD(base, out); \
	VUSHR $4, out.B16, V20.B16; \
	VAND  V8.B16, out.B16, out.B16; \
	VTBL  out.B16, [low.B16], out.B16; \
	VTBL  V20.B16, [high.B16], V20.B16; \
	VAND  V20.B16, out.B16, out.B16

// func bucketsVector(t *Buckets, b []byte) int
TEXT ·bucketsVector(SB), NOSPLIT, $0-40
	MOVD   t+0(FP), R7
	MOVD   b_base+8(FP), R0
	MOVD   b_len+16(FP), R1
	SLOTS(Buckets_offsets)
	ADD    $Buckets_nibbles, R7, R6
	VLD1.P 64(R6), [V0.B16, V1.B16, V2.B16, V3.B16]
	VLD1   (R6), [V4.B16, V5.B16, V6.B16, V7.B16]
	VMOVI  $15, V8.B16
	MOVD   ZR, R2
	SUB    $16, R1, R3

next:
	LOOKUP(R8, V0, V1, V16)
	LOOKUP(R9, V2, V3, V17)
	LOOKUP(R10, V4, V5, V18)
	LOOKUP(R11, V6, V7, V19)
	ALL_SLOTS
	IF_ANY(found)
	ADVANCE(next)
	MOVD $-1, R2
	MOVD R2, ret+32(FP)
	RET

found:
	FIRST_LANE
	MOVD R2, ret+32(FP)
	RET
