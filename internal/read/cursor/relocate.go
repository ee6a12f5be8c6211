package cursor

import (
	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/rotation"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// relocateAttempts bounds how often a search starts over because files moved during it.
const relocateAttempts = 5

// Relocate opens the file in which m was made when it stood at path, wherever in that directory
// rotation has taken it since. If it is gone, Relocate fails with file_changed.
func Relocate(ws *workspace.Workspace, path string, m Mark, opt source.Options) (*source.Text, error) {
	t, actual, err := m.openUnmoved(ws, path, opt)
	if t != nil || err != nil {
		return t, err
	}
	for range relocateAttempts {
		var set *rotation.Set
		if set, err = rotation.List(ws, path); err == nil {
			t, _, err = m.Find(set, opt)
		}
		if fault.HintOf(err) != fault.FileChanged {
			break
		}
	}
	if t != nil || err != nil && fault.HintOf(err) != fault.Missing {
		return t, err
	}
	return nil, osfile.Changed(path, osfile.Stamp{Size: m.Offset, MtimeNS: m.MtimeNS}, actual,
		"it was rewritten, truncated or removed since the cursor was made, so start again without the cursor")
}

// openUnmoved opens path if that is still the marked file and still holds the mark. Otherwise it
// returns no text, and the stamp of what is there now, if anything is.
func (m Mark) openUnmoved(ws *workspace.Workspace, path string, opt source.Options) (*source.Text, osfile.Stamp, error) {
	f, _, err := ws.OpenPath(path)
	if err != nil {
		if fault.HintOf(err) == fault.Missing {
			err = nil
		}
		return nil, osfile.Stamp{}, err
	}
	stamp := f.Stamp()
	if stamp.ID != m.ID {
		return nil, stamp, f.Close()
	}
	t, err := m.textIfHolds(f, opt)
	return t, stamp, err
}

// Find opens the file of the set that holds m. It returns no text if none does.
func (m Mark) Find(set *rotation.Set, opt source.Options) (*source.Text, rotation.File, error) {
	for candidate := range set.Candidates(m.ID, m.MtimeNS) {
		// With no text before the mark, any file would hold it.
		if m.Offset == 0 && candidate.Stamp.ID != m.ID && !candidate.Live {
			continue
		}
		f, err := set.Open(candidate)
		if err != nil {
			return nil, rotation.File{}, err
		}
		t, err := m.textIfHolds(f, opt)
		if t != nil || err != nil && fault.HintOf(err) != fault.CorruptArchive {
			return t, candidate, err
		}
	}
	return nil, rotation.File{}, nil
}

// textIfHolds takes over f.
func (m Mark) textIfHolds(f *osfile.File, opt source.Options) (*source.Text, error) {
	t, err := source.New(f, opt)
	if err != nil {
		return nil, err
	}
	if holds, err := m.Holds(t); !holds {
		_ = t.Close() // only read
		return nil, err
	}
	return t, nil
}
