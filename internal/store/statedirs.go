package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/files/workspace"
)

const stateDirName = workspace.IndexDirName

// stateDirs knows the .rr-index directories in which an index may be found or put.
type stateDirs struct {
	own      []string // for new indexes, in order of preference
	discover bool     // false if a state directory was set
	registry registry
}

func newStateDirs(stateDir string) (*stateDirs, error) {
	p := new(stateDirs)
	cache, cacheErr := os.UserCacheDir()
	if cacheErr == nil {
		cache = filepath.Join(cache, "rapidread")
		p.registry.dir = filepath.Join(cache, "places")
	}
	if stateDir := cmp.Or(stateDir, os.Getenv("RR_STATE_DIR")); stateDir != "" {
		dir, err := filepath.Abs(stateDir)
		p.own = []string{filepath.Join(dir, stateDirName)}
		return p, err
	}
	p.discover = true
	cwd, err := realPath(".")
	if err == nil && !workspace.Protected(cwd) {
		p.own = append(p.own, filepath.Join(cwd, stateDirName))
	}
	if cacheErr != nil {
		cache = filepath.Join(os.TempDir(), fmt.Sprint("rapidread-", os.Getuid()))
	}
	p.own = append(p.own, filepath.Join(cache, stateDirName))
	return p, nil
}

// near returns the state directories that exist and may hold an index of source, the likeliest first.
func (p *stateDirs) near(source string) []string {
	if !p.discover {
		return p.own
	}
	var found []string
	consider := func(stateDir string) {
		if !slices.Contains(found, stateDir) && trusted(stateDir) {
			found = append(found, stateDir)
		}
	}
	consider(p.own[0])
	for dir := range selfAndAncestors(source) {
		consider(filepath.Join(dir, stateDirName))
	}
	consider(p.own[len(p.own)-1])
	for _, stateDir := range p.registry.list() {
		consider(stateDir)
	}
	return found
}

// trusted guards against an index that someone else has planted to hide matches.
func trusted(stateDir string) bool {
	info, err := os.Lstat(stateDir)
	return err == nil && info.IsDir() && private(stateDir, info)
}

// selfAndAncestors yields path and then each of its ancestors.
func selfAndAncestors(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && filepath.Dir(path) != path {
			path = filepath.Dir(path)
		}
	}
}

// prepare makes a state directory ready to be written to, and known to other processes.
func (p *stateDirs) prepare(stateDir string) error {
	if err := makePrivate(stateDir); err != nil {
		return err
	}
	if p.discover && !trusted(stateDir) {
		return fmt.Errorf("%s is a link, belongs to another user or can be written by others", stateDir)
	}
	ignore := filepath.Join(stateDir, ".gitignore")
	if info, err := os.Lstat(ignore); err != nil || info.Size() == 0 {
		if err := os.WriteFile(ignore, []byte("*\n"), 0o600); err != nil {
			return err
		}
	}
	p.registry.add(stateDir)
	return nil
}

// A registry is the user's list of state directories: a file for each, so that writers need no lock.
// It only helps to find indexes, so its failures are ignored.
type registry struct {
	dir string // "" if the user has no cache directory

	mu        sync.Mutex
	modified  time.Time // of dir, when state directories was read
	stateDirs []string
}

// registrySettles outlasts any file system's timestamp tick.
const registrySettles = 3 * time.Second

func (r *registry) list() []string {
	info, err := os.Stat(r.dir)
	if err != nil || !private(r.dir, info) {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if info.ModTime().Equal(r.modified) {
		return r.stateDirs
	}
	r.stateDirs, r.modified = nil, time.Time{}
	if time.Since(info.ModTime()) > registrySettles {
		r.modified = info.ModTime()
	}
	files, _ := os.ReadDir(r.dir)
	for _, file := range files {
		stateDir, _ := os.ReadFile(filepath.Join(r.dir, file.Name()))
		if file.Name() == hashName(string(stateDir)) {
			r.stateDirs = append(r.stateDirs, string(stateDir))
		} else {
			r.modified = time.Time{} // it may be half written
		}
	}
	return r.stateDirs
}

func (r *registry) add(stateDir string) {
	if r.dir == "" || slices.Contains(r.list(), stateDir) || makePrivate(r.dir) != nil {
		return
	}
	r.forgetMissing()
	_ = os.WriteFile(filepath.Join(r.dir, hashName(stateDir)), []byte(stateDir), 0o600)
}

func (r *registry) forgetMissing() {
	for _, stateDir := range r.list() {
		if _, err := os.Lstat(stateDir); errors.Is(err, fs.ErrNotExist) {
			_ = os.Remove(filepath.Join(r.dir, hashName(stateDir)))
		}
	}
}

func hashName(path string) string { return fmt.Sprintf("%016x", xxh3.HashString(path)) }
