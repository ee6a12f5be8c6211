package gitrepo

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rapidread/rapidread/internal/files/osfile"
)

// maxIndexBytes is the index of over two million files. A larger one tracks nothing.
const maxIndexBytes = 256 << 20

// An Index is the set of paths that a work tree tracks. It is read when first asked, which is only
// once a rule has matched something. It is safe for concurrent use.
type Index struct {
	repo Repo

	mu      sync.Mutex
	loaded  bool
	paths   []string     // sorted
	stamp   osfile.Stamp // of the file that was read; zero if there was none
	current bool         // any later change to the file changes its stamp
}

// Index returns previous if that still gives the right answers. Git rewrites its index far more
// often than the set of paths changes, as for every `git status`.
func (r Repo) Index(previous *Index) *Index {
	if r.gitDir == "" {
		return nil
	}
	fresh := &Index{repo: r}
	if previous == nil || previous.repo != r {
		return fresh
	}
	previous.mu.Lock()
	defer previous.mu.Unlock()
	if !previous.loaded || previous.current && previous.unchanged() {
		return previous
	}
	fresh.load()
	if !slices.Equal(fresh.paths, previous.paths) {
		return fresh
	}
	previous.stamp, previous.current = fresh.stamp, fresh.current
	return previous
}

func (x *Index) file() string { return filepath.Join(x.repo.gitDir, "index") }

func (x *Index) unchanged() bool {
	file := openRegular(x.file())
	if file == nil {
		return x.stamp == osfile.Stamp{}
	}
	defer file.Close()
	return file.Stamp() == x.stamp
}

func (x *Index) load() {
	x.loaded = true
	file := openRegular(x.file())
	if file == nil {
		_, err := os.Lstat(x.file())
		x.current = err != nil // one that exists is tried again
		return
	}
	x.stamp, x.current = file.Stamp(), file.Stamp().Unsettled(time.Now()) == 0
	hashBytes := x.repo.hashBytes()
	paths, link := parseIndex(Contents(file, maxIndexBytes), hashBytes)
	if len(link) > hashBytes { // a split index holds only the changes to a shared one
		if shared := openRegular(filepath.Join(x.repo.gitDir, "sharedindex."+hex.EncodeToString(link[:hashBytes]))); shared != nil {
			base, _ := parseIndex(Contents(shared, maxIndexBytes), hashBytes)
			clearListed(base, link[hashBytes:])
			paths = slices.DeleteFunc(append(base, paths...), func(path string) bool { return path == "" })
		}
	}
	slices.Sort(paths)
	x.paths = paths
}

// Holds reports whether git tracks a slash-separated path below the top of the work tree or, for a
// directory, anything in it.
func (x *Index) Holds(path string, isDir bool) bool {
	x.mu.Lock()
	if !x.loaded {
		x.load()
	}
	paths := x.paths
	x.mu.Unlock()
	if _, found := slices.BinarySearch(paths, path); found || !isDir { // a submodule is listed as a file is
		return found
	}
	path += "/"
	i, _ := slices.BinarySearch(paths, path)
	return i < len(paths) && strings.HasPrefix(paths[i], path)
}
