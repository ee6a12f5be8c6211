package text

import (
	"bytes"
	"io"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// A Reader reads the text of a pipe.
type Reader struct {
	io.Reader
	// Encoding is the verdict so far, which a Read may change from UTF-8 to a legacy encoding.
	Encoding string
}

// NewReader returns the text of a pipe: decompressed, decoded and without its BOM. On a
// live pipe it waits for no more than the next line. Damaged compression ends with
// fault.CorruptArchive in place of io.EOF.
func NewReader(r io.Reader, name, encoding string) (*Reader, error) {
	encoding, err := CheckEncoding(encoding)
	if err != nil {
		return nil, err
	}
	input := newLookahead(r)
	if compression := sniffCompression(input); compression != None {
		if err := readHeader(input.held, compression).Check(name, 1<<62); err != nil {
			return nil, err
		}
		input = newLookahead(checkedDecompressor{Decompress(input, compression), name})
	}
	input.fillLine()
	guess := guessText(sample{input.held}, encoding)
	reader := &Reader{Encoding: guess.Format.Encoding}
	if encoding == "" && guess.Format.Plain() && !guess.Binary && guess.BOMBytes == 0 {
		reader.Reader = &undecided{input: input, encoding: &reader.Encoding}
	} else {
		reader.Reader = Decode(input, guess.Format)
	}
	return reader, nil
}

func sniffCompression(input *lookahead) string {
	// No magic number holds a \n.
	input.fillUntil(func() bool { return len(input.held) >= magicBytes || bytes.IndexByte(input.held, '\n') >= 0 })
	compression := compressionOf(input.held)
	if compression != None && readsAsText(input.held) {
		input.fillUntil(func() bool { return false })
		if onlyLooksCompressed(input.held, compression) {
			return None
		}
	}
	return compression
}

// A checkedDecompressor turns damage and the size limits into errors.
type checkedDecompressor struct {
	*Decompressor
	name string
}

func (c checkedDecompressor) Read(p []byte) (int, error) {
	n, err := c.Decompressor.Read(p)
	if c.damage != "" {
		return n, Damaged(c.name, c.damage)
	}
	if err == nil {
		err = CheckSize(c.name, c.input.count, c.produced)
	}
	return n, err
}

// A lookahead is a reader whose next bytes can be looked at.
type lookahead struct {
	r      io.Reader
	buffer []byte
	held   []byte
	err    error // what follows held
}

func newLookahead(r io.Reader) *lookahead {
	return &lookahead{r: r, buffer: make([]byte, wholeBytes)}
}

// fill reads once more, unless the input has ended or the buffer is full.
func (l *lookahead) fill() bool {
	if l.err != nil || len(l.held) == len(l.buffer) {
		return false
	}
	if cap(l.held) < len(l.buffer) {
		l.held = l.buffer[:copy(l.buffer, l.held)]
	}
	var n int
	n, l.err = l.r.Read(l.buffer[len(l.held):])
	l.held = l.buffer[:len(l.held)+n]
	return true
}

func (l *lookahead) fillUntil(enough func() bool) {
	for more := true; more && !enough(); {
		more = l.fill()
	}
}

// fillLine fills until a \n is held, and returns what is held up to the last one, or else all.
func (l *lookahead) fillLine() []byte {
	for searched := 0; ; {
		if i := scan.LastNewline(l.held[searched:]); i >= 0 {
			return l.held[:searched+i+1]
		}
		searched = len(l.held)
		if !l.fill() {
			return l.held
		}
	}
}

func (l *lookahead) Read(p []byte) (int, error) {
	if len(l.held) > 0 {
		n := copy(p, l.held)
		l.held = l.held[n:]
		return n, nil
	}
	if l.err != nil {
		return 0, l.err
	}
	return l.r.Read(p)
}

// undecided passes lines through until some tell their encoding. A pipe's first line is too
// little to go by, and ASCII reads the same in UTF-8 and the legacy encodings.
type undecided struct {
	input    *lookahead
	cleared  int       // how much of what input holds may pass
	decided  io.Reader // the rest
	encoding *string   // where the decision is recorded
}

func (u *undecided) Read(p []byte) (int, error) {
	if u.decided == nil && u.cleared == 0 {
		u.examine(u.input.fillLine())
	}
	if u.decided != nil {
		return u.decided.Read(p)
	}
	n, err := u.input.Read(p[:min(len(p), u.cleared)])
	u.cleared -= n
	return n, err
}

func (u *undecided) examine(lines []byte) {
	u.cleared = len(lines)
	s := sample{lines}
	valid, invalid := s.countUTF8()
	if valid > invalid {
		u.decided = u.input
	} else if invalid > valid && !s.looksBinary() {
		if encoding := guessLegacy(s, valid, invalid); encoding != UTF8 {
			u.decided, *u.encoding = Decode(u.input, Format{Encoding: encoding}), encoding
		}
	}
}
