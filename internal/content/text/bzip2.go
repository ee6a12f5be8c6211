package text

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"io"
)

// bzip2EndMagic comes before the checksum that ends a stream, at any bit position.
const bzip2EndMagic = 0x177245385090

// A bzip2Reader is the standard library's, except that it ignores NULs after a stream, as tapes and
// preallocated files leave them. The library does not say where a stream ends, so its input is
// watched for that.
type bzip2Reader struct{ content io.Reader }

func newBzip2Reader(input *bufio.Reader) bzip2Reader {
	return bzip2Reader{bzip2.NewReader(&bzip2Input{Reader: input})}
}

func (b bzip2Reader) Read(p []byte) (int, error) {
	n, err := b.content.Read(p)
	if errors.Is(err, bzip2.StructuralError("bad magic value in continuation file")) {
		err = errTrailing
	}
	return n, err
}

type bzip2Input struct {
	*bufio.Reader
	high, low uint64 // the last 128 bits that were read
}

// ReadByte is the only method that the library calls.
func (in *bzip2Input) ReadByte() (byte, error) {
	b, err := in.Reader.ReadByte()
	if b == 0 && in.atStreamEnd() {
		for b == 0 && err == nil {
			b, err = in.Reader.ReadByte()
		}
	}
	in.high, in.low = in.high<<8|in.low>>56, in.low<<8|uint64(b)
	return b, err
}

// atStreamEnd reports whether the last bits were the magic, 32 of checksum, and up to 7 of filling.
func (in *bzip2Input) atStreamEnd() bool {
	for shift := 32; shift < 40; shift++ {
		if (in.high<<(64-shift)|in.low>>shift)&(1<<48-1) == bzip2EndMagic {
			return true
		}
	}
	return false
}
