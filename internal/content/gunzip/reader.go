// Package gunzip decompresses gzip files (RFC 1952 around RFC 1951), and can resume at any offset.
//
// It takes the place of a library for two reasons. Inflating is nearly all of a search of a gzip,
// and BenchmarkInflate shows the difference. And a library can resume only where a deflate block
// ends, which may be megabytes away or never.
//
// Input is decoded a unit at a time: a header, a symbol or a trailer. A unit that runs past the
// bytes at hand is undone, and tried again when more have arrived. So a Reader gives all that its
// input allows before it waits for more, which a live pipe needs.
package gunzip

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"sync"
)

// What can be wrong with the input, beside io.ErrUnexpectedEOF for one that is cut off.
var (
	ErrTrailing = errors.New("other data follows its end")
	errChecksum = errors.New("invalid checksum")
	errCorrupt  = errors.New("invalid compressed data")
)

// errShort means that the next unit runs past the input at hand.
var errShort = errors.New("more input is needed")

const (
	// windowBytes is how far back a match may reach.
	windowBytes = 32 << 10
	// The buffers' sizes are powers of two, so that a mask can take the place of a bounds check.
	inBytes  = 32 << 10
	outBytes = 128 << 10
	// slack lies past each buffer, for loads and copies that overshoot. It exceeds the longest
	// match and the longest block header.
	slack = 1 << 10
	// outLimit is where decoding stops, so that a last match still ends inside the buffer.
	outLimit = outBytes - slack
)

// A stage says what comes next in the input. Restart points store these numbers.
type stage uint8

const (
	atMember stage = iota
	atBlock
	inStored
	inCoded
	atTrailer
)

// A Reader decompresses one member after another, and like gzip itself ignores padding of NULs.
type Reader struct {
	// The buffers come first, where they are aligned.
	in     [inBytes + slack]byte
	out    [outBytes + slack]byte
	tables tables

	source    io.Reader
	sourceErr error
	inBase    int64 // the offset of in[0] in the file
	inEnd     uint  // bytes at hand
	bit       uint  // the next one to decode, counted from in[0]

	written int // the end of the output
	given   int // how much of it Read has returned
	floor   int // where the member's output starts, or 0

	stage      stage
	lastBlock  bool
	storedLeft int
	lengths    codeLengths // of the present block's codes

	resumed bool // the member's checksum cannot be known
	sum     uint32
	size    uint32
	err     error
}

var readers = sync.Pool{New: func() any { return new(Reader) }}

// NewReader reads nothing yet.
func NewReader(source io.Reader) *Reader {
	r := readers.Get().(*Reader)
	r.source, r.sourceErr, r.inBase, r.inEnd, r.bit = source, nil, 0, 0, 0
	r.written, r.given, r.floor = 0, 0, 0
	r.stage, r.lastBlock, r.storedLeft, r.resumed, r.err = atMember, false, 0, false, nil
	return r
}

// Release lets another file use the Reader's memory. It is optional.
func (r *Reader) Release() {
	r.source = nil
	readers.Put(r)
}

func (r *Reader) Read(p []byte) (int, error) {
	for r.given == r.written && len(p) > 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.err = r.decode(len(p))
	}
	n := copy(p, r.out[r.given:r.written])
	r.given += n
	return n, nil
}

// decode makes up to want bytes of output, or one match more.
func (r *Reader) decode(want int) error {
	if r.written >= outLimit {
		dropped := r.written - windowBytes
		copy(r.out[:], r.out[dropped:r.written])
		r.written, r.given, r.floor = windowBytes, windowBytes, max(r.floor-dropped, 0)
	}
	limit := min(r.written+want, outLimit)
	for r.written < limit {
		err := r.step(limit)
		if errors.Is(err, errShort) {
			if r.written > r.given {
				return nil
			}
			err = r.refill()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) step(limit int) (err error) {
	start := r.written
	switch r.stage {
	case atMember:
		return r.readMemberHeader()
	case atBlock:
		return r.readBlockHeader()
	case atTrailer:
		return r.readTrailer()
	case inStored:
		err = r.copyStored(limit)
	case inCoded:
		err = r.decodeSymbols(limit)
	}
	if !r.resumed {
		r.sum = crc32.Update(r.sum, crc32.IEEETable, r.out[start:r.written])
		r.size += uint32(r.written - start)
	}
	return err
}

// refill reads more input. It fails with io.ErrUnexpectedEOF if there is none.
func (r *Reader) refill() error {
	// Some processors copy several times faster between addresses that are aligned alike.
	used := min(r.bit/8, r.inEnd) &^ 63
	copy(r.in[:], r.in[used:r.inEnd])
	r.inBase, r.inEnd, r.bit = r.inBase+int64(used), r.inEnd-used, r.bit-8*used
	for r.sourceErr == nil {
		var n int
		n, r.sourceErr = r.source.Read(r.in[r.inEnd:inBytes])
		if n > 0 {
			r.inEnd += uint(n)
			return nil
		}
	}
	if errors.Is(r.sourceErr, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return r.sourceErr
}

// nextByte waits for input. It is for a member's header, before which no output is pending.
func (r *Reader) nextByte() (byte, error) {
	for r.bit/8 >= r.inEnd {
		if err := r.refill(); err != nil {
			return 0, err
		}
	}
	r.bit += 8
	return r.in[r.bit/8-1], nil
}

// The flags of a member's header.
const (
	hasHeaderSum = 1 << (iota + 1)
	hasExtra
	hasName
	hasComment
)

// readMemberHeader returns io.EOF if only padding is left.
func (r *Reader) readMemberHeader() error {
	if r.written > r.given {
		return errShort // which hands out that output first, since this may wait
	}
	h := headerReader{r: r}
	first := h.next()
	for first == 0 && h.err == nil {
		first = h.next()
	}
	if errors.Is(h.err, io.ErrUnexpectedEOF) {
		return io.EOF
	}
	if first != 0x1f || h.next() != 0x8b || h.next() != 8 {
		if h.err != nil {
			return h.err
		}
		return ErrTrailing
	}
	flags := h.next()
	h.skip(6) // the time, the level and the system
	if flags&hasExtra != 0 {
		low := int(h.next())
		h.skip(low | int(h.next())<<8)
	}
	for _, terminated := range []byte{hasName, hasComment} {
		for more := flags&terminated != 0; more; {
			more = h.next() != 0
		}
	}
	if flags&hasHeaderSum != 0 {
		h.skip(2)
	}
	r.stage, r.floor, r.sum, r.size, r.resumed = atBlock, r.written, 0, 0, false
	return h.err
}

// A headerReader gives NULs after its first error.
type headerReader struct {
	r   *Reader
	err error
}

func (h *headerReader) next() (b byte) {
	if h.err == nil {
		b, h.err = h.r.nextByte()
	}
	return b
}

func (h *headerReader) skip(n int) {
	for range n {
		h.next()
	}
}

func (r *Reader) readTrailer() error {
	at := (r.bit + 7) / 8
	if at+8 > r.inEnd {
		return errShort
	}
	sum, size := binary.LittleEndian.Uint32(r.in[at:]), binary.LittleEndian.Uint32(r.in[at+4:])
	if !r.resumed && (sum != r.sum || size != r.size) {
		return errChecksum
	}
	r.stage, r.bit = atMember, 8*(at+8)
	return nil
}
