package cursor

import (
	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/rotation"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// Relocate opens the file in which m was made when it stood at path, wherever in that directory
// rotation has taken it since. If it is gone, Relocate fails with file_changed.
func Relocate(ws *workspace.Workspace, path string, m Mark, opt source.Options) (t *source.Text, err error) {
	wanted := m.wanted(opt, &t)
	var actual osfile.Stamp
	found := false
	f, _, err := archive.OpenPath(ws, path, opt)
	if err == nil {
		// Most often the file has not moved, and the directory need not be listed.
		actual = f.Stamp()
		if actual.ID == m.ID || archive.IsMember(actual.ID) && m.Offset > 0 {
			found, err = wanted.Accept(rotation.File{Live: true}, f)
		} else {
			err = f.Close()
		}
	}
	if !found && !archive.IsMember(m.ID) && (err == nil || fault.HintOf(err) == fault.Missing) {
		found, err = rotation.Find(ws, path, wanted)
	}
	if found || err != nil && fault.HintOf(err) != fault.Missing {
		return t, err
	}
	return nil, osfile.Changed(path, osfile.Stamp{Size: m.Offset, MtimeNS: m.MtimeNS}, actual,
		"it was rewritten, truncated or removed since the cursor was made, so start again without the cursor")
}

// Find opens the file of the set that holds m. It returns no text if none does.
func (m Mark) Find(set *rotation.Set, opt source.Options) (t *source.Text, file rotation.File, err error) {
	file, _, err = set.Find(m.wanted(opt, &t))
	return t, file, err
}

// wanted describes the file that holds m. The text of the file that is accepted goes to found.
func (m Mark) wanted(opt source.Options, found **source.Text) rotation.Wanted {
	return rotation.Wanted{ID: m.ID, MtimeNS: m.MtimeNS, Accept: func(candidate rotation.File, f *osfile.File) (bool, error) {
		// With no text before the mark, any file would hold it.
		if m.Offset == 0 && f.Stamp().ID != m.ID && !candidate.Live {
			return false, f.Close()
		}
		t, err := source.New(f, opt)
		if err != nil {
			return false, err
		}
		if holds, err := m.Holds(t); !holds {
			_ = t.Close() // only read
			return false, err
		}
		*found = t
		return true, nil
	}}
}
