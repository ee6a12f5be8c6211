// Package redact turns each byte of a secret into an asterisk. Lengths and line ends never change,
// so offsets and line numbers stay true of the stored file.
//
// Each rule starts from a mark that precedes its secret, such as a token's prefix or a field's
// "=", and looks at most reach bytes ahead. So any part of a text can be masked from that part and
// its surroundings alone, and comes out the same however the text is cut.
package redact

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

const (
	// Mask takes the place of each byte of a secret.
	Mask = '*'
	// reach is the length of the longest secret. The largest private keys take about 13 KiB.
	reach = 64 << 10
	// lookBack is how far a rule looks behind its mark, for the name of a field.
	lookBack = 256
)

// InPlace masks the secrets in a whole text.
func InPlace(text []byte) error {
	_, err := NewReader(bytes.NewReader(text)).ReadAt(text, 0) // it reads all before it writes
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// A Reader masks what it reads from a text. It is safe for concurrent use if that text is.
type Reader struct {
	text    io.ReaderAt
	columns func() (table, error)
}

// NewReader returns a Reader of text.
func NewReader(text io.ReaderAt) *Reader {
	return &Reader{text, sync.OnceValues(func() (table, error) { return readHeader(text) })}
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// ReadAt implements io.ReaderAt.
func (r *Reader) ReadAt(p []byte, off int64) (int, error) {
	columns, err := r.columns()
	if err != nil {
		return 0, err
	}
	before := int(min(off, reach+lookBack))
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	size := before + len(p) + reach
	if cap(*buffer) < size {
		*buffer = make([]byte, size)
	}
	n, err := r.text.ReadAt((*buffer)[:size], off-int64(before))
	if n < before+len(p) && !errors.Is(err, io.EOF) {
		return 0, err
	}
	text := (*buffer)[:n]
	got := copy(p, text[min(before, n):])
	(&scanner{text: text, out: p[:got], outAt: before, offset: off - int64(before), columns: columns}).scan()
	if got < len(p) {
		return got, io.EOF
	}
	return got, nil
}

// A scanner finds the secrets in text, and masks them in out, which is a copy of text from outAt on.
type scanner struct {
	text    []byte
	out     []byte
	outAt   int
	offset  int64 // of text in the file
	columns table

	// These say how far a bare value and each shape of token have been followed. A mark before that
	// would lead to the same end, and passing it over keeps the time linear.
	bareEnd  int
	tokenEnd [len(tokens)]int
}

// marks is true for each pair of bytes at which a rule may start.
var marks = func() (m [256][256]bool) {
	for next := range 256 {
		for _, c := range []byte("=:>\n") {
			m[c][next] = true
		}
	}
	m['-']['-'] = true
	for _, t := range tokens {
		m[t.prefix[0]][t.prefix[1]] = true
	}
	return m
}()

func (s *scanner) scan() {
	text := s.text[:min(len(s.text), s.outAt+len(s.out)+1)]
	for i := max(s.outAt-reach, 0); i+1 < len(text); i++ {
		if !marks[text[i]][text[i+1]] {
			continue
		}
		switch text[i] {
		case ':':
			s.urlPassword(i)
			s.field(i)
		case '=':
			s.field(i)
		case '>':
			s.element(i)
		case '-':
			s.privateKey(i)
			s.option(i)
		case '\n':
			s.row(i)
		default:
			s.token(i)
		}
	}
}

// ahead returns the text that a rule with its mark at i may look at, still indexed from the start.
func (s *scanner) ahead(i int) []byte { return s.text[:min(len(s.text), i+reach)] }

// mask masks the part of text[from:to] that out holds. The range has no line end.
func (s *scanner) mask(from, to int) {
	for i := max(from-s.outAt, 0); i < min(to-s.outAt, len(s.out)); i++ {
		s.out[i] = Mask
	}
}

// A class is a set of bytes.
type class [256]bool

func classOf(members string) *class {
	c := new(class)
	for i := range len(members) {
		c[members[i]] = true
	}
	return c
}

const (
	digits       = "0123456789"
	capitals     = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alphanumeric = digits + capitals + "abcdefghijklmnopqrstuvwxyz"
)

var (
	digit      = classOf(digits)
	alnum      = classOf(alphanumeric)
	blank      = classOf(" \t")
	lineEnd    = classOf("\r\n")
	whiteSpace = classOf(" \t\r\n")
)

// skip returns the first place from i on whose byte is not in the class.
func (c *class) skip(text []byte, i int) int {
	for i < len(text) && c[text[i]] {
		i++
	}
	return i
}

// find returns the first place from i on whose byte is in the class, or the text's length.
func (c *class) find(text []byte, i int) int {
	for i < len(text) && !c[text[i]] {
		i++
	}
	return i
}

// trim returns text without the bytes of the class at its end.
func (c *class) trim(text []byte) []byte {
	for len(text) > 0 && c[text[len(text)-1]] {
		text = text[:len(text)-1]
	}
	return text
}

func hasAt(text []byte, i int, prefix string) bool {
	return i+len(prefix) <= len(text) && string(text[i:i+len(prefix)]) == prefix
}
