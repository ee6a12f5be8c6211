package text

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"io"
	"slices"

	"github.com/ulikunitz/xz/lzma"
)

// The container is read here and only LZMA2 is left to the library, whose own reader allocates
// whatever dictionary a header asks for, up to 4 GiB, and takes a file that is cut off between
// two blocks for a whole one.
//
//	file   = (stream NUL*)+
//	stream = magic flags:2 crc32 block* index footer:12
//	block  = size:1 flags:1 [stored:varint] [content:varint] filter+ NUL* crc32 lzma2 NUL* check
//	filter = id:varint length:varint property*      LZMA2 comes last
//	index  = NUL count:varint (varint varint)* NUL* crc32
//
// NULs pad to a multiple of four bytes.
const (
	xzMagic       = "\xfd7zXZ\x00"
	xzHeaderBytes = 12
	xzFooterBytes = 12
)

var (
	errXZHeader   = errors.New("invalid header")
	errXZChecksum = errors.New("invalid checksum")
	errXZIndex    = errors.New("invalid index")
)

type xzReader struct {
	input    countingReader
	inStream bool
	check    hash.Hash // nil if the stream has none
	blocks   uint64
	block    io.Reader
}

// A countingReader counts from the start of a stream.
type countingReader struct {
	r     *bufio.Reader
	count int
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.count += n
	return n, err
}

func (c *countingReader) ReadByte() (byte, error) {
	c.count++
	return c.r.ReadByte()
}

func (c *countingReader) next(n int) ([]byte, error) {
	b := make([]byte, n)
	_, err := io.ReadFull(c, b)
	return b, unexpected(err)
}

// afterPadding returns the n bytes that follow the padding.
func (c *countingReader) afterPadding(n int) ([]byte, error) {
	b, err := c.next(-c.count&3 + n)
	return b[len(b)-n:], err
}

func (x *xzReader) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		switch {
		case !x.inStream:
			err = x.startStream()
		case x.block == nil:
			err = unexpected(x.startBlock())
		default:
			n, err = x.readBlock(p)
		}
	}
	return n, err
}

func (x *xzReader) startStream() error {
	if err := skipPadding(x.input.r); err != nil {
		return err
	}
	x.input.count = 0
	header, err := x.input.next(xzHeaderBytes)
	if err != nil {
		return err
	}
	flags, ok := bytes.CutPrefix(header, []byte(xzMagic))
	if !ok {
		return errTrailing
	}
	if !endsWithCRC(flags) {
		return errXZHeader
	}
	switch binary.BigEndian.Uint16(flags) {
	case 0:
		x.check = nil
	case 1:
		x.check = crc32.NewIEEE()
	case 4:
		x.check = crc64.New(crc64.MakeTable(crc64.ECMA))
	case 10:
		x.check = sha256.New()
	default:
		return errXZHeader
	}
	x.inStream, x.blocks = true, 0
	return nil
}

func (x *xzReader) startBlock() error {
	size, err := x.input.ReadByte()
	if err != nil {
		return err
	}
	if size == 0 {
		return x.endStream()
	}
	rest, err := x.input.next(4*int(size) + 3)
	if err != nil {
		return err
	}
	ahead, _ := x.input.r.Peek(x.input.r.Buffered()) // cannot fail
	header, err := parseXZBlockHeader(append([]byte{size}, rest...), ahead)
	if err != nil {
		return err
	}
	x.blocks++
	content, err := lzma.Reader2Config{DictCap: int(min(header.dictionaryBytes, maxHistoryBytes))}.NewReader2(&x.input)
	if err != nil {
		return err
	}
	x.block, err = undoXZFilters(content, header.filters)
	return err
}

func (x *xzReader) readBlock(p []byte) (int, error) {
	n, err := x.block.Read(p)
	if x.check != nil {
		x.check.Write(p[:n])
	}
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	var want []byte
	x.block = nil
	if x.check != nil {
		want = x.check.Sum(nil)
		if len(want) < sha256.Size {
			slices.Reverse(want) // CRCs are stored little-endian
		}
		x.check.Reset()
	}
	got, err := x.input.afterPadding(len(want))
	if err == nil && !bytes.Equal(got, want) {
		err = errXZChecksum
	}
	return n, err
}

// endStream reads the index and the footer, which matter only as proof that no block is missing.
func (x *xzReader) endStream() error {
	count, err := binary.ReadUvarint(&x.input)
	if err == nil && count != x.blocks {
		err = errXZIndex
	}
	for i := uint64(0); err == nil && i < 2*count; i++ {
		_, err = binary.ReadUvarint(&x.input)
	}
	if err != nil {
		return err
	}
	end, err := x.input.afterPadding(crc32.Size + xzFooterBytes)
	if err == nil && !bytes.HasSuffix(end, []byte("YZ")) {
		err = errXZIndex
	}
	x.inStream = false
	return err
}

func endsWithCRC(b []byte) bool {
	n := len(b) - crc32.Size
	return crc32.ChecksumIEEE(b[:n]) == binary.LittleEndian.Uint32(b[n:])
}

type xzBlockHeader struct {
	// dictionaryBytes is never more than the block's content, however much the header asks for.
	dictionaryBytes int64
	filters         []xzFilter // those that were applied before LZMA2
}

// parseXZBlockHeader is also given some of what follows the header.
func parseXZBlockHeader(header, ahead []byte) (xzBlockHeader, error) {
	if !endsWithCRC(header) {
		return xzBlockHeader{}, errXZHeader
	}
	flags, fields := header[1], bytes.NewBuffer(header[2:])
	content := lzma2ContentBytes(ahead)
	// A bad number leaves no LZMA2 filter to be found, so the errors need no checks of their own.
	if flags&0x40 != 0 {
		_, _ = binary.ReadUvarint(fields)
	}
	if flags&0x80 != 0 {
		declared, _ := binary.ReadUvarint(fields)
		content = min(content, declared)
	}
	filters := make([]xzFilter, flags&3+1)
	for i := range filters {
		id, _ := binary.ReadUvarint(fields)
		length, _ := binary.ReadUvarint(fields)
		filters[i] = xzFilter{id, fields.Next(int(min(length, uint64(len(header)))))}
	}
	last := filters[len(filters)-1]
	if last.id != xzLZMA2 || len(last.properties) != 1 {
		return xzBlockHeader{}, errXZHeader
	}
	asked, err := lzma.DecodeDictCap(last.properties[0])
	return xzBlockHeader{max(int64(min(uint64(asked), content)), lzma.MinDictCap), filters[:len(filters)-1]}, err
}

// lzma2ContentBytes adds up the chunks that b begins with. If b ends before they do, it returns
// more than any dictionary.
func lzma2ContentBytes(b []byte) (total uint64) {
	for len(b) >= 5 && b[0] != 0 {
		control, content := b[0], int(binary.BigEndian.Uint16(b[1:]))+1
		stored := 3 + content
		if control >= 0x80 { // compressed
			content += int(control&0x1f) << 16
			stored = 5 + int(binary.BigEndian.Uint16(b[3:])) + 1
		}
		if control >= 0xc0 { // with new properties
			stored++
		}
		total, b = total+uint64(content), b[min(stored, len(b)):]
	}
	if len(b) == 0 || b[0] != 0 {
		return 1 << 62
	}
	return total
}

func xzHistoryBytes(head []byte) int64 {
	if len(head) > xzHeaderBytes && head[xzHeaderBytes] != 0 {
		if end := xzHeaderBytes + 4*int(head[xzHeaderBytes]) + 4; end <= len(head) {
			if header, err := parseXZBlockHeader(head[xzHeaderBytes:end], head[end:]); err == nil {
				return header.dictionaryBytes
			}
		}
	}
	return usualHistoryBytes
}
