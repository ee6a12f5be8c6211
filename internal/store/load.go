package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/store/segment"
)

const (
	// maxLoaded bounds the indexes whose tables stay in memory.
	maxLoaded = 4096
	// maxManifestBytes is room for the segments of a petabyte.
	maxManifestBytes = 16 << 20
	// useInterval is how often a use is recorded, in the directory's mtime, for eviction.
	useInterval = time.Second
)

// An index is a manifest with its segments opened. A build makes a new one.
type index struct {
	*manifest
	dir      string
	info     fs.FileInfo // of the manifest's file
	segments []*segment.Segment
	parts    []segment.Part // of a file
	fail     func(error)

	usedAt      atomic.Int64
	lastSampled atomic.Pointer[sampled]
	verified    atomic.Pointer[osfile.Stamp] // the last version with which every block was compared
	stale       atomic.Bool
}

func (x *index) current() bool {
	info, err := os.Lstat(filepath.Join(x.dir, manifestName))
	return err == nil && os.SameFile(info, x.info) && info.Size() == x.info.Size() && info.ModTime().Equal(x.info.ModTime())
}

func (x *index) recordUse() {
	if now := time.Now(); now.UnixNano()-x.usedAt.Load() > int64(useInterval) {
		x.usedAt.Store(now.UnixNano())
		_ = os.Chtimes(x.dir, now, now) // on a read-only disk nothing is evicted either
	}
}

func (x *index) release() {
	for _, s := range x.segments {
		s.Release()
	}
}

// readManifest fails with fs.ErrNotExist if dir holds no index.
func readManifest(dir string) (*manifest, fs.FileInfo, error) {
	path := filepath.Join(dir, manifestName)
	info, err := os.Lstat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxManifestBytes {
		return nil, info, fmt.Errorf("%w: %s is not a manifest", segment.ErrCorrupt, path)
	}
	// If it is replaced just now, info is the older one's, and the next lookup reads it again.
	content, err := readShared(path)
	if err != nil {
		return nil, nil, err
	}
	m, err := decodeManifest(content)
	return m, info, err
}

// readShared is os.ReadFile, except that it does not keep a build from deleting or renaming the file.
func readShared(path string) ([]byte, error) {
	f, err := osfile.OpenStream(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(f)
}

// load returns the index in dir as it is now, or nil if there is none. A damaged one is set aside.
func (s *Store) load(dir string) (*index, error) {
	old := s.loaded.named(filepath.Base(dir))
	if old != nil && old.dir == dir && old.current() {
		return old, nil
	}
	x := &index{dir: dir}
	x.fail = func(cause error) { s.setAside(x, cause) }
	var err error
	x.manifest, x.info, err = readManifest(dir)
	if err == nil {
		err = x.openSegments(old)
	}
	switch {
	case err == nil:
		s.loaded.put(dir, x)
		return x, nil
	case x.info == nil || errors.Is(err, errNewer):
		s.loaded.put(dir, nil)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNewer) {
			err = nil
		}
	case !x.current():
		x.release()
		return s.load(dir) // a build has replaced it meanwhile
	default:
		x.fail(err)
	}
	return nil, err
}

// openSegments shares those that an earlier version of the index has open.
func (x *index) openSegments(old *index) error {
	for _, id := range x.segmentIDs {
		opened, err := x.openSegment(id, old)
		if err != nil {
			return err
		}
		x.segments = append(x.segments, opened)
		if x.is(flagTree) {
			continue
		}
		part, err := segment.NewPart(opened, 0, opened.Blocks())
		if err != nil {
			return err
		}
		if n := len(x.parts); n > 0 && x.parts[n-1].End != part.Start || n == 0 && part.Start.Number != 1 {
			return fmt.Errorf("%w: the segments in %s do not join", segment.ErrCorrupt, x.dir)
		}
		x.parts = append(x.parts, part)
	}
	return nil
}

func (x *index) openSegment(id uint64, old *index) (*segment.Segment, error) {
	if old != nil && old.dir == x.dir && slices.Contains(old.segmentIDs, id) {
		return old.segments[slices.Index(old.segmentIDs, id)], nil
	}
	return segment.Open(filepath.Join(x.dir, segmentName(id)), id)
}

// setAside takes an index out of use for every process, unless cause may pass, as a lack of
// descriptors does, or a build has already replaced it. The next build clears its files away.
func (s *Store) setAside(x *index, cause error) {
	s.loaded.put(x.dir, nil)
	x.release()
	if transient(cause) || !x.current() {
		return
	}
	s.log.Warn("setting a damaged index aside", "dir", x.dir, "cause", cause)
	path := filepath.Join(x.dir, manifestName)
	_ = os.Rename(path, path+".damaged") // if this fails, the damage is met and avoided again
}

// indexes yields the indexes of that name which may concern source.
func (s *Store) indexes(name, source string) iter.Seq[*index] {
	return func(yield func(*index) bool) {
		try := func(dir string) bool {
			x, _ := s.load(dir) // without it, the caller scans
			return x == nil || yield(x)
		}
		// Trying where it was last found saves looking for state directories.
		last := s.loaded.named(prefixes[0] + name)
		if last != nil && !try(last.dir) {
			return
		}
		for dir := range indexDirs(s.stateDirs.near(source), name) {
			if (last == nil || dir != last.dir) && !try(dir) {
				return
			}
		}
	}
}

// indexDirs yields the directories in which an index of that name may lie, newer formats first.
func indexDirs(stateDirs []string, name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, prefix := range prefixes {
			for _, stateDir := range stateDirs {
				if !yield(filepath.Join(stateDir, prefix+name)) {
					return
				}
			}
		}
	}
}

// loadedIndexes is the indexes that are open. It holds one directory of each name: the last used.
type loadedIndexes struct {
	mu     sync.Mutex
	byName map[string]*index
}

func (l *loadedIndexes) named(name string) *index {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byName[name]
}

// put replaces what is loaded from dir with x, which may be nil.
func (l *loadedIndexes) put(dir string, x *index) {
	l.mu.Lock()
	defer l.mu.Unlock()
	name := filepath.Base(dir)
	if old := l.byName[name]; old != nil && (x != nil || old.dir == dir) {
		old.release()
		delete(l.byName, name)
	}
	if x != nil {
		l.shrink(maxLoaded - 1)
		l.byName[name] = x
	}
}

// shrink closes indexes, chosen at random, until at most n are left. The mutex must be held.
func (l *loadedIndexes) shrink(n int) {
	for name, x := range l.byName {
		if len(l.byName) <= n {
			return
		}
		x.release()
		delete(l.byName, name)
	}
}
