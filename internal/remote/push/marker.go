package push

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"
)

// A marker is a file in the user's cache that says whether the last push to a server ended well.
// One that did has nothing on its way, so the next need not wait for the cluster's count to settle.
// Its lock keeps two pushes that could send the same entry from running at once.
type marker struct {
	lock *flock.Flock // nil if there is no cache to keep it in
	// interrupted says that the last push may have been cut short.
	interrupted bool
}

// markRun calls waiting if another push holds the lock.
func markRun(ctx context.Context, server string, waiting func()) (*marker, error) {
	dir, err := os.UserCacheDir()
	if err == nil {
		dir = filepath.Join(dir, "rapidread", "push")
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return &marker{interrupted: true}, nil
	}
	m := &marker{lock: flock.New(filepath.Join(dir, fmt.Sprintf("%016x", xxh3.HashString(server))))}
	if locked, _ := m.lock.TryLock(); !locked { // a failure shows again below
		waiting()
		if _, err := m.lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
			return nil, err
		}
	}
	_, err = os.Stat(m.runningPath())
	m.interrupted = !errors.Is(err, os.ErrNotExist)
	return m, os.WriteFile(m.runningPath(), nil, 0o600)
}

func (m *marker) runningPath() string { return m.lock.Path() + ".running" }

func (m *marker) finish(well bool) (err error) {
	if m.lock == nil {
		return nil
	}
	if well {
		err = os.Remove(m.runningPath())
	}
	return errors.Join(err, m.lock.Close())
}
