package sieve

import (
	"bytes"
	"io"
	"slices"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// Tests shrink these.
var (
	// readBytes stays in a core's cache between the read and the scan.
	readBytes = 256 << 10
	// longLineBytes is the length from which a line is spooled rather than kept in memory.
	longLineBytes = 4 << 20
	// heldBytes bounds the lines that wait in memory to be context of a later match.
	heldBytes = 16 << 20
)

// A block is some whole lines, or else one line that is too long for memory.
type block struct {
	lines  []byte
	long   *spool
	offset int64
}

// A blockReader cuts a stream into blocks. It returns a line as soon as its end has arrived.
type blockReader struct {
	r      io.Reader
	buf    []byte
	used   int   // how much of buf has been returned
	offset int64 // of buf[used]
	err    error // what ended the stream
}

// next returns a block that is valid until the next call. The caller closes a long line.
func (b *blockReader) next() (block, error) {
	b.buf, b.used = append(b.buf[:0], b.buf[b.used:]...), 0
	for searched := 0; ; b.read() {
		if last := scan.LastNewline(b.buf[searched:]); last >= 0 {
			return b.take(searched + last + 1), nil
		}
		switch searched = len(b.buf); {
		case searched >= longLineBytes:
			return b.spoolLine()
		case b.err != nil && searched > 0:
			return b.take(searched), nil
		case b.err != nil:
			return block{}, b.err
		}
	}
}

func (b *blockReader) read() {
	b.buf = slices.Grow(b.buf, readBytes)
	var n int
	n, b.err = b.r.Read(b.buf[len(b.buf) : len(b.buf)+readBytes])
	b.buf = b.buf[:len(b.buf)+n]
}

func (b *blockReader) take(n int) block {
	taken := block{lines: b.buf[:n], offset: b.offset}
	b.used, b.offset = n, b.offset+int64(n)
	return taken
}

// spoolLine moves the line that fills the buffer, and the rest of it, to a spool.
func (b *blockReader) spoolLine() (block, error) {
	line, err := newSpool()
	if err != nil {
		return block{}, err
	}
	start := b.offset
	for {
		text, _, ended := bytes.Cut(b.buf, newline)
		if err := line.write(text); err != nil {
			line.close()
			return block{}, err
		}
		b.offset += int64(len(text))
		if ended {
			line.dropFinalCR()
			b.used, b.offset = len(text)+1, b.offset+1
			break
		}
		if b.buf = b.buf[:0]; b.err != nil {
			break
		}
		b.read()
	}
	return block{long: line, offset: start}, nil
}

var newline = []byte{'\n'}

// cutLine splits off the first line's text.
func cutLine(lines []byte) (text, rest []byte) {
	text, rest, ended := bytes.Cut(lines, newline)
	if ended {
		text = bytes.TrimSuffix(text, []byte{'\r'})
	}
	return text, rest
}

// lastLineStart returns where the last of some lines starts.
func lastLineStart(lines []byte) int { return scan.LastNewline(lines[:len(lines)-1]) + 1 }
