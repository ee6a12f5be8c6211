package follow

import (
	"bytes"
	"errors"
	"io"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// endBytes is how much of each end of a file is compared to tell that it has only grown.
const endBytes = 1 << 10

// A liveFile is the file at the log's own path, and the proof that it was not truncated since.
type liveFile struct {
	*source.Text
	ends []byte
}

// openLive returns nil while the path is missing.
func (f *Follower) openLive(opt source.Options) (*liveFile, error) {
	file, _, err := f.ws.OpenPath(f.name.Abs)
	if err != nil {
		if fault.HintOf(err) == fault.Missing {
			err = nil
		}
		return nil, err
	}
	live := new(liveFile)
	if live.ends, err = endsOf(file, file.Stamp().Size); err != nil {
		_ = file.Close() // only read
		return nil, err
	}
	if live.Text, err = source.New(file, opt); err != nil {
		return nil, err
	}
	return live, nil
}

func (l *liveFile) close() {
	if l != nil {
		_ = l.Close() // only read
	}
}

func (l *liveFile) is(id osfile.ID) bool { return l != nil && l.Stamp().ID == id }

// verify fails if the file has done anything but grow since it was opened.
func (l *liveFile) verify() error {
	if l == nil {
		return nil
	}
	ends, err := endsOf(l.File(), l.Stamp().Size)
	if err == nil && !bytes.Equal(ends, l.ends) {
		return errMoving
	}
	return err
}

// endsOf returns both ends of a file's first size stored bytes.
func endsOf(f *osfile.File, size int64) ([]byte, error) {
	n := min(size, endBytes)
	ends := make([]byte, 2*n)
	if _, err := f.ReadAt(ends[:n], 0); err != nil {
		return nil, err
	}
	_, err := f.ReadAt(ends[n:], size-n)
	return ends, err
}

// beginsWith reports whether f holds all of part at its start, as far as their ends show.
func beginsWith(f, part *osfile.File) (bool, error) {
	want, err := endsOf(part, part.Stamp().Size)
	if err != nil {
		return false, err
	}
	got, err := endsOf(f, part.Stamp().Size)
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return err == nil && bytes.Equal(got, want), err
}
