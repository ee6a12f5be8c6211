package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockRetry = 10 * time.Millisecond

// errBusy says that another build holds an index.
var errBusy = errors.New("another process is building this index")

// A lock is the right to change one index's directory. Readers need none, and the system frees
// that of a killed process.
type lock struct {
	dir  string
	file *flock.Flock
}

// tryLock fails with errBusy, or with fs.ErrNotExist if dir is gone.
func tryLock(dir string) (*lock, error) {
	file := flock.New(filepath.Join(dir, lockName))
	locked, err := file.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, errBusy
	}
	// Its last holder may have removed the file between our opening and locking it.
	held, heldErr := file.Stat()
	named, namedErr := os.Stat(file.Path())
	if heldErr != nil || namedErr != nil || !os.SameFile(held, named) {
		_ = file.Close()
		return nil, errBusy
	}
	return &lock{dir, file}, nil
}

// waitLock creates dir if need be, and tries for its lock until patience, if not 0, runs out.
func waitLock(ctx context.Context, dir string, patience time.Duration) (*lock, error) {
	for start := time.Now(); ; {
		if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		l, err := tryLock(dir)
		if removed := errors.Is(err, fs.ErrNotExist) && time.Since(start) < time.Second; !removed && !errors.Is(err, errBusy) {
			return l, err
		}
		if patience > 0 && time.Since(start) > patience {
			return nil, errBusy
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockRetry):
		}
	}
}

func (l *lock) unlock() { _ = l.file.Close() } // closing frees it whatever is reported

// locked reports whether a build holds dir.
func locked(dir string) bool {
	file := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY))
	defer file.Close()
	free, err := file.TryRLock()
	return err == nil && !free
}

// sweep removes the files that m does not name. If m is nil, it removes the index and unlocks it.
func (l *lock) sweep(m *manifest) error {
	if m == nil {
		_ = os.Remove(filepath.Join(l.dir, manifestName)) // first, so that no reader finds half an index
	}
	files, err := os.ReadDir(l.dir)
	for _, file := range files {
		if file.Name() != lockName && (m == nil || !m.holds(file.Name())) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(l.dir, file.Name())))
		}
	}
	if m == nil {
		stillOpen := os.Remove(l.file.Path()) != nil // as Windows has it
		if l.unlock(); stillOpen {
			_ = os.Remove(l.file.Path())
		}
		_ = os.Remove(l.dir) // fails if the next build has moved in
	}
	return err
}
