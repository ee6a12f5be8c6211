package rotation

import (
	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// findAttempts bounds how often Find starts over because files moved while it looked.
const findAttempts = 5

// A Wanted describes a file that may have been renamed, copied or compressed since it was last seen.
type Wanted struct {
	ID      osfile.ID
	MtimeNS int64
	// Accept reports whether a candidate is the file. It takes over f, and keeps it only if so.
	Accept func(candidate File, f *osfile.File) (bool, error)
}

// Find offers the set's files to w.Accept, likeliest first, and returns the one that it accepts.
func (s *Set) Find(w Wanted) (_ File, found bool, _ error) {
	for candidate := range s.Candidates(w.ID, w.MtimeNS) {
		f, err := s.Open(candidate)
		if err != nil {
			return File{}, false, err
		}
		found, err := w.Accept(candidate, f)
		if found || err != nil && fault.HintOf(err) != fault.CorruptArchive {
			return candidate, found, err
		}
	}
	return File{}, false, nil
}

// Find is Set.Find among the files that rotation made of path.
func Find(ws *workspace.Workspace, path string, w Wanted) (found bool, err error) {
	for range findAttempts {
		var set *Set
		set, err = List(ws, path)
		if err == nil {
			_, found, err = set.Find(w)
		}
		if fault.HintOf(err) != fault.FileChanged {
			break
		}
	}
	if fault.HintOf(err) == fault.Missing {
		return false, nil
	}
	return found, err
}

// Reopen opens a file that a listing saw at path, and that has since left that name. If no rotated
// files lie beside the path, the file was just saved anew, and Reopen opens the new one. Otherwise,
// if it is gone, Reopen fails with file_changed.
func Reopen(ws *workspace.Workspace, path string, listed osfile.Stamp) (*osfile.File, error) {
	var moved *osfile.File
	rotated := false
	found, err := Find(ws, path, Wanted{listed.ID, listed.MtimeNS, func(candidate File, f *osfile.File) (bool, error) {
		if (osfile.Version{Stamp: listed}).SameFile(f.Version()) {
			moved = f
			return true, nil
		}
		rotated = rotated || !candidate.Live
		return false, f.Close()
	}})
	if found {
		return moved, nil
	}
	if err == nil && !rotated {
		if successor, _, err := ws.OpenPath(path); err == nil {
			return successor, nil
		}
	}
	return nil, osfile.Changed(path, listed, osfile.Stamp{}, "it was removed or replaced during the search, so search again")
}
