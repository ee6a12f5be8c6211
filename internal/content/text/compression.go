package text

import (
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
)

const (
	// maxHistoryBytes bounds what a decompressor keeps of its output. It is also the bound of the
	// zstd command, and twice what xz -9 needs.
	maxHistoryBytes = 128 << 20
	// usualHistoryBytes is assumed where the first header does not tell.
	usualHistoryBytes = 8 << 20

	// magicBytes is enough for compressionOf.
	magicBytes = 10
	gzipMagic  = "\x1f\x8b\x08"
	zstdMagic  = "\x28\xb5\x2f\xfd"
)

// A Header is what a compressed file's first header says.
type Header struct {
	// HistoryBytes is about the memory that its decompressor takes.
	HistoryBytes int64
	// leastBytes is how long its content is at least.
	leastBytes int64
}

// Check refuses a file whose header is past a limit.
func (h Header) Check(path string, storedBytes int64) error {
	if h.HistoryBytes > maxHistoryBytes {
		return fault.New(fault.TooLarge, "%s takes %d MiB of memory to decompress, and the limit is %d; decompress it first",
			path, h.HistoryBytes>>20, maxHistoryBytes>>20)
	}
	return CheckSize(path, storedBytes, h.leastBytes)
}

// MaxSize returns the most text that a file of the given size may decode to.
func MaxSize(storedBytes int64) int64 {
	byRatio := min(storedBytes, limits.DecodedBytes) * limits.BombRatio
	return min(max(byRatio, limits.BombFloorBytes), limits.DecodedBytes)
}

// CheckSize refuses a text that is longer than MaxSize.
func CheckSize(path string, storedBytes, textBytes int64) error {
	if textBytes <= MaxSize(storedBytes) {
		return nil
	}
	return fault.New(fault.TooLarge, "%s decodes to more than %d MiB, the limit for a file of %d bytes; save it as plain UTF-8 first",
		path, MaxSize(storedBytes)>>20, storedBytes)
}

func compressionOf(head []byte) string {
	has := func(at int, magic string) bool {
		return len(head) >= at+len(magic) && string(head[at:at+len(magic)]) == magic
	}
	switch {
	case has(0, gzipMagic):
		return Gzip
	case has(0, zstdMagic), has(1, "\x2a\x4d\x18") && head[0]&0xf0 == 0x50: // or a skippable frame
		return Zstd
	case has(0, xzMagic):
		return XZ
	case has(0, "BZh") && (has(4, "1AY&SY") || has(4, "\x17\x72\x45\x38\x50\x90")): // a block, or the end
		return Bzip2
	}
	return None
}

// ReadHeader reads the Header of a file whose compression is known.
func ReadHeader(file io.ReaderAt, compression string) (Header, error) {
	if compression == Gzip {
		return readHeader(nil, Gzip), nil
	}
	head := make([]byte, quick.head)
	n, err := file.ReadAt(head, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return readHeader(head[:n], compression), err
}

func readHeader(head []byte, compression string) Header {
	switch compression {
	case Gzip:
		return Header{HistoryBytes: 192 << 10}
	case Bzip2:
		return Header{HistoryBytes: 4 << 20}
	case XZ:
		return Header{HistoryBytes: xzHistoryBytes(head)}
	}
	var frame zstd.Header
	if frame.Decode(head) != nil || frame.Skippable {
		return Header{HistoryBytes: usualHistoryBytes}
	}
	content := int64(min(frame.FrameContentSize, 1<<62))
	if frame.SingleSegment {
		return Header{HistoryBytes: content, leastBytes: content}
	}
	return Header{HistoryBytes: int64(frame.WindowSize), leastBytes: content}
}

// readsAsText reports whether lines of text follow a magic number of compression. That is rare:
// either the format stores them uncompressed, or the file is text that happens to begin so.
func readsAsText(head []byte) bool {
	body := sample{head[min(len(head), magicBytes):min(len(head), 4<<10)]}
	return body.contains('\n') && body.cleanUTF8() && !body.looksBinary()
}

// onlyLooksCompressed decides between those two cases, by trying. head is the whole file or its
// first wholeBytes.
func onlyLooksCompressed(head []byte, compression string) bool {
	d := Decompress(bytes.NewReader(head), compression)
	enough := int64(len(head) / 3)
	n, _ := io.CopyN(io.Discard, d, enough) // a failure shows as damage
	return n < enough && d.Damage() != ""
}
