package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"golang.org/x/text/transform"

	"github.com/rapidread/rapidread/internal/content/gunzip"
)

// A Restarter reads a text, and can say at any time how to restart at the place it has reached.
type Restarter interface {
	io.Reader
	// AppendPoint appends a restart point, from which Restart gives what the next Read would.
	AppendPoint(dst []byte) []byte
	// Release lets another Restarter use this one's memory.
	Release()
}

// statelessEncodings can be decoded from the start of any character.
var statelessEncodings = []string{UTF8, UTF16LE, UTF16BE, UTF32LE, UTF32BE, GB18030, ShiftJIS, Windows1252}

// Appendable reports whether a file that must be decoded keeps its text, but for the last
// UnsettledBytes, when it is appended to. Its restart points then stay valid too.
func (f Format) Appendable() bool {
	return f.Compression == None && !f.Plain() && slices.Contains(statelessEncodings, f.Encoding)
}

// UnsettledBytes is more than the text of a half-written character, or of a \r that awaits its \n.
const UnsettledBytes = 32

// Restartable reports whether Restart can read the format.
func (f Format) Restartable() bool {
	return f.Appendable() || f.Compression == Gzip && (f.Encoding == UTF8 || f.Encoding == Raw) && !f.CROnly
}

var errBadPoint = errors.New("invalid restart point")

// Restart reads the text of a stored file from a restart point on, or from its start if the point
// is empty.
func Restart(file io.ReaderAt, f Format, point []byte) (Restarter, error) {
	switch {
	case !f.Restartable():
		return nil, errBadPoint
	case f.Compression == None:
		return restartTranscoder(file, f, point)
	case len(point) > 0:
		return gunzip.Resume(file, point)
	}
	inflater := gunzip.NewReader(io.NewSectionReader(file, 0, 1<<62))
	return gzipFromStart{inflater, Decode(inflater, f)}, nil
}

// gzipFromStart drops the BOM.
type gzipFromStart struct {
	*gunzip.Reader
	text io.Reader
}

func (g gzipFromStart) Read(p []byte) (int, error) { return g.text.Read(p) }

const (
	// pieceBytes is how much of the file a transcoder decodes at a time.
	pieceBytes = 16 << 10
	// peekBytes holds a character that the piece's end cuts, and the one after it.
	peekBytes = 16
)

// A transcoder decodes an Appendable file piece by piece. Its restart point is two varints: where
// the present piece starts in the file, and how much of the piece's text has been read.
type transcoder struct {
	file    io.ReaderAt
	decoder transform.Transformer
	crOnly  bool

	start, end int64 // of the piece, in the file
	last       bool
	piece      []byte
	read       int

	stored  [pieceBytes + peekBytes]byte
	decoded [len(replacement) * (pieceBytes + peekBytes)]byte
}

var transcoders = sync.Pool{New: func() any { return new(transcoder) }}

func restartTranscoder(file io.ReaderAt, f Format, point []byte) (Restarter, error) {
	var start, read uint64
	if len(point) > 0 {
		fields := bytes.NewReader(point)
		var startErr, readErr error
		start, startErr = binary.ReadUvarint(fields)
		read, readErr = binary.ReadUvarint(fields)
		if startErr != nil || readErr != nil || start > 1<<62 || read > uint64(len(transcoder{}.decoded)) {
			return nil, errBadPoint
		}
	}
	t := transcoders.Get().(*transcoder)
	t.file, t.decoder, t.crOnly = file, transform.Nop, f.CROnly
	t.start, t.end, t.last, t.piece, t.read = int64(start), int64(start), false, nil, 0
	if f.Encoding != UTF8 {
		t.decoder = newTransformer(f.Encoding)
	}
	_, err := io.CopyN(io.Discard, t, int64(read))
	return t, err
}

func (t *transcoder) AppendPoint(dst []byte) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(dst, uint64(t.start)), uint64(t.read))
}

func (t *transcoder) Release() {
	t.file = nil
	transcoders.Put(t)
}

func (t *transcoder) Read(p []byte) (int, error) {
	for t.read == len(t.piece) {
		if t.last {
			return 0, io.EOF
		}
		if err := t.nextPiece(); err != nil {
			return 0, err
		}
	}
	n := copy(p, t.piece[t.read:])
	t.read += n
	return n, nil
}

func (t *transcoder) nextPiece() error {
	n, err := t.file.ReadAt(t.stored[:], t.end)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	t.last = n < len(t.stored)
	stored := t.stored[:n]
	if !t.last {
		stored = stored[:pieceBytes]
	}
	// With room for all, a decoder stops only at a character that is cut off.
	wrote, used, _ := t.decoder.Transform(t.decoded[:], stored, t.last)
	if t.crOnly {
		peeked, _, _ := t.decoder.Transform(t.decoded[wrote:], t.stored[used:n], t.last)
		_, _, _ = crToLF{}.Transform(t.decoded[:], t.decoded[:wrote+peeked], true) // in place, so all fits
	}
	t.start, t.end, t.piece, t.read = t.end, t.end+int64(used), t.decoded[:wrote], 0
	if t.start == 0 {
		t.piece = bytes.TrimPrefix(t.piece, []byte(utf8BOM))
	}
	return nil
}
