package osfile

// A Birth tells apart files that had the same inode number one after the other, as those that
// "sed -i" writes often do. A field is zero where the system does not keep it.
type Birth struct {
	BirthNS    int64
	Generation uint32 // looked up only where there is no birth time
}

// A Version is a file at one moment, with all that is needed to recognise it later.
//
// The Birth is no part of a Stamp because equal stamps do not need it: a new file has a new ctime.
// So a tree walk neither asks for it nor holds it.
type Version struct {
	Stamp
	Birth // zero in a Version that was stored without it
	Path  string
}

// Version returns the file as of its opening. It costs one system call.
func (f *File) Version() Version { return Version{f.stamp, f.birth(), f.path} }

// A Change is what happened to a file between two versions.
type Change int

// The kinds of change.
const (
	Unchanged Change = iota
	Renamed          // only the path and the ctime differ
	Grown            // it is longer, which an append explains
	Rewritten        // it is the same file, but appends and renames do not explain it
	Replaced         // it is another file, even if it has the same inode number
)

// KeepsContent reports whether the earlier bytes may all still be there. For Grown that is likely
// but not certain, so the caller goes on to compare a Fingerprint, or whatever hashes it has.
func (c Change) KeepsContent() bool { return c <= Grown }

// ChangeTo says what happened between v and a later version, as far as metadata shows.
func (v Version) ChangeTo(later Version) Change {
	switch {
	case later.Stamp == v.Stamp:
		return Unchanged
	case !v.SameFile(later):
		return Replaced
	case later.Size > v.Size:
		return Grown
	case later.Size == v.Size && later.MtimeNS == v.MtimeNS && later.Path != v.Path:
		return Renamed
	}
	return Rewritten
}

// SameFile reports whether later is a version of the same file as v.
func (v Version) SameFile(later Version) bool {
	switch {
	case v.ID != later.ID:
		return false
	case v.Birth != Birth{} && later.Birth != Birth{}:
		return v.Birth == later.Birth
	}
	// Even without v's birth, a file that was born after v's last change must be another one.
	return v.CtimeNS == 0 || later.BirthNS <= v.CtimeNS || later.Stamp == v.Stamp
}
