// Package rotation finds the files that log rotation made of a path, and puts them in order.
//
// A rotator may be at work while we look. A Set is therefore taken only from two listings in a row
// that agree, and opening one of its files fails with file_changed if the name has passed to another.
package rotation

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// listings bounds the attempts to see the directory at rest.
const listings = 8

// A File is one generation of a log.
type File struct {
	Path       string
	Stamp      osfile.Stamp // zero if Unreadable
	Live       bool         // it stands at the log's own path
	Unreadable bool
	AfterGap   bool // in a chain: the numbering shows that a file is missing before this one
	name
}

// A Set is a log and its rotated files at one moment.
type Set struct {
	ws       *workspace.Workspace
	dir      string
	liveName string
	live     []File   // none while the path is missing
	rotated  []File   // oldest first, by mtime
	others   []string // the directory's other files

	older, newer osfile.ID // see Orient
}

// List finds the log at path, which may be missing, and the rotated files beside it.
func List(ws *workspace.Workspace, path string) (*Set, error) {
	var previous *Set
	for range listings {
		s, err := listOnce(ws, path)
		if err != nil {
			return nil, err
		}
		if previous != nil && slices.EqualFunc(s.live, previous.live, sameFile) && slices.EqualFunc(s.rotated, previous.rotated, sameFile) {
			s.dropUnfinishedArchives()
			slices.SortStableFunc(s.rotated, func(a, b File) int { return cmp.Compare(a.Stamp.MtimeNS, b.Stamp.MtimeNS) })
			return s, nil
		}
		previous = s
	}
	return nil, errMoving(path, osfile.Stamp{}, osfile.Stamp{})
}

func sameFile(a, b File) bool { return a.Path == b.Path && a.Stamp.ID == b.Stamp.ID }

func errMoving(path string, expected, actual osfile.Stamp) error {
	return osfile.Changed(path, expected, actual, "it is being rotated, so repeat the call")
}

func listOnce(ws *workspace.Workspace, path string) (*Set, error) {
	s := &Set{ws: ws}
	if err := s.findLive(path); err != nil {
		return nil, err
	}
	// Only names come from here. Each file is then opened through the workspace.
	entries, err := os.ReadDir(s.dir)
	if err != nil && !os.IsPermission(err) {
		return nil, fault.FromOS(s.dir, err)
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || entry.Name() == s.liveName {
			continue
		}
		if _, related := parseName(entry.Name(), s.liveName); !related {
			s.others = append(s.others, entry.Name())
		} else if f, ok := s.stat(entry.Name()); ok {
			s.rotated = append(s.rotated, f)
		}
	}
	return s, nil
}

func (s *Set) findLive(path string) error {
	f, target, err := s.ws.OpenPath(path)
	if err == nil {
		s.dir, s.liveName = filepath.Dir(target.Real), filepath.Base(target.Real)
		s.live = []File{{Path: target.Real, Stamp: f.Stamp(), Live: true}}
		return f.Close()
	}
	if fault.HintOf(err) != fault.Missing {
		return err
	}
	target, err = s.ws.Resolve(filepath.Dir(path))
	s.dir, s.liveName = target.Real, filepath.Base(path)
	return err
}

// stat reports false for a file that is gone, or is just another name for the live one.
func (s *Set) stat(base string) (File, bool) {
	file := File{Path: filepath.Join(s.dir, base)}
	file.name, _ = parseName(base, s.liveName)
	f, _, err := s.ws.OpenPath(file.Path)
	if err != nil {
		file.Unreadable = true
		return file, fault.HintOf(err) != fault.Missing
	}
	defer f.Close()
	file.Stamp = f.Stamp()
	return file, len(s.live) == 0 || s.live[0].Stamp.ID != file.Stamp.ID
}

// dropUnfinishedArchives leaves out app.log.2.gz for as long as app.log.2 is still there.
func (s *Set) dropUnfinishedArchives() {
	plain := make(map[string]bool)
	for _, f := range s.rotated {
		plain[f.slot] = plain[f.slot] || !f.compressed
	}
	s.rotated = slices.DeleteFunc(s.rotated, func(f File) bool { return f.compressed && plain[f.slot] })
}

// Live returns the file at the log's own path.
func (s *Set) Live() (File, bool) {
	if len(s.live) == 0 {
		return File{}, false
	}
	return s.live[0], true
}

// Open opens one of the set's files.
func (s *Set) Open(file File) (*osfile.File, error) {
	f, _, err := s.ws.OpenPath(file.Path)
	switch {
	case fault.HintOf(err) == fault.Missing:
		return nil, errMoving(file.Path, file.Stamp, osfile.Stamp{})
	case err == nil && f.Stamp().ID != file.Stamp.ID:
		defer f.Close()
		return nil, errMoving(file.Path, file.Stamp, f.Stamp())
	}
	return f, err
}

// Candidates yields the readable files that may be, or be a copy of, the one last seen with this
// identity and mtime. The likeliest come first.
func (s *Set) Candidates(id osfile.ID, mtimeNS int64) iter.Seq[File] {
	return func(yield func(File) bool) {
		if f, ok := s.WithID(id); ok && !yield(f) {
			return
		}
		split := s.firstModifiedFrom(mtimeNS)
		older := slices.Clone(s.rotated[:split])
		slices.Reverse(older)
		for _, f := range slices.Concat(s.rotated[split:], s.live, older) {
			if !f.Unreadable && f.Stamp.ID != id && !yield(f) {
				return
			}
		}
	}
}

// WithID finds a readable file, even under a name that no rotator would have given it.
func (s *Set) WithID(id osfile.ID) (File, bool) {
	for _, f := range slices.Concat(s.live, s.rotated) {
		if !f.Unreadable && f.Stamp.ID == id {
			return f, true
		}
	}
	for _, base := range s.others {
		if f, ok := s.stat(base); ok && !f.Unreadable && f.Stamp.ID == id {
			return f, true
		}
	}
	return File{}, false
}

func (s *Set) firstModifiedFrom(mtimeNS int64) int {
	i, _ := slices.BinarySearchFunc(s.rotated, mtimeNS, func(f File, t int64) int { return cmp.Compare(f.Stamp.MtimeNS, t) })
	return i
}
