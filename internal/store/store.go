// Package store builds and keeps the indexes that let a search skip most of a file or tree.
//
// A large file has an index of its own (build_file.go), and the small files of a tree share one
// (build_tree.go). A search finds them through lookup.go, and uses one only for text that is still
// what it describes (validity.go); what is missing, stale or damaged is scanned.
//
// A Store is safe for concurrent use, and any number of processes may share its directory.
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
	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/store/segment"
)

const defaultMaxBytes = 20 << 30

// ErrInvalid is matched by Verify's error for an index that is damaged or out of date.
var ErrInvalid = errors.New("invalid index")

// Options configure a Store. Package index documents them.
type Options struct {
	StateDir string
	Auto     bool
	MaxBytes int64
	Logger   *slog.Logger
	Quick    bool
}

// A Store is the indexes of one user or state directory.
type Store struct {
	auto, quick bool
	maxBytes    int64
	log         *slog.Logger
	disk        disk

	stateDirs *stateDirs
	loaded    loadedIndexes

	building      *semaphore.Weighted // one build at a time, since each takes a segment's memory
	background    *queue              // of builds
	verifications *queue
	surveys       map[string]*survey // by state directory; guarded by building
	evictions     evictions
	calls         atomic.Int64 // that have paused builds
}

// Open returns a Store, which must be closed. It creates nothing until something is built.
func Open(opt Options) (*Store, error) {
	if opt.MaxBytes < 0 {
		return nil, fault.New(fault.Range, "the limit on the indexes' size is %d; give a positive size, or 0 for the default", opt.MaxBytes)
	}
	stateDirs, err := newStateDirs(opt.StateDir)
	if err != nil {
		return nil, fmt.Errorf("cannot locate the state directory: %w; give an absolute --state-dir", err)
	}
	if opt.Auto {
		opt.MaxBytes = cmp.Or(opt.MaxBytes, defaultMaxBytes)
	}
	s := &Store{
		auto: opt.Auto, quick: opt.Quick, maxBytes: opt.MaxBytes, log: cmp.Or(opt.Logger, slog.New(slog.DiscardHandler)),
		disk: osDisk{}, stateDirs: stateDirs, building: semaphore.NewWeighted(1),
	}
	s.background, s.verifications = newQueue(s.log, buildRestFactor), newQueue(s.log, 0)
	s.loaded.byName, s.surveys = map[string]*index{}, map[string]*survey{}
	return s, nil
}

// Close stops background builds, which resume when they are next asked for.
func (s *Store) Close() error {
	s.background.close()
	s.verifications.close()
	s.finishTidying()
	s.loaded.mu.Lock()
	defer s.loaded.mu.Unlock()
	s.loaded.shrink(0)
	segment.CloseFiles()
	return nil
}

// Dir returns the directory to which new indexes go if it can be written.
func (s *Store) Dir() string { return s.stateDirs.own[0] }

// Pause holds background builds to a small share of one core until resume is called.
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
		if target, err := archive.Resolve(nil, abs); err == nil {
			return target.Real, nil
		}
		return abs, fault.FromOS(abs, err)
	}
	return resolved, nil
}

func openText(path string, opt source.Options) (*source.Text, error) {
	f, err := openFile(path, opt)
	if err != nil {
		return nil, err
	}
	return source.New(f, opt)
}

func versionAt(path string) (osfile.Version, error) {
	f, err := openFile(path, source.Options{})
	if err != nil {
		return osfile.Version{}, err
	}
	defer f.Close()
	return f.Version(), nil
}

// A Handle lets the public index.Store hold a Store that the module's other public packages can
// reach and outside programs cannot: index.Store embeds it, and it has no exported method.
type Handle struct{ store *Store }

// Handle returns the Handle of s.
func (s *Store) Handle() Handle { return Handle{s} }

func (h Handle) unwrap() *Store { return h.store }

// Unwrap returns the Store behind an *index.Store, or nil if that is nil.
func Unwrap[T interface{ unwrap() *Store }](public *T) *Store {
	if public == nil {
		return nil
	}
	return (*public).unwrap()
}
