#include "go_asm.h"
#include "textflag.h"
#include "grams_shuffles.h"

// Go's assembler lacks these two instructions on four 32-bit lanes. Operands are register numbers.
#define MULTIPLY(by, from, to) WORD $(0x4EA09C00 | by<<16 | from<<5 | to) // MUL
#define SHIFT_LEFT(by, from, to) WORD $(0x6EA04400 | by<<16 | from<<5 | to) // USHL

#define SPLAT(value, v) MOVD $value, R3; VDUP R3, v.S4
#define SHUFFLES(table, low, high) MOVD $table<>(SB), R3; VLD1 (R3), [low.B16, high.B16]

// GRAMS is gramsAt for four positions of V0. It leaves their word numbers in words and their bits
// in masks. V4 marks the lanes whose trigram is in a word, and V5 is 1 in those whose longer gram
// sets a bit. V10 marks those whose 7-gram is all digits.
#define GRAMS(inner, middle, outer, words, masks) \
	VTBL   inner.B16, [V0.B16], V1.B16; \
	VTBL   middle.B16, [V0.B16], V2.B16; \
	VTBL   outer.B16, [V0.B16], V3.B16; \
	VUMAX  V30.B16, V1.B16, V4.B16; \
	VEOR   V30.B16, V4.B16, V4.B16; \
	VAND   V31.B16, V1.B16, V5.B16; \
	VCMEQ  V31.S4, V5.S4, V5.S4; \
	VORR   V5.B16, V4.B16, V4.B16; \
	VCMTST V4.S4, V4.S4, V4.S4; \
	VAND   V29.B16, V3.B16, V5.B16; \
	VORR   V1.B16, V5.B16, V5.B16; \
	VORR   V2.B16, V5.B16, V5.B16; \
	VAND   V26.B16, V5.B16, V5.B16; \
	VCMEQ  V14.S4, V5.S4, V5.S4; \
	VORR   V4.B16, V5.B16, V5.B16; \
	VAND   V28.B16, V5.B16, V5.B16; \
	VORR   V2.B16, V3.B16, V10.B16; \
	VORR   V12.B16, V1.B16, V11.B16; \
	VAND   V11.B16, V10.B16, V10.B16; \
	VAND   V13.B16, V10.B16, V10.B16; \
	VCMEQ  V13.S4, V10.S4, V10.S4; \
	MULTIPLY(23, 1, 1); \
	VADD   V1.S4, V2.S4, V2.S4; \
	MULTIPLY(24, 2, 2); \
	VADD   V2.S4, V3.S4, V3.S4; \
	MULTIPLY(25, 3, 3); \
	VBIF   V4.B16, V2.B16, V1.B16; \
	VBIF   V4.B16, V3.B16, V2.B16; \
	VUSHR  $16, V1.S4, V3.S4; \
	MULTIPLY(15, 3, 3); \
	VUSHR  $16, V3.S4, words.S4; \
	VUSHR  $11, V1.S4, V1.S4; \
	VAND   V27.B16, V1.B16, V1.B16; \
	SHIFT_LEFT(1, 28, 1); \
	VUSHR  $27, V2.S4, V2.S4; \
	SHIFT_LEFT(2, 5, 2); \
	VAND   V2.B16, V10.B16, V10.B16; \
	VBIT   V4.B16, V1.B16, V10.B16; \
	VREV32 V10.H8, V10.H8; \
	VORR   V10.B16, V2.B16, V2.B16; \
	VORR   V2.B16, V1.B16, masks.B16

// Lanes may name the same word, so each is stored before the next is loaded.
#define UPDATE(words, masks, lane) \
	VMOV  words.S[lane], R3; \
	VMOV  masks.S[lane], R4; \
	MOVWU (R0)(R3<<2), R5; \
	ORRW  R4, R5; \
	MOVW  R5, (R0)(R3<<2)

#define APPLY(words, masks) \
	UPDATE(words, masks, 0); \
	UPDATE(words, masks, 1); \
	UPDATE(words, masks, 2); \
	UPDATE(words, masks, 3)

// func gramStepsVector(s *Signature, text *byte, steps int)
TEXT ·gramStepsVector(SB), NOSPLIT, $0-24
	MOVD s+0(FP), R0
	MOVD text+8(FP), R1
	MOVD steps+16(FP), R2

	SHUFFLES(inner, V16, V17)
	SHUFFLES(middle, V18, V19)
	SHUFFLES(outer, V20, V21)
	SPLAT(0x20202020, V22)
	SPLAT(const_trigramFactor, V23)
	SPLAT(const_fiveGramFactor, V24)
	SPLAT(const_sevenGramFactor, V25)
	SPLAT(const_letterBits, V26)
	SPLAT(const_lastHexLetters, V30)
	SPLAT(const_threeLetters, V31)
	SPLAT(const_halfWords, V15)
	SPLAT(0, V14)
	SPLAT(const_digitBits, V13)
	SPLAT(0x10000000, V12) // the digit bit of the byte that a trigram lacks
	SPLAT(31, V27)
	SPLAT(1, V28)
	SPLAT(0x00400000, V29) // the letter bit of a 7-gram's last byte

step:
	VLD1 (R1), [V0.B16]
	VORR V22.B16, V0.B16, V0.B16
	GRAMS(V16, V18, V20, V6, V7)
	GRAMS(V17, V19, V21, V8, V9)
	APPLY(V6, V7)
	APPLY(V8, V9)
	ADD  $8, R1
	SUB  $1, R2
	CBNZ R2, step
	RET
