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

const placeName = workspace.IndexDirName

// places knows the .rr-index directories in which an index may be found or put.
type places struct {
	own      []string // for new indexes, in order of preference
	discover bool     // false if a state directory was set
	registry registry
}

func newPlaces(stateDir string) (*places, error) {
	p := new(places)
	cache, cacheErr := os.UserCacheDir()
	if cacheErr == nil {
		cache = filepath.Join(cache, "rapidread")
		p.registry.dir = filepath.Join(cache, "places")
	}
	if stateDir = cmp.Or(stateDir, os.Getenv("RR_STATE_DIR")); stateDir != "" {
		dir, err := filepath.Abs(stateDir)
		p.own = []string{filepath.Join(dir, placeName)}
		return p, err
	}
	p.discover = true
	cwd, err := realPath(".")
	if err == nil && !workspace.Protected(cwd) {
		p.own = append(p.own, filepath.Join(cwd, placeName))
	}
	if cacheErr != nil {
		cache = filepath.Join(os.TempDir(), fmt.Sprint("rapidread-", os.Getuid()))
	}
	p.own = append(p.own, filepath.Join(cache, placeName))
	return p, nil
}

// near returns the places that exist and may hold an index of source, the likeliest first.
func (p *places) near(source string) []string {
	if !p.discover {
		return p.own
	}
	var found []string
	consider := func(place string) {
		if !slices.Contains(found, place) && trusted(place) {
			found = append(found, place)
		}
	}
	consider(p.own[0])
	for dir := range lineage(source) {
		consider(filepath.Join(dir, placeName))
	}
	consider(p.own[len(p.own)-1])
	for _, place := range p.registry.list() {
		consider(place)
	}
	return found
}

// trusted guards against an index that someone else has planted to hide matches.
func trusted(place string) bool {
	info, err := os.Lstat(place)
	return err == nil && info.IsDir() && private(place, info)
}

// lineage yields path and then each of its ancestors.
func lineage(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && filepath.Dir(path) != path {
			path = filepath.Dir(path)
		}
	}
}

// prepare makes a place ready to be written to, and known to other processes.
func (p *places) prepare(place string) error {
	if err := os.MkdirAll(place, 0o700); err != nil {
		return err
	}
	if p.discover && !trusted(place) {
		return fmt.Errorf("%s is a link, belongs to another user or can be written by others", place)
	}
	ignore := filepath.Join(place, ".gitignore")
	if info, err := os.Lstat(ignore); err != nil || info.Size() == 0 {
		if err := os.WriteFile(ignore, []byte("*\n"), 0o600); err != nil {
			return err
		}
	}
	p.registry.add(place)
	return nil
}

// A registry is the user's list of places: a file for each, so that writers need no lock.
// It only helps to find indexes, so its failures are ignored.
type registry struct {
	dir string // "" if the user has no cache directory

	mu       sync.Mutex
	modified time.Time // of dir, when places was read
	places   []string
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
		return r.places
	}
	r.places, r.modified = nil, time.Time{}
	if time.Since(info.ModTime()) > registrySettles {
		r.modified = info.ModTime()
	}
	files, _ := os.ReadDir(r.dir)
	for _, file := range files {
		place, _ := os.ReadFile(filepath.Join(r.dir, file.Name()))
		if file.Name() == hashName(string(place)) {
			r.places = append(r.places, string(place))
		} else {
			r.modified = time.Time{} // it may be half written
		}
	}
	return r.places
}

func (r *registry) add(place string) {
	if r.dir == "" || slices.Contains(r.list(), place) || os.MkdirAll(r.dir, 0o700) != nil {
		return
	}
	r.forgetMissing()
	_ = os.WriteFile(filepath.Join(r.dir, hashName(place)), []byte(place), 0o600)
}

func (r *registry) forgetMissing() {
	for _, place := range r.list() {
		if _, err := os.Lstat(place); errors.Is(err, fs.ErrNotExist) {
			_ = os.Remove(filepath.Join(r.dir, hashName(place)))
		}
	}
}

func hashName(path string) string { return fmt.Sprintf("%016x", xxh3.HashString(path)) }
