package tree

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Names lets a search by name pass over the files of a directory without looking at each.
type Names struct {
	// Folded holds the names of the plain files, as Fold spells them, each followed by a slash.
	// A plain file is one that is regular, readable and not ignored.
	Folded string
	Files  int
	Bytes  int64
	// Others are the positions of all other entries.
	Others []int32
}

// Fold returns the spelling in which names are compared without regard to case or normal form.
func Fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// Names is computed once for each version of a directory.
func (d *Dir) Names() *Names {
	if names := d.names.Load(); names != nil {
		return names
	}
	names := new(Names)
	var all strings.Builder
	for i := range d.Entries {
		if e := &d.Entries[i]; e.Kind != File || e.Ignored || e.Unreadable {
			names.Others = append(names.Others, int32(i))
		} else {
			all.WriteString(e.Name)
			all.WriteByte('/')
			names.Files, names.Bytes = names.Files+1, names.Bytes+e.Stamp.Size
		}
	}
	names.Folded = Fold(all.String())
	d.names.Store(names)
	return names
}
