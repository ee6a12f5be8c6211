package follow

import (
	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A liveFile is the file at the log's own path, and the proof that it was not truncated since.
type liveFile struct {
	*source.Text
	guard osfile.Guard
}

// openLive returns nil while the path is missing.
func (f *Follower) openLive(path string) (*liveFile, error) {
	file, _, err := archive.OpenPath(f.ws, path, f.opt)
	if err != nil {
		if fault.HintOf(err) == fault.Missing {
			err = nil
		}
		return nil, err
	}
	live := new(liveFile)
	if live.guard, err = file.Guard(); err != nil {
		_ = file.Close() // only read
		return nil, err
	}
	if live.Text, err = source.New(file, f.opt); err != nil {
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
	return l.guard.Check()
}

// beginsWith reports whether f holds all of part at its start, as far as their ends show.
func beginsWith(f, part *osfile.File) (bool, error) {
	want, err := osfile.FingerprintOf(part, part.Stamp().Size)
	if err != nil {
		return false, err
	}
	return want.Matches(f, part.Stamp().Size)
}
