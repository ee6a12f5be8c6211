package cursor

import (
	"errors"
	"io"

	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A Mark is an offset in one file's text. It is recognised by the text before it, so it survives
// appends, renames, copies and compression.
type Mark struct {
	ID      osfile.ID
	Offset  int64
	MtimeNS int64 // the file's, when the mark was made

	before osfile.Fingerprint // of the text before Offset
}

// MarkAt marks an offset that lies within t or at its end.
func MarkAt(t *source.Text, offset int64) (Mark, error) {
	before, err := osfile.FingerprintOf(t.Unmasked(), offset)
	if errors.Is(err, io.EOF) {
		err = osfile.Changed(t.Path(), t.Stamp(), t.Stamp(), "its text ends before the place just read, so repeat the call")
	}
	return Mark{t.Stamp().ID, offset, t.Stamp().MtimeNS, before}, err
}

// Holds reports whether t has the text that came before the mark, whichever file t is.
func (m Mark) Holds(t *source.Text) (bool, error) { return m.before.Matches(t.Unmasked(), m.Offset) }

// MayBegin reports whether t could be a copy of the marked file that stops short of the mark.
func (m Mark) MayBegin(t *source.Text) (bool, error) {
	head, err := osfile.HashHead(t.Unmasked(), m.Offset)
	if errors.Is(err, io.EOF) {
		return true, nil
	}
	return head == m.before.Head, err
}

// Mark adds a mark.
func (w *Writer) Mark(m Mark) {
	w.Uint(m.ID.Dev)
	w.Uint(m.ID.Ino)
	w.Uint(uint64(m.Offset))
	w.Int(m.MtimeNS)
	w.hash(m.before.Head)
	w.hash(m.before.Tail)
}

// Mark reads a mark.
func (r *Reader) Mark() Mark {
	return Mark{
		ID:     osfile.ID{Dev: r.Uint(), Ino: r.Uint()},
		Offset: r.Count(), MtimeNS: r.Int(), before: osfile.Fingerprint{Head: r.hash(), Tail: r.hash()},
	}
}
