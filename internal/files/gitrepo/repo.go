// Package gitrepo reads what ignore rules need from a git repository: its exclude files, and the
// names of the files that it tracks. It runs no program, and a file that is missing, damaged, too
// large or not regular counts as empty.
package gitrepo

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/rapidread/rapidread/internal/files/osfile"
)

const (
	// DirName marks the top of a work tree.
	DirName = ".git"
	// MaxFileBytes bounds a configuration or ignore file.
	MaxFileBytes = 4 << 20
)

// A Repo says where a work tree's repository is. The zero Repo stands for none.
type Repo struct {
	workTree string
	gitDir   string // what belongs to this work tree alone, such as the index
	common   string // what linked work trees share
}

// At finds the repository of the work tree whose top is dir. In a linked work tree or a submodule,
// .git is a file that says where that is.
func At(dir string) Repo {
	gitDir := filepath.Join(dir, DirName)
	if info, err := os.Stat(gitDir); err != nil || info.IsDir() {
		return Repo{dir, gitDir, gitDir}
	}
	target, ok := strings.CutPrefix(string(ReadFile(gitDir)), "gitdir: ")
	if !ok {
		return Repo{workTree: dir}
	}
	gitDir = pointedTo(dir, target)
	return Repo{dir, gitDir, pointedTo(gitDir, string(ReadFile(filepath.Join(gitDir, "commondir"))))}
}

// pointedTo resolves a path that a file in dir holds. It stays at dir rather than let such a file
// send Windows to another server.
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

// Exclude returns the contents of info/exclude.
func (r Repo) Exclude() []byte {
	if r.common == "" {
		return nil
	}
	return ReadFile(filepath.Join(r.common, "info", "exclude"))
}

// ReadFile returns the contents of a regular file of at most MaxFileBytes.
func ReadFile(path string) []byte {
	if file := openRegular(path); file != nil {
		return Contents(file, MaxFileBytes)
	}
	return nil
}

// openRegular looks before it opens, because a repository can name a device, which opening may affect.
func openRegular(path string) *osfile.File {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, _ := osfile.Open(path) // nil on failure
	return file
}

// Contents reads and closes a file. It returns nothing for one of more than limit bytes.
func Contents(file *osfile.File, limit int64) []byte {
	defer file.Close()
	if file.Stamp().Size > limit {
		return nil
	}
	data := make([]byte, file.Stamp().Size)
	n, _ := file.ReadAt(data, 0) // short if it is being rewritten, and then it is read again
	return data[:n]
}
