// Package index builds and keeps the indexes that let a search skip most of a file or tree.
//
// An index changes speed, never answers. It is used only for text that is still what it
// describes; what is missing, stale or damaged is scanned. To use one, give a Store to
// search.Options or pager.Options.
//
// A Store is safe for concurrent use, and any number of processes may share its directory.
package index

import (
	"context"
	"log/slog"

	"github.com/rapidread/rapidread/internal/store"
)

// ErrInvalid is matched by Verify's error for an index that is damaged or out of date.
var ErrInvalid = store.ErrInvalid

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
	// Quick takes a file that has grown for an append once a sample of its blocks matches. Otherwise
	// Build compares every block, and a search has that done in the background.
	Quick bool
}

// A Status says how much of a file or directory is indexed, as it is now.
type Status struct {
	// State is "none", "building", "partial" or "full".
	State string `json:"state"`
	// Files is the number of files that a search would select, and BytesTotal their stored size.
	Files      int   `json:"files"`
	BytesTotal int64 `json:"bytes_total"`
	// BytesIndexed is the part of BytesTotal that an index covers.
	BytesIndexed int64 `json:"bytes_indexed"`
	// IndexBytes is the size of the indexes in use. One that was built for a directory above
	// counts in full.
	IndexBytes int64 `json:"index_bytes"`
	// Dir is the directory that holds them.
	Dir string `json:"-"`
	// Unreadable lists what a Build had to leave out.
	Unreadable []string `json:"unreadable,omitempty"`
}

// A Store is the indexes of one user or state directory.
type Store struct{ handle }

type handle = store.Handle

// Open returns a Store, which must be closed. It creates nothing until something is built.
func Open(opt Options) (*Store, error) {
	s, err := store.Open(store.Options(opt))
	if err != nil {
		return nil, err
	}
	return &Store{s.Handle()}, nil
}

// Close stops background builds, which resume when they are next asked for.
func (s *Store) Close() error { return store.Unwrap(s).Close() }

// Dir returns the directory to which new indexes go if it can be written.
func (s *Store) Dir() string { return store.Unwrap(s).Dir() }

// Build indexes a file or directory, or whatever has changed in it since the last build. It waits
// for another process that is doing the same. If it is interrupted, the next build resumes.
// progress, which may be nil, gets counts of bytes.
func (s *Store) Build(ctx context.Context, path string, progress func(done, total int64)) (Status, error) {
	status, err := store.Unwrap(s).Build(ctx, path, progress)
	return Status(status), err
}

// Start is Build in the background. Its failures go to the logger.
func (s *Store) Start(path string) error { return store.Unwrap(s).Start(path) }

// Pause slows background builds to a small share of one core until resume is called.
func (s *Store) Pause() (resume func()) { return store.Unwrap(s).Pause() }

// Status examines a file or directory.
func (s *Store) Status(ctx context.Context, path string) (Status, error) {
	status, err := store.Unwrap(s).Status(ctx, path)
	return Status(status), err
}

// Wait is Status, once a running build of path has ended, and once every file there that has grown
// has been compared with its index. progress is as for Build.
func (s *Store) Wait(ctx context.Context, path string, progress func(done, total int64)) (Status, error) {
	status, err := store.Unwrap(s).Wait(ctx, path, progress)
	return Status(status), err
}

// Verify checks every byte of the indexes that serve a file or directory, and compares every
// block with its source, which finds even the changes that a search cannot see. An index that
// fails is set aside, and the error matches ErrInvalid. progress is as for Build.
func (s *Store) Verify(ctx context.Context, path string, progress func(done, total int64)) (Status, error) {
	status, err := store.Unwrap(s).Verify(ctx, path, progress)
	return Status(status), err
}

// Remove deletes the index of a file, or all those in and below a directory, and returns their
// size. The path need not exist any more.
func (s *Store) Remove(path string) (freed int64, err error) { return store.Unwrap(s).Remove(path) }

// Prune deletes the indexes whose source is gone, and what killed builds left behind. It returns
// those sources, and the bytes freed.
func (s *Store) Prune(ctx context.Context) (sources []string, freed int64, err error) {
	return store.Unwrap(s).Prune(ctx)
}
