package cursor

import (
	"bytes"
	"errors"
	"io"

	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

const (
	// The head is the first line, up to headBytes, so that even a short copy of a file has it.
	headBytes = 256
	tailBytes = 4 << 10
)

// A Mark is a place in one file's text. It is recognised by the text before it, so it survives
// appends, renames, copies and compression.
type Mark struct {
	ID      osfile.ID
	Offset  int64
	MtimeNS int64 // the file's, when the mark was made

	head, tail uint32 // hashes of the first and the last bytes before Offset
}

// MarkAt marks an offset that lies within t or at its end.
func MarkAt(t *source.Text, offset int64) (Mark, error) {
	m := Mark{ID: t.Stamp().ID, Offset: offset, MtimeNS: t.Stamp().MtimeNS}
	var err error
	if m.head, err = m.hashHead(t); err == nil {
		m.tail, err = m.hashTail(t)
	}
	if errors.Is(err, io.EOF) {
		err = osfile.Changed(t.Path(), t.Stamp(), t.Stamp(), "its text ends before the place just read, so repeat the call")
	}
	return m, err
}

// Holds reports whether t has the text that came before the mark, whichever file t is.
func (m Mark) Holds(t *source.Text) (bool, error) {
	sum, err := m.hashHead(t)
	holds := err == nil && sum == m.head
	if holds {
		sum, err = m.hashTail(t)
		holds = err == nil && sum == m.tail
	}
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return holds, err
}

// MayBegin reports whether t could be a copy of the marked file that stops short of the mark.
func (m Mark) MayBegin(t *source.Text) (bool, error) {
	sum, err := m.hashHead(t)
	if errors.Is(err, io.EOF) {
		return true, nil
	}
	return sum == m.head, err
}

// hashHead fails with io.EOF if the text ends before the head does.
func (m Mark) hashHead(t *source.Text) (uint32, error) {
	b := make([]byte, min(m.Offset, headBytes))
	n, err := t.ReadAt(b, 0)
	if i := bytes.IndexByte(b[:n], '\n'); i >= 0 {
		return hash(b[:i+1]), nil
	}
	if n < len(b) {
		return 0, err
	}
	return hash(b), nil
}

// hashTail fails with io.EOF if the text ends before the mark.
func (m Mark) hashTail(t *source.Text) (uint32, error) {
	b := make([]byte, min(m.Offset, tailBytes))
	if n, err := t.ReadAt(b, m.Offset-int64(len(b))); n < len(b) {
		return 0, err
	}
	return hash(b), nil
}

// Mark adds a mark.
func (w *Writer) Mark(m Mark) {
	w.Uint(m.ID.Dev)
	w.Uint(m.ID.Ino)
	w.Uint(uint64(m.Offset))
	w.Int(m.MtimeNS)
	w.hash(m.head)
	w.hash(m.tail)
}

// Mark reads a mark.
func (r *Reader) Mark() Mark {
	return Mark{
		ID:     osfile.ID{Dev: r.Uint(), Ino: r.Uint()},
		Offset: r.Count(), MtimeNS: r.Int(), head: r.hash(), tail: r.hash(),
	}
}
