package source

import (
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"
)

// Copies and spools hold blocks in the same packed form: see the grammar in copy_read.go. S2 takes
// more disk than zstd, but packs faster than any compressed file decodes and unpacks several times faster.

const checksumBytes = 8

var errBadBlock = errors.New("a block does not match its checksum")

// packedBuffers holds *block values whose data has room for a packed block.
var packedBuffers sync.Pool

func maxPackedBytes(textBytes int64) int64 {
	return int64(s2.MaxEncodedLen(int(textBytes))) + checksumBytes
}

func packedBuffer(size int64) *block {
	b, ok := packedBuffers.Get().(*block)
	if !ok || int64(cap(b.data)) < size {
		b = &block{data: make([]byte, max(size, maxPackedBytes(blockBytes)))}
	}
	b.data = b.data[:size]
	return b
}

// pack returns a buffer that goes back to packedBuffers.
func pack(b *block) *block {
	packed := packedBuffer(maxPackedBytes(int64(len(b.data))))
	data := s2.Encode(packed.data, b.data)
	packed.data = binary.LittleEndian.AppendUint64(data, xxh3.HashSeed(data, uint64(b.number)))
	return packed
}

// unpack reads the block that lies between two offsets of a file into text, and returns its length.
func unpack(file io.ReaderAt, from, to, number int64, text []byte) (int, error) {
	if from < 0 || to <= from || to-from <= checksumBytes || to-from > maxPackedBytes(int64(len(text))) {
		return 0, errBadBlock
	}
	packed := packedBuffer(to - from)
	defer packedBuffers.Put(packed)
	if n, err := file.ReadAt(packed.data, from); n < len(packed.data) {
		return 0, err
	}
	data, sum := packed.data[:to-from-checksumBytes], packed.data[to-from-checksumBytes:]
	n, err := s2.DecodedLen(data)
	if err != nil || n > len(text) || xxh3.HashSeed(data, uint64(number)) != binary.LittleEndian.Uint64(sum) {
		return 0, errBadBlock
	}
	_, err = s2.Decode(text[:n:n], data)
	return n, err
}
