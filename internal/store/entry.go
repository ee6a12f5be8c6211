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

// An entry is one version of an index, opened.
type entry struct {
	*manifest
	dir      string
	info     fs.FileInfo // of the manifest's file
	segments []*segment.Segment
	parts    []segment.Part // of a file
	fail     func(error)

	usedAt     atomic.Int64
	lastSeen   atomic.Pointer[sighting]
	distrusted atomic.Bool
}

func (e *entry) current() bool {
	info, err := os.Lstat(filepath.Join(e.dir, manifestName))
	return err == nil && os.SameFile(info, e.info) && info.Size() == e.info.Size() && info.ModTime().Equal(e.info.ModTime())
}

func (e *entry) recordUse() {
	if now := time.Now(); now.UnixNano()-e.usedAt.Load() > int64(useInterval) {
		e.usedAt.Store(now.UnixNano())
		_ = os.Chtimes(e.dir, now, now) // on a read-only disk nothing is evicted either
	}
}

func (e *entry) release() {
	for _, s := range e.segments {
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
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, maxManifestBytes))
	if err != nil {
		return nil, nil, err
	}
	m, err := decodeManifest(content)
	return m, info, err
}

// load returns the index in dir as it is now, or nil if there is none. A damaged one is set aside.
func (s *Store) load(dir string) (*entry, error) {
	old := s.loaded.get(dir)
	if old != nil && old.current() {
		return old, nil
	}
	e := &entry{dir: dir}
	e.fail = func(cause error) { s.setAside(e, cause) }
	var err error
	if e.manifest, e.info, err = readManifest(dir); err == nil {
		err = e.openSegments(old)
	}
	switch {
	case err == nil:
		s.loaded.put(dir, e)
		return e, nil
	case e.info == nil:
		s.loaded.put(dir, nil)
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	case !e.current():
		e.release()
		return s.load(dir) // a build has replaced it meanwhile
	default:
		e.fail(err)
	}
	return nil, err
}

// openSegments shares those that an earlier version of the index has open.
func (e *entry) openSegments(old *entry) error {
	for _, id := range e.segmentIDs {
		opened, err := e.openSegment(id, old)
		if err != nil {
			return err
		}
		e.segments = append(e.segments, opened)
		if e.is(flagTree) {
			continue
		}
		part, err := segment.NewPart(opened, 0, opened.Blocks())
		if err != nil {
			return err
		}
		if n := len(e.parts); n > 0 && e.parts[n-1].End != part.Start || n == 0 && part.Start.Number != 1 {
			return fmt.Errorf("%w: the segments in %s do not join", segment.ErrCorrupt, e.dir)
		}
		e.parts = append(e.parts, part)
	}
	return nil
}

func (e *entry) openSegment(id uint64, old *entry) (*segment.Segment, error) {
	if old != nil {
		if i := slices.Index(old.segmentIDs, id); i >= 0 {
			return old.segments[i], nil
		}
	}
	return segment.Open(filepath.Join(e.dir, segmentName(id)), id)
}

// setAside takes an index out of use for every process, unless cause may pass, as a lack of
// descriptors does, or a build has already replaced it. The next build clears its files away.
func (s *Store) setAside(e *entry, cause error) {
	s.loaded.put(e.dir, nil)
	e.release()
	if passing(cause) || !e.current() {
		return
	}
	s.log.Warn("setting a damaged index aside", "dir", e.dir, "cause", cause)
	path := filepath.Join(e.dir, manifestName)
	_ = os.Rename(path, path+".damaged") // if this fails, the damage is met and avoided again
}

// entries yields the indexes of that name which may concern source.
func (s *Store) entries(name, source string) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		try := func(dir string) bool {
			e, _ := s.load(dir) // without it, the caller scans
			return e == nil || yield(e)
		}
		// Trying where it was last found saves looking for places.
		likeliest := s.loaded.dirOf(name)
		if likeliest != "" && !try(likeliest) {
			return
		}
		for _, place := range s.places.near(source) {
			if dir := filepath.Join(place, name); dir != likeliest && !try(dir) {
				return
			}
		}
	}
}

// loadedEntries is the indexes that are open.
type loadedEntries struct {
	mu     sync.Mutex
	byDir  map[string]*entry
	byName map[string]string // the directory that was loaded last
}

func (l *loadedEntries) get(dir string) *entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byDir[dir]
}

func (l *loadedEntries) dirOf(name string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byName[name]
}

// put replaces what is loaded from dir with e, which may be nil.
func (l *loadedEntries) put(dir string, e *entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remove(dir)
	if e == nil {
		return
	}
	if l.byDir == nil {
		l.byDir, l.byName = map[string]*entry{}, map[string]string{}
	}
	for other := range l.byDir {
		if len(l.byDir) < maxLoaded {
			break
		}
		l.remove(other)
	}
	l.byDir[dir], l.byName[filepath.Base(dir)] = e, dir
}

func (l *loadedEntries) remove(dir string) {
	if e := l.byDir[dir]; e != nil {
		e.release()
		delete(l.byDir, dir)
		delete(l.byName, filepath.Base(dir))
	}
}

func (l *loadedEntries) clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for dir := range l.byDir {
		l.remove(dir)
	}
}
