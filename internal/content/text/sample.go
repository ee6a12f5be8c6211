package text

import (
	"io"
	"math/bits"
	"sync"
)

// wholeBytes is the size up to which all of a file is looked at.
const wholeBytes = 256 << 10

// A sample is pieces of a file, in order. The first is the file's head. The others start at
// multiples of four bytes, which keeps UTF-16 and UTF-32 aligned, but perhaps inside a character.
type sample [][]byte

// A layout says which pieces of a large file make a sample.
type layout struct{ head, piece, pieces, tail int64 }

var (
	// quick settles nearly every file, and is paid for by every call that opens one.
	quick = layout{head: 8 << 10, piece: 2 << 10, pieces: 8, tail: 8 << 10}
	// thorough is for the files in which quick finds anything but UTF-8 lines.
	thorough = layout{head: 64 << 10, piece: 4 << 10, pieces: maxPieces, tail: 64 << 10}
)

const maxPieces = 32

// A sampler takes samples of a file that is either in memory or read on demand.
type sampler struct {
	whole []byte
	file  io.ReaderAt
	size  int64

	pieces [maxPieces + 2][]byte
	memory []byte // wholeBytes long, once a file has been read
	used   int64
}

var samplers = sync.Pool{New: func() any { return new(sampler) }}

func (s *sampler) release() {
	*s = sampler{memory: s.memory}
	samplers.Put(s)
}

// take returns a sample, which is valid until the next.
func (s *sampler) take(l layout) (sample, error) {
	if s.size <= wholeBytes {
		return s.head(s.size)
	}
	// A stride that is a power of two keeps the pieces in place while a log grows, and the guess
	// with them.
	stride := int64(1) << bits.Len64(uint64(s.size/l.pieces))
	tail := (s.size - l.tail + 3) &^ 3
	taken, err := s.head(l.head)
	for at := stride; err == nil && at+l.piece <= tail; at += stride {
		if at >= l.head {
			taken, err = s.add(taken, at, l.piece)
		}
	}
	if err != nil {
		return nil, err
	}
	return s.add(taken, tail, s.size-tail)
}

// head returns a sample of one piece.
func (s *sampler) head(n int64) (sample, error) {
	s.used = 0
	return s.add(s.pieces[:0], 0, min(n, s.size))
}

func (s *sampler) add(to sample, at, n int64) (sample, error) {
	if s.file == nil {
		return append(to, s.whole[at:at+n]), nil
	}
	if s.memory == nil {
		s.memory = make([]byte, wholeBytes)
	}
	piece := s.memory[s.used : s.used+n]
	s.used += n
	if read, err := s.file.ReadAt(piece, at); read < len(piece) {
		return nil, err
	}
	return append(to, piece), nil
}
