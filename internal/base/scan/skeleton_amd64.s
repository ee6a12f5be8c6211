#include "go_asm.h"
#include "textflag.h"

// The bit of each high half of an ASCII byte, as Stops has them.
DATA highHalves<>+0(SB)/8, $0x8040201008040201
DATA highHalves<>+8(SB)/8, $0
GLOBL highHalves<>(SB), RODATA|NOPTR, $16

// AX is the position and DX the line's length. Loads start at DX at the latest, so they reach up to
// two vectors past the line, whose bytes never decide anything. R8 is the part and DI its gap.

// ADVANCE adds the width in CX to AX. If the part's usual width is the same it adds that instead,
// which the processor has long before CX.
#define ADVANCE(changed, add) \
	CMPQ part_steady(R8), $0; \
	JLE  add; \
	CMPQ CX, part_width(R8); \
	JNE  changed; \
	INCQ part_steady(R8); \
	MOVQ part_width(R8), CX; \
add: \
	ADDQ CX, AX

#define CHANGED(changed, add) \
changed: \
	SUBQ $const_widthPenalty, part_steady(R8); \
	MOVQ CX, part_width(R8); \
	JMP  add

// func skeletonVector(s *Skeleton, line []byte, gaps *Gaps) bool
TEXT ·skeletonVector(SB), NOSPLIT, $0-41
	MOVQ           s+0(FP), R8
	MOVQ           line_base+8(FP), SI
	MOVQ           line_len+16(FP), DX
	MOVQ           gaps+32(FP), DI
	VBROADCASTI128 Skeleton_stops(R8), Y4
	VBROADCASTI128 highHalves<>(SB), Y5
	MOVQ           Skeleton_count(R8), R9
	LEAQ           (DI)(R9*4), R9
	ADDQ           $Skeleton_parts, R8
	MOVL           $0x22222222, BX
	VMOVD          BX, X2
	VPBROADCASTD   X2, Y2                 // quotes
	MOVL           $0x0f0f0f0f, BX
	VMOVD          BX, X3
	VPBROADCASTD   X3, Y3
	VPXOR          Y6, Y6, Y6
	XORL           AX, AX

part:
	VMOVDQU   (SI)(AX*1), Y0
	VPCMPEQB  part_text(R8), Y0, Y0
	VPMOVMSKB Y0, BX
	ANDNL     part_mask(R8), BX, BX
	JNZ       no
	MOVWLZX   part_length(R8), BX
	ADDQ      BX, AX
	CMPQ      AX, DX
	JA        no
	MOVW      AX, 0(DI)
	CMPB      part_gap(R8), $const_QuotedGap
	JA        bare
	JB        next

quoted:
	VPCMPEQB  (SI)(AX*1), Y2, Y0
	VPCMPEQB  32(SI)(AX*1), Y2, Y1
	VPMOVMSKB Y0, BX
	VPMOVMSKB Y1, CX
	SHLQ      $32, CX
	ORQ       CX, BX
	TZCNTQ    BX, CX
	ADVANCE(quotedChanged, quotedAdd)
	CMPQ      AX, DX
	JAE       no
	TESTQ     BX, BX
	JZ        quoted
	CMPB      -1(SI)(AX*1), $0x5c
	JE        escapes

next:
	MOVW AX, 2(DI)
	ADDQ $part__size, R8
	ADDQ $4, DI
	CMPQ DI, R9
	JB   part
	VZEROUPPER
	CMPQ AX, DX
	SETEQ ret+40(FP)
	RET

	CHANGED(quotedChanged, quotedAdd)
	CHANGED(bareChanged, bareAdd)

escapes:
	// The quote ends the gap if an even number of the gap's backslashes stand before it.
	MOVWLZX 0(DI), CX
	MOVQ    AX, BX

backslash:
	CMPQ BX, CX
	JE   counted
	CMPB -1(SI)(BX*1), $0x5c
	JNE  counted
	DECQ BX
	JMP  backslash

counted:
	SUBQ  AX, BX
	TESTB $1, BX
	JZ    next
	INCQ  AX
	JMP   quoted

bare:
	MOVQ AX, R10

more:
	VMOVDQU   (SI)(AX*1), Y0
	VPSRLW    $4, Y0, Y1
	VPAND     Y3, Y1, Y1
	VPSHUFB   Y0, Y4, Y0
	VPSHUFB   Y1, Y5, Y1
	VPAND     Y0, Y1, Y0
	VPCMPEQB  Y6, Y0, Y0
	VPMOVMSKB Y0, BX
	NOTL      BX
	TZCNTL    BX, CX
	ADVANCE(bareChanged, bareAdd)
	CMPQ      AX, DX
	JAE       ended
	TESTL     BX, BX
	JZ        more
	CMPQ      AX, R10
	JNE       next
	JMP       no

ended:
	MOVQ DX, AX
	CMPQ AX, R10
	JNE  next

no:
	VZEROUPPER
	MOVB $0, ret+40(FP)
	RET
