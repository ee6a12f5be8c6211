#include "go_asm.h"
#include "textflag.h"
#include "grams_shuffles.h"

#define SPLAT(value, x, y) MOVL $value, AX; VMOVD AX, x; VPBROADCASTD x, y

// There are more constants than registers, so some are read from memory.
#define CONSTANT(name, value) \
	DATA name<>+0(SB)/8, $(value*0x100000001); DATA name<>+8(SB)/8, $(value*0x100000001); \
	DATA name<>+16(SB)/8, $(value*0x100000001); DATA name<>+24(SB)/8, $(value*0x100000001); \
	GLOBL name<>(SB), RODATA|NOPTR, $32

CONSTANT(hexLetters, const_lastHexLetters)
CONSTANT(words, (const_halfWords<<16))
CONSTANT(lastLetterBit, 0x400000)
CONSTANT(digits, const_digitBits)
CONSTANT(innerDigits, const_threeDigits)

DATA swapHalves<>+0(SB)/8, $0x0504070601000302
DATA swapHalves<>+8(SB)/8, $0x0d0c0f0e09080b0a
DATA swapHalves<>+16(SB)/8, $0x0504070601000302
DATA swapHalves<>+24(SB)/8, $0x0d0c0f0e09080b0a
GLOBL swapHalves<>(SB), RODATA|NOPTR, $32

// The frame is a ring of 8 slots, each 8 word numbers, in the high halves of their lanes, and then 8
// masks. A slot is applied to the signature
// 8 steps after it was filled, so the scalar updates never wait for the multiplications.
// All 8 word numbers are loaded before the first store: where speculative store bypass is off,
// as in many virtual machines, a load waits until every earlier store has its address.
#define UPDATE(lane, word) MOVL (32+4*lane)(R8), AX; ORL AX, (DI)(word*4)
#define APPLY_SLOT \
	MOVWLZX 2(R8), BX; MOVWLZX 6(R8), R10; MOVWLZX 10(R8), R11; MOVWLZX 14(R8), R12; \
	MOVWLZX 18(R8), R13; MOVWLZX 22(R8), R14; MOVWLZX 26(R8), R15; MOVWLZX 30(R8), DX; \
	UPDATE(0, BX); UPDATE(1, R10); UPDATE(2, R11); UPDATE(3, R12); \
	UPDATE(4, R13); UPDATE(5, R14); UPDATE(6, R15); UPDATE(7, DX)
#define NEXT_SLOT ADDQ $64, R8; ANDQ $511, R8; LEAQ (R9)(R8*1), R8

// func gramStepsVector(s *Signature, text *byte, steps int)
TEXT ·gramStepsVector(SB), 0, $1024-24
	MOVQ s+0(FP), DI
	MOVQ text+8(FP), SI
	MOVQ steps+16(FP), CX
	LEAQ 511(SP), R9
	ANDQ $-512, R9
	MOVQ R9, R8

	SPLAT(0x20202020, X15, Y15)
	SPLAT(const_trigramFactor, X14, Y14)
	SPLAT(const_fiveGramFactor, X13, Y13)
	SPLAT(const_sevenGramFactor, X12, Y12)
	SPLAT(const_letterBits, X11, Y11)
	SPLAT(31, X10, Y10)
	SPLAT(1, X9, Y9)
	SPLAT(const_threeLetters, X8, Y8)
	VPXOR Y7, Y7, Y7

clear:
	VMOVDQA Y7, (R8)
	VMOVDQA Y7, 32(R8)
	NEXT_SLOT
	JNZ clear

step:
	APPLY_SLOT
	VBROADCASTI128 (SI), Y0
	VPOR    Y15, Y0, Y0
	VPSHUFB inner<>(SB), Y0, Y1
	VPSHUFB middle<>(SB), Y0, Y2
	VPSHUFB outer<>(SB), Y0, Y3

	// Y6 marks the lanes whose trigram is not in a word. Y4 is 1 in those whose longer gram sets a bit.
	VPSUBUSB hexLetters<>(SB), Y1, Y6
	VPAND    Y8, Y1, Y5
	VPCMPEQD Y8, Y5, Y5
	VPOR     Y5, Y6, Y6
	VPCMPEQD Y7, Y6, Y6
	VPOR     Y1, Y2, Y4
	VPAND    lastLetterBit<>(SB), Y3, Y5
	VPOR     Y5, Y4, Y4
	VPAND    Y11, Y4, Y4
	VPAND    Y6, Y4, Y4
	VPCMPEQD Y7, Y4, Y4
	VPAND    Y9, Y4, Y4

	// Y5 marks the lanes whose 7-gram is all digits.
	VPOR     Y2, Y3, Y5
	VPANDN   digits<>(SB), Y5, Y5
	VPANDN   innerDigits<>(SB), Y1, Y0
	VPOR     Y0, Y5, Y5
	VPCMPEQD Y7, Y5, Y5

	VPMULLD Y14, Y1, Y1
	VPADDD  Y1, Y2, Y2
	VPMULLD Y13, Y2, Y2
	VPADDD  Y2, Y3, Y3
	VPMULLD Y12, Y3, Y3

	VPBLENDVB Y6, Y2, Y1, Y1
	VPBLENDVB Y6, Y3, Y2, Y2
	VPMULHUW  words<>(SB), Y1, Y0
	VMOVDQA   Y0, (R8)
	VPSRLD    $11, Y1, Y1
	VPAND     Y10, Y1, Y1
	VPSLLVD   Y1, Y9, Y1
	VPSRLD    $27, Y2, Y2
	VPSLLVD   Y2, Y4, Y2

	// A gram with two bits has the second one half a word from the first.
	VPAND     Y2, Y5, Y5
	VPBLENDVB Y6, Y5, Y1, Y5
	VPSHUFB   swapHalves<>(SB), Y5, Y5
	VPOR      Y5, Y2, Y2
	VPOR      Y2, Y1, Y1
	VMOVDQA   Y1, 32(R8)

	NEXT_SLOT
	ADDQ $8, SI
	DECQ CX
	JNZ  step

	MOVL $8, CX

drain:
	APPLY_SLOT
	NEXT_SLOT
	DECL CX
	JNZ  drain

	VZEROUPPER
	RET
