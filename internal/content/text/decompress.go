package text

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/gunzip"
)

// A Decompressor reads a compressed file's content. Damage ends it with a plain io.EOF, after all that
// could be read. Its other errors are those of its input. It needs no closing.
type Decompressor struct {
	compression string
	input       watchedReader
	content     io.Reader
	produced    int64
	ended       bool
	damage      string
}

// Decompress reads nothing yet. With None, the content is the input.
func Decompress(stored io.Reader, compression string) *Decompressor {
	return &Decompressor{compression: compression, input: watchedReader{r: stored}}
}

// Damage says, once the content has ended, what is wrong with the file, for Damaged. It is ""
// for a sound one.
func (d *Decompressor) Damage() string { return d.damage }

// unsupportedPrefix starts the Damage of a file that is sound, but beyond this package.
const unsupportedPrefix = "is compressed with "

// Damaged is the failure that reports a Decompressor's Damage.
func Damaged(path, damage string) error {
	if strings.HasPrefix(damage, unsupportedPrefix) {
		return fault.New(fault.CorruptArchive, "%s %s; decompress it first with xz -d", path, damage)
	}
	return fault.New(fault.CorruptArchive, "%s %s; only what could be decompressed was read, so get a sound copy for the rest", path, damage)
}

// AppendPoint appends a restart point for Restart. The content must be gzip's, and have begun. If it
// has ended, nothing is appended.
func (d *Decompressor) AppendPoint(dst []byte) []byte {
	if inflater, ok := d.content.(*gunzip.Reader); ok {
		return inflater.AppendPoint(dst)
	}
	return dst
}

// Resume makes a gzip's Decompressor that has read nothing go on from a restart point in file.
func (d *Decompressor) Resume(file io.ReaderAt, point []byte) error {
	d.input.file = file
	inflater, err := gunzip.Resume(&d.input, point)
	if err == nil {
		d.content = inflater
	}
	return err
}

func (d *Decompressor) Read(p []byte) (n int, err error) {
	if !d.ended && d.content == nil {
		d.content, err = d.open()
	}
	if !d.ended && err == nil {
		n, err = d.content.Read(p)
		if err == nil {
			d.produced += int64(n)
			return n, nil
		}
	}
	if inflater, ok := d.content.(*gunzip.Reader); ok {
		inflater.Release()
	}
	d.ended, d.content = true, nil
	filter, unsupported := errors.AsType[xzFilterError](err)
	switch {
	case d.input.failure != nil:
		return n, d.input.failure
	case unsupported:
		d.damage = unsupportedPrefix + filter.Error() + ", which is not supported"
	case errors.Is(err, io.ErrUnexpectedEOF):
		d.damage = "is a " + d.compression + " archive that is cut off or still being written"
	case err != nil && !errors.Is(err, io.EOF):
		d.damage = "is a damaged " + d.compression + " archive (" + err.Error() + ")"
	}
	return n, io.EOF
}

func (d *Decompressor) open() (io.Reader, error) {
	if d.compression == Gzip {
		return gunzip.NewReader(&d.input), nil
	}
	input := bufio.NewReaderSize(&d.input, 64<<10)
	switch d.compression {
	case Bzip2:
		return newBzip2Reader(input), nil
	case XZ:
		return &xzReader{input: countingReader{r: input}}, nil
	case Zstd:
		// With a concurrency of 1 it starts no goroutine, and reads no further than it must.
		return zstd.NewReader(input, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxHistoryBytes),
			zstd.WithDecoderMaxMemory(maxHistoryBytes))
	}
	return input, nil
}

// A watchedReader tells a failure of the disk from damage to the file.
type watchedReader struct {
	r       io.Reader
	file    io.ReaderAt // in place of r, after Resume
	count   int64
	failure error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	return w.note(w.r.Read(p))
}

func (w *watchedReader) ReadAt(p []byte, off int64) (int, error) {
	return w.note(w.file.ReadAt(p, off))
}

func (w *watchedReader) note(n int, err error) (int, error) {
	w.count += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		w.failure = err
	}
	return n, err
}

var errTrailing = gunzip.ErrTrailing

// skipPadding skips NULs. It returns io.EOF if nothing else is left.
func skipPadding(r *bufio.Reader) error {
	for {
		b, err := r.ReadByte()
		if err != nil {
			return err
		}
		if b != 0 {
			return r.UnreadByte()
		}
	}
}

// unexpected is for reads that a sound file cannot end before.
func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
