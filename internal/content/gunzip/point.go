package gunzip

import (
	"encoding/binary"
	"errors"
	"io"
)

// A restart point is a Reader's state between two reads:
//
//	point = bit:u64 stage:u8 lastBlock:u8 storedLeft:u16 pending:u16 codeLengths:u8[320] window
//
// bit is the position in the file. The window is the last 32 KiB of output, of which the final
// pending bytes had not been read yet. Numbers are little-endian.
type pointFields struct {
	Bit                 int64
	Stage               stage
	LastBlock           bool
	StoredLeft, Pending uint16
	Lengths             codeLengths
}

var errBadPoint = errors.New("invalid restart point")

// AppendPoint appends a restart point, from which Resume gives what the next Read would.
func (r *Reader) AppendPoint(dst []byte) []byte {
	fields := pointFields{
		Bit: 8*r.inBase + int64(r.bit), Stage: r.stage, LastBlock: r.lastBlock,
		StoredLeft: uint16(r.storedLeft), Pending: uint16(r.written - r.given),
	}
	if r.stage == inCoded {
		fields.Lengths = r.lengths
	}
	dst, _ = binary.Append(dst, binary.LittleEndian, &fields) // fails only for types without a fixed size
	return append(dst, r.out[min(max(r.written-windowBytes, r.floor), r.given):r.written]...)
}

// Resume returns a Reader that goes on from a restart point in a file. It cannot verify the
// checksum of the member that it starts in.
func Resume(file io.ReaderAt, point []byte) (*Reader, error) {
	var fields pointFields
	n, err := binary.Decode(point, binary.LittleEndian, &fields)
	window := point[n:]
	if err != nil || fields.Bit < 0 || fields.Stage > atTrailer || len(window) > windowBytes || int(fields.Pending) > len(window) {
		return nil, errBadPoint
	}
	r := NewReader(io.NewSectionReader(file, fields.Bit/8, 1<<62))
	r.inBase, r.bit, r.resumed = fields.Bit/8, uint(fields.Bit%8), true
	r.stage, r.lastBlock, r.storedLeft, r.lengths = fields.Stage, fields.LastBlock, int(fields.StoredLeft), fields.Lengths
	r.written = copy(r.out[:], window)
	r.given = r.written - int(fields.Pending)
	if r.stage == inCoded && !r.tables.build(&r.lengths) {
		return nil, errBadPoint
	}
	return r, nil
}
