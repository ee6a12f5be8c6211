package pipeline

import (
	"cmp"

	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/read/cursor"
)

// A Position is a point among the files of a search, in the search's order.
type Position struct {
	Where Where
	Rel   string // the file, slash-separated below the root of a tree

	// Mark identifies the file by its content: at the point itself if that is Within the file, and
	// otherwise at the file's head.
	Mark  cursor.Mark
	Line  int64 // the number of the line at the mark; 0 in a search that only counts
	Taken int64 // the file's selected lines that came before it
}

// A Where says how a Position relates to its file. Cursors store these values.
type Where uint64

// At Start, no file has been reached yet.
const (
	Start Where = iota
	Before
	Within
	After
)

// A Checkpoint is what the next page needs to go on where this one ended.
type Checkpoint struct {
	InTree bool
	At     Position

	// The rest lets the search of a tree go on after a rotation: see resume.go.
	DirHash     uint32      // of the names in the directory that At lies in
	ResumeAfter string      // the name to go on after, if the file of At has been renamed
	Finished    []osfile.ID // the files already searched whose new names are still to come
}

// ComparePaths orders slash-separated paths name by name, as a walk meets them.
func ComparePaths(a, b string) int {
	for i := range min(len(a), len(b)) {
		switch {
		case a[i] == b[i]:
		case a[i] == '/':
			return -1
		case b[i] == '/':
			return 1
		default:
			return cmp.Compare(a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b))
}
