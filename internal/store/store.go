// Package store builds and keeps the indexes that let a search skip most of a file or tree.
//
// An index changes speed, never answers. It is used only for text that is still what it
// describes; what is missing, stale or damaged is simply scanned.
//
// A Store is safe for concurrent use, and any number of processes may share its directory.
// Methods whose arguments have this module's internal types serve the pager and search packages.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/rapidread/rapidread/internal/base/fault"
)

const defaultMaxBytes = 20 << 30

// ErrInvalid is matched by Verify's error for an index that is damaged or out of date.
var ErrInvalid = errors.New("invalid index")

// Options configure a Store.
type Options struct {
	// StateDir is the directory below which .rr-index holds the indexes; "" means RR_STATE_DIR.
	// If that is unset too, the current directory serves, and indexes built elsewhere are found.
	StateDir string
	// Auto indexes large files and trees in the background once they have been read or searched.
	Auto bool
	// MaxBytes is the size past which the least recently used automatic indexes are removed.
	// With Auto, 0 means 20 GiB; without, it means no limit.
	MaxBytes int64
	// Logger hears of damaged indexes and failed background builds. It may be nil.
	Logger *slog.Logger
}

// A Store is the indexes of one user or state directory.
type Store struct {
	auto     bool
	maxBytes int64
	log      *slog.Logger
	disk     disk

	places *places
	loaded loadedEntries

	building   *semaphore.Weighted // one build at a time, since each takes a segment's memory
	background *background
	evictions  evictions
	calls      atomic.Int64 // that have paused builds
}

// Open returns a Store, which must be closed. It creates nothing until something is built.
func Open(opt Options) (*Store, error) {
	if opt.MaxBytes < 0 {
		return nil, fault.New(fault.Range, "the limit on the indexes' size is %d; give a positive size, or 0 for the default", opt.MaxBytes)
	}
	places, err := newPlaces(opt.StateDir)
	if err != nil {
		return nil, fmt.Errorf("cannot locate the state directory: %w; give an absolute --state-dir", err)
	}
	if opt.Auto {
		opt.MaxBytes = cmp.Or(opt.MaxBytes, defaultMaxBytes)
	}
	s := &Store{
		auto: opt.Auto, maxBytes: opt.MaxBytes, log: cmp.Or(opt.Logger, slog.New(slog.DiscardHandler)),
		disk: osDisk{}, places: places, building: semaphore.NewWeighted(1),
	}
	s.background = newBackground(s.log)
	return s, nil
}

// Close stops background builds, which resume when they are next asked for.
func (s *Store) Close() error {
	s.background.close()
	s.loaded.clear()
	return nil
}

// Dir returns the directory to which new indexes go if it can be written.
func (s *Store) Dir() string { return s.places.own[0] }

// Pause holds background builds to a trickle until resume is called.
func (s *Store) Pause() (resume func()) {
	s.calls.Add(1)
	return func() { s.calls.Add(-1) }
}

// realPath returns path made absolute and without links.
func realPath(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", fault.FromOS(path, err)
	}
	resolved, err := filepath.EvalSymlinks(abs)
	if err != nil {
		return abs, fault.FromOS(abs, err)
	}
	return resolved, nil
}
