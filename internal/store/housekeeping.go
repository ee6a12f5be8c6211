package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// A storedIndex is an index's directory, as housekeeping sees it.
type storedIndex struct {
	dir, name string
	manifest  *manifest // nil if there is no sound one
	bytes     int64
	usedAt    time.Time
	pinned    bool
	littered  bool // by a build that was killed
}

// indexDirName matches the directories of the formats that can be read, and captures the name.
var indexDirName = regexp.MustCompile(`^(?:v2-)?([ft]-.*)`)

func listStored(stateDir string) (all []storedIndex) {
	dirs, _ := os.ReadDir(stateDir) // what cannot be listed cannot be cleared either
	for _, dir := range dirs {
		info, err := dir.Info()
		name := indexDirName.FindStringSubmatch(dir.Name())
		if err != nil || !dir.IsDir() || name == nil {
			continue
		}
		h := storedIndex{dir: filepath.Join(stateDir, dir.Name()), name: name[1], usedAt: info.ModTime()}
		h.manifest, _, err = readManifest(h.dir)
		h.littered, h.bytes = h.manifest == nil && !errors.Is(err, errNewer), dirBytes(h.dir)
		files, _ := os.ReadDir(h.dir)
		for _, file := range files {
			h.pinned = h.pinned || file.Name() == pinName
			h.littered = h.littered || h.manifest != nil && !h.manifest.holds(file.Name())
		}
		all = append(all, h)
	}
	return all
}

// clear removes the whole index, or only its litter, and returns the bytes that this frees.
// It fails with errBusy during a build.
func (s *Store) clear(h storedIndex, whole bool) (freed int64, err error) {
	l, err := tryLock(h.dir)
	if err != nil {
		return 0, err
	}
	defer l.unlock()
	var kept *manifest
	if !whole {
		kept, _, err = readManifest(h.dir)
	}
	if transient(err) {
		return 0, err
	}
	if kept == nil {
		s.loaded.put(h.dir, nil)
	}
	before := dirBytes(h.dir)
	err = l.sweep(kept)
	return before - dirBytes(h.dir), err
}

// Remove deletes the indexes of path and of all below it, in every format, and returns their size.
func (s *Store) Remove(path string) (freed int64, err error) {
	path, missing := realPath(path)
	name := treeIndexName(path)
	if file, err := versionAt(path); err == nil {
		name = fileIndexName(file.ID)
	}
	for _, stateDir := range s.stateDirs.near(path) {
		for _, h := range listStored(stateDir) {
			if h.name != name && (h.manifest == nil || !h.manifest.below(path)) {
				continue
			}
			bytes, err := s.clear(h, true)
			freed += bytes
			if err != nil {
				return freed, fmt.Errorf("cannot remove the index of %s: %w", path, err)
			}
		}
	}
	if freed == 0 {
		return 0, missing
	}
	return freed, nil
}

// Prune deletes the indexes whose source is gone, and what killed builds left behind.
func (s *Store) Prune(ctx context.Context) (sources []string, freed int64, err error) {
	defer s.stateDirs.registry.forgetMissing()
	for _, stateDir := range s.stateDirs.near(filepath.Dir(s.Dir())) {
		for _, h := range listStored(stateDir) {
			gone := h.manifest != nil && h.manifest.orphaned()
			if ctx.Err() != nil || !gone && !h.littered {
				continue
			}
			bytes, failure := s.clear(h, gone)
			freed += bytes
			if failure == nil && gone {
				sources = append(sources, h.manifest.source.Path)
			} else if failure != nil && !errors.Is(failure, errBusy) {
				err = fmt.Errorf("cannot remove %s: %w", h.dir, failure)
			}
		}
	}
	slices.Sort(sources)
	return sources, freed, errors.Join(err, ctx.Err())
}

// below reports whether the source is path, or lies in that directory or archive.
func (m *manifest) below(path string) bool {
	return workspace.Within(path, m.source.Path) || workspace.Within(path+archive.DirSuffix, m.source.Path)
}

// orphaned reports whether the source is known to be gone. A file renamed in its directory is not.
func (m *manifest) orphaned() bool {
	if inArchive(m.source.Path) {
		return m.archiveGone()
	}
	if m.is(flagTree) {
		info, err := os.Stat(m.source.Path)
		return errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir()
	}
	holds := func(path string) bool {
		file, err := versionAt(path)
		return err == nil && m.source.SameFile(file) || errors.Is(err, fs.ErrPermission) && path == m.source.Path
	}
	if holds(m.source.Path) {
		return false
	}
	dir := filepath.Dir(m.source.Path)
	siblings, err := os.ReadDir(dir)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	return !slices.ContainsFunc(siblings, func(e fs.DirEntry) bool {
		return e.Type().IsRegular() && holds(filepath.Join(dir, e.Name()))
	})
}
