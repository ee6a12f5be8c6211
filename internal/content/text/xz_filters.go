package text

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/transform"
)

// The numbers of xz's filters.
const (
	xzDelta = 0x03
	xzX86   = 0x04
	xzLZMA2 = 0x21
)

// xzProcessors names the branch filters (BCJ) for machine code other than x86's.
var xzProcessors = map[uint64]string{5: "PowerPC", 6: "IA-64", 7: "ARM", 8: "ARM-Thumb", 9: "SPARC", 10: "ARM64", 11: "RISC-V"}

type xzFilter struct {
	id         uint64
	properties []byte
}

// An xzFilterError is the number of a filter that cannot be undone here.
type xzFilterError uint64

func (id xzFilterError) Error() string {
	if processor, ok := xzProcessors[uint64(id)]; ok {
		return "xz's BCJ filter for " + processor
	}
	return fmt.Sprintf("xz's filter %#x", uint64(id))
}

func undoXZFilters(content io.Reader, filters []xzFilter) (io.Reader, error) {
	for _, f := range slices.Backward(filters) {
		switch {
		case f.id == xzDelta && len(f.properties) == 1:
			content = &deltaReader{r: content, distance: f.properties[0] + 1}
		case f.id == xzX86 && len(f.properties) == 0:
			content = transform.NewReader(content, &x86Branches{})
		case f.id == xzX86 && len(f.properties) == 4:
			content = transform.NewReader(content, &x86Branches{position: binary.LittleEndian.Uint32(f.properties)})
		default:
			return nil, xzFilterError(f.id)
		}
	}
	return content, nil
}

// A deltaReader adds to each byte the one that it gave distance bytes earlier, 0 meaning 256.
type deltaReader struct {
	r            io.Reader
	history      [256]byte
	at, distance byte
}

func (d *deltaReader) Read(p []byte) (int, error) {
	n, err := d.r.Read(p)
	for i := range p[:n] {
		p[i] += d.history[d.at-d.distance]
		d.history[d.at] = p[i]
		d.at++
	}
	return n, err
}

// x86Branches turns the targets of x86's CALL and JMP (E8 or E9, then 32 bits) from absolute back
// into relative. The encoder converted only near targets, whose top byte is 00 or FF, and of those
// only the ones that do not overlap an unconverted opcode in an ambiguous way.
type x86Branches struct {
	transform.NopResetter
	position uint32
	// Bit n of opcodes is set if an unconverted opcode came n+1 bytes before position, and bit n of
	// near if its own target looked near.
	opcodes, near uint8
}

const x86BranchBytes = 5

func isNear(topByte byte) bool { return topByte == 0 || topByte == 0xff }

func (x *x86Branches) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	n, at := copy(dst, src), 0
	for at+x86BranchBytes <= n {
		step := x.convert(dst[at : at+x86BranchBytes])
		at += step
		x.position += uint32(step)
	}
	switch {
	case n < len(src):
		return at, at, transform.ErrShortDst
	case atEOF:
		return n, n, nil
	}
	return at, at, transform.ErrShortSrc
}

// convert deals with the instruction that code may be, and returns how many bytes are done.
func (x *x86Branches) convert(code []byte) int {
	opcodes, near := x.opcodes&7, x.near&7
	x.opcodes, x.near = opcodes<<1, near<<1
	if code[0]&0xfe != 0xe8 {
		return 1
	}
	if !isNear(code[4]) || near != 0 || opcodes&(opcodes-1) != 0 {
		x.opcodes |= 1
		if isNear(code[4]) {
			x.near |= 1
		}
		return 1
	}
	next := x.position + x86BranchBytes
	target := binary.LittleEndian.Uint32(code[1:]) - next
	if opcodes != 0 {
		// This byte of the target is also the top byte of the earlier opcode's, which was not near.
		shift := 16 - 8*uint(opcodes>>1)
		if isNear(byte(target >> shift)) {
			target = target ^ (1<<(shift+8) - 1) - next
		}
	}
	binary.LittleEndian.PutUint32(code[1:], uint32(int32(target<<7)>>7)) // bit 24 is the sign
	x.opcodes, x.near = 0, 0
	return x86BranchBytes
}
