package ignore

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/files/osfile"
)

// The names that give a directory its Level.
const (
	GitDir    = ".git"
	GitFile   = ".gitignore"
	PlainFile = ".ignore"
)

// maxFileBytes is far more than any list of rules. A larger file hides nothing.
const maxFileBytes = 4 << 20

// Read parses and closes an ignore file, as Parse does. One that cannot be read hides nothing.
func Read(file *osfile.File, previous *Rules) *Rules { return Parse(contents(file), previous) }

func contents(file *osfile.File) []byte {
	defer file.Close()
	if file.Stamp().Size > maxFileBytes {
		return nil
	}
	data := make([]byte, file.Stamp().Size)
	n, _ := file.ReadAt(data, 0) // short if it is being rewritten, and then it is read again
	return data[:n]
}

func contentsAt(path string) []byte {
	file, err := osfile.Open(path)
	if err != nil {
		return nil
	}
	return contents(file)
}

// ReadExclude reads info/exclude for the work tree whose top is dir. In a linked work tree or a
// submodule, .git is a file that says where the repository is.
func ReadExclude(dir string, previous *Rules) *Rules {
	gitDir := filepath.Join(dir, GitDir)
	if info, err := os.Stat(gitDir); err == nil && !info.IsDir() {
		target, ok := strings.CutPrefix(string(contentsAt(gitDir)), "gitdir: ")
		if !ok {
			return nil
		}
		gitDir = pointedTo(dir, target)
		gitDir = pointedTo(gitDir, string(contentsAt(filepath.Join(gitDir, "commondir"))))
	}
	return Parse(contentsAt(filepath.Join(gitDir, "info", "exclude")), previous)
}

// pointedTo stays at dir rather than let a file in the tree send Windows to another server.
func pointedTo(dir, target string) string {
	target = filepath.Clean(strings.TrimRight(target, "\r\n"))
	if volume := filepath.VolumeName(target); len(volume) > len("C:") && volume != filepath.VolumeName(dir) {
		return dir
	}
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(dir, target)
}

// An Ancestry is the levels of a directory's ancestors, outermost first.
type Ancestry []Level

// ReadAncestry reads the rules above dir, an absolute path without links. The result equals
// previous if nothing has changed.
func ReadAncestry(dir string, previous Ancestry) Ancestry {
	dirs := ancestors(dir)
	levels := make(Ancestry, len(dirs))
	copy(levels, previous)
	inWorkTree := false
	for i, dir := range dirs {
		old := levels[i]
		levels[i] = Level{Plain: readIn(dir, PlainFile, old.Plain)}
		if _, err := os.Lstat(filepath.Join(dir, GitDir)); err == nil {
			levels[i].Repository, levels[i].Exclude, inWorkTree = true, ReadExclude(dir, old.Exclude), true
		}
		if inWorkTree {
			levels[i].Git = readIn(dir, GitFile, old.Git)
		}
	}
	return levels
}

// readIn does not follow a link, as git does not.
func readIn(dir, name string, previous *Rules) *Rules {
	path := filepath.Join(dir, name)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return Parse(contentsAt(path), previous)
}

func ancestors(dir string) []string {
	var dirs []string
	for parent := filepath.Dir(dir); parent != dir; dir, parent = parent, filepath.Dir(parent) {
		dirs = append(dirs, parent)
	}
	slices.Reverse(dirs)
	return dirs
}

// Scope returns the rules that dir inherits, in terms of absolute paths with forward slashes, and
// whether it is in an ignored part of its work tree. Whoever names such a directory wants to see
// inside it, so the rules from above the ignored part are left out.
func (a Ancestry) Scope(dir string) (scope Scope, ignored bool) {
	dirs := append(ancestors(dir), dir)
	for i, level := range a {
		parent := filepath.ToSlash(dirs[i])
		scope, ignored = scope.Enter(parent, level), ignored && !level.Repository
		if scope.Ignored(parent, filepath.Base(dirs[i+1]), true) {
			scope, ignored = Scope{inWorkTree: scope.inWorkTree}, true
		}
	}
	return scope, ignored
}
