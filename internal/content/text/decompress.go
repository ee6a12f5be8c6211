package text

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// A Decompressor reads an archive's content. Damage ends it with a plain io.EOF, after all that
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

// Damage says, once the content has ended, what is wrong with the archive, for Damaged. It is ""
// for a sound one.
func (d *Decompressor) Damage() string { return d.damage }

// Damaged is the failure that reports a Decompressor's Damage.
func Damaged(path, damage string) error {
	return fault.New(fault.CorruptArchive, "%s %s; only what could be decompressed was read, so get a sound copy for the rest", path, damage)
}

func (d *Decompressor) Read(p []byte) (n int, err error) {
	if !d.ended && d.content == nil {
		d.content, err = d.open()
	}
	if !d.ended && err == nil {
		if n, err = d.content.Read(p); err == nil {
			d.produced += int64(n)
			return n, nil
		}
	}
	d.ended, d.content = true, nil
	switch {
	case d.input.failure != nil:
		return n, d.input.failure
	case errors.Is(err, io.ErrUnexpectedEOF):
		d.damage = "is a " + d.compression + " archive that is cut off or still being written"
	case err != nil && !errors.Is(err, io.EOF):
		d.damage = "is a damaged " + d.compression + " archive (" + err.Error() + ")"
	}
	return n, io.EOF
}

func (d *Decompressor) open() (io.Reader, error) {
	input := bufio.NewReaderSize(&d.input, 64<<10)
	switch d.compression {
	case Gzip:
		return &gzipMembers{input: input}, nil
	case Bzip2:
		return bzip2.NewReader(input), nil
	case XZ:
		return &xzReader{input: countingReader{r: input}}, nil
	case Zstd:
		// With a concurrency of 1 it starts no goroutine, and reads no further than it must.
		return zstd.NewReader(input, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxHistoryBytes),
			zstd.WithDecoderMaxMemory(maxHistoryBytes))
	}
	return input, nil
}

// A watchedReader tells a failure of the disk from one of the archive.
type watchedReader struct {
	r       io.Reader
	count   int64
	failure error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	w.count += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		w.failure = err
	}
	return n, err
}

var errTrailing = errors.New("other data follows its end")

// gzipMembers reads one member after another, and like gzip itself ignores padding of NULs.
type gzipMembers struct {
	input  *bufio.Reader
	member gzip.Reader
	inside bool
}

func (g *gzipMembers) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if !g.inside {
			if err := g.nextMember(); err != nil {
				return 0, err
			}
		}
		if n, err = g.member.Read(p); errors.Is(err, io.EOF) {
			g.inside, err = false, nil
		}
	}
	return n, err
}

func (g *gzipMembers) nextMember() error {
	if err := skipPadding(g.input); err != nil {
		return err
	}
	if magic, _ := g.input.Peek(len(gzipMagic)); !bytes.HasPrefix([]byte(gzipMagic), magic) {
		return errTrailing
	}
	if err := g.member.Reset(g.input); err != nil {
		return unexpected(err)
	}
	g.member.Multistream(false)
	g.inside = true
	return nil
}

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

// unexpected is for reads that an archive cannot end before.
func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
