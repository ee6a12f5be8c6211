package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// A holding is an index's directory, as housekeeping sees it.
type holding struct {
	dir      string
	manifest *manifest // nil if there is no sound one
	bytes    int64
	usedAt   time.Time
	pinned   bool
	littered bool // by a build that was killed
}

func holdings(place string) (all []holding) {
	dirs, _ := os.ReadDir(place) // what cannot be listed cannot be cleared either
	for _, dir := range dirs {
		info, err := dir.Info()
		if err != nil || !dir.IsDir() || !strings.HasPrefix(dir.Name(), "f-") && !strings.HasPrefix(dir.Name(), "t-") {
			continue
		}
		h := holding{dir: filepath.Join(place, dir.Name()), usedAt: info.ModTime()}
		h.manifest, _, _ = readManifest(h.dir)
		h.littered, h.bytes = h.manifest == nil, dirBytes(h.dir)
		if h.manifest != nil {
			files, _ := os.ReadDir(h.dir)
			names := h.manifest.fileNames()
			for _, file := range files {
				h.pinned = h.pinned || file.Name() == pinName
				h.littered = h.littered || !slices.Contains(names, file.Name())
			}
		}
		all = append(all, h)
	}
	return all
}

// clear removes the whole index, or only its litter, and returns the bytes that this frees.
// It fails with errBusy during a build.
func (s *Store) clear(h holding, whole bool) (freed int64, err error) {
	l, err := tryLock(h.dir)
	if err != nil {
		return 0, err
	}
	defer l.unlock()
	var kept *manifest
	if !whole {
		if kept, _, err = readManifest(h.dir); passing(err) {
			return 0, err
		}
	}
	if kept == nil {
		s.loaded.put(h.dir, nil)
	}
	before := dirBytes(h.dir)
	err = l.sweep(kept)
	return before - dirBytes(h.dir), err
}

// tidy clears each place written to of litter and of the indexes of files that the ones just built
// have replaced, and then of the least recently used automatic indexes while it is too full.
func (b *build) tidy() {
	for _, place := range b.written {
		b.tidyPlace(place)
	}
}

func (b *build) tidyPlace(place string) {
	all, total := holdings(place), int64(0)
	for _, h := range all {
		replaced := h.manifest != nil && cmp.Or(b.built[h.manifest.path], h.dir) != h.dir && h.manifest.orphaned()
		if total += h.bytes; h.littered || replaced {
			freed, _ := b.clear(h, replaced) // a running build's files are no litter
			total -= freed
		}
	}
	if b.maxBytes == 0 || !slices.Contains(b.places.own, place) {
		return
	}
	slices.SortFunc(all, func(x, y holding) int { return x.usedAt.Compare(y.usedAt) })
	for _, h := range all {
		if total <= b.maxBytes || h.pinned || h.manifest == nil {
			continue
		}
		freed, _ := b.clear(h, true) // one that is being built is not the least recently used
		if total -= freed; freed > 0 {
			b.evictions.note(h.manifest.path, b.built[h.manifest.path] == h.dir)
		}
	}
}

// Remove deletes the index of a file, or all those in and below a directory, and returns their
// size. The path need not exist any more.
func (s *Store) Remove(path string) (freed int64, err error) {
	path, missing := realPath(path)
	name := treeIndexName(path)
	if id, err := idOf(path); err == nil {
		name = fileIndexName(id)
	}
	for _, place := range s.places.near(path) {
		for _, h := range holdings(place) {
			if filepath.Base(h.dir) != name && (h.manifest == nil || !workspace.Within(path, h.manifest.path)) {
				continue
			}
			bytes, err := s.clear(h, true)
			if freed += bytes; err != nil {
				return freed, fmt.Errorf("cannot remove the index of %s: %w", path, err)
			}
		}
	}
	if freed == 0 {
		return 0, missing
	}
	return freed, nil
}

// Prune deletes the indexes whose source is gone, and what killed builds left behind. It returns
// those sources, and the bytes freed.
func (s *Store) Prune(ctx context.Context) (sources []string, freed int64, err error) {
	defer s.places.registry.forgetMissing()
	for _, place := range s.places.near(filepath.Dir(s.Dir())) {
		for _, h := range holdings(place) {
			gone := h.manifest != nil && h.manifest.orphaned()
			if ctx.Err() != nil || !gone && !h.littered {
				continue
			}
			bytes, failure := s.clear(h, gone)
			if freed += bytes; failure == nil && gone {
				sources = append(sources, h.manifest.path)
			} else if failure != nil && !errors.Is(failure, errBusy) {
				err = fmt.Errorf("cannot remove %s: %w", h.dir, failure)
			}
		}
	}
	slices.Sort(sources)
	return sources, freed, errors.Join(err, ctx.Err())
}

// orphaned is false when in doubt, and for a file that rotation has only renamed.
func (m *manifest) orphaned() bool {
	if m.is(flagTree) {
		info, err := os.Stat(m.path)
		return errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir()
	}
	holds := func(path string) bool {
		id, err := idOf(path)
		return id == m.stamp.ID || errors.Is(err, fs.ErrPermission) && path == m.path
	}
	if holds(m.path) {
		return false
	}
	dir := filepath.Dir(m.path)
	siblings, err := os.ReadDir(dir)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	return !slices.ContainsFunc(siblings, func(e fs.DirEntry) bool {
		return e.Type().IsRegular() && holds(filepath.Join(dir, e.Name()))
	})
}

func idOf(path string) (osfile.ID, error) {
	f, err := osfile.Open(path)
	if err != nil {
		return osfile.ID{}, err
	}
	defer f.Close()
	return f.Stamp().ID, nil
}
