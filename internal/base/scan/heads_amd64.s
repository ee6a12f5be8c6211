#include "go_asm.h"
#include "textflag.h"

// DIFF leaves in out the bits that fail the Head at R8, of the 32 bytes from offset on of the line at R9.
#define DIFF(offset, out) \
	VMOVDQU offset(R9), out; \
	VMOVDQU (Head_Want+offset)(R8), Y2; \
	VPADDQ  (Head_Add+offset)(R8), out, Y3; \
	VPXOR   Y2, out, out; \
	VPXOR   Y2, Y3, Y3; \
	VPOR    Y3, out, out; \
	VPAND   (Head_Mask+offset)(R8), out, out

// func skipHeadsVector(hs *Heads, text []byte, start int, ends []uint16, words *Words) int
TEXT ·skipHeadsVector(SB), NOSPLIT, $0-80
	MOVQ hs+0(FP), R12
	LEAQ Head__size(R12), R13
	MOVQ text_base+8(FP), SI
	MOVQ start+32(FP), BX
	MOVQ ends_base+40(FP), DI
	MOVQ ends_len+48(FP), DX
	MOVQ words+64(FP), R11
	XORL AX, AX                // the lines passed
	JMP  next

line:
	MOVWLZX (DI)(AX*2), R10
	LEAQ    (const_HeadBytes+8)(BX), CX
	CMPQ    R10, CX
	JL      done
	LEAQ    (SI)(BX*1), R9
	MOVQ    R12, R8
	CMPB    (R9), $0x7b             // opening brace
	CMOVQEQ R13, R8

	MOVQ Head_WordAt(R8), CX
	MOVQ (R9)(CX*1), CX
	MOVL CX, BX
	SHRL $8, BX
	ANDL $31, BX
	XORQ (R11)(BX*8), CX
	ANDQ Head_WordMask(R8), CX
	ORQ  Head_Stop(R8), CX
	JNZ  done

	DIFF(0, Y0)
	DIFF(16, Y1)
	VPOR   Y0, Y1, Y0
	VPTEST Y0, Y0
	JNZ    done
	LEAQ   1(R10), BX
	INCQ   AX

next:
	CMPQ AX, DX
	JL   line

done:
	MOVQ AX, ret+72(FP)
	VZEROUPPER
	RET
