package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// lockPatience outlasts a check of whether a lock is held, but not another process's build.
const lockPatience = 100 * time.Millisecond

// A writer changes one index, whose lock it holds.
type writer struct {
	*build
	lock *lock
	old  *index   // what was there, or nil
	next manifest // what the next commit publishes
	// pending is the commit in flight, so that the disk syncs while the next segment is signed.
	pending errgroup.Group
}

// openWriter locks the index of that name: where it exists and can be written, else in a state directory of
// our own.
func (b *build) openWriter(ctx context.Context, name, source string) (*writer, error) {
	name = prefixes[0] + name
	stateDirs := slices.DeleteFunc(slices.Clone(b.stateDirs.near(source)), func(stateDir string) bool {
		_, err := os.Lstat(filepath.Join(stateDir, name))
		return err != nil
	})
	if x := b.loaded.named(name); x != nil {
		stateDirs = slices.Insert(stateDirs, 0, filepath.Dir(x.dir))
	}
	var failure error
	for _, stateDir := range append(stateDirs, b.stateDirs.own...) {
		l, err := b.lockIn(ctx, stateDir, name)
		if err == nil {
			b.built[source] = l.dir
			w := &writer{build: b, lock: l}
			w.old, _ = b.load(l.dir) // what cannot be read is built anew
			return w, nil
		}
		if errors.Is(err, errBusy) || ctx.Err() != nil {
			return nil, err
		}
		failure = err
	}
	return nil, cannotWrite(failure)
}

func (b *build) lockIn(ctx context.Context, stateDir, name string) (*lock, error) {
	if !slices.Contains(b.written, stateDir) {
		if err := b.stateDirs.prepare(stateDir); err != nil {
			return nil, err
		}
		b.written = append(b.written, stateDir)
	}
	dir, patience := filepath.Join(stateDir, name), lockPatience
	if b.asked {
		patience = 0
	}
	if _, _, err := readManifest(dir); errors.Is(err, errNewer) {
		return nil, fault.New(fault.ReadFailed, "%s: %v", dir, err)
	}
	l, err := waitLock(ctx, dir, patience)
	if err != nil || !b.asked {
		return l, err
	}
	if err := os.WriteFile(filepath.Join(dir, pinName), nil, 0o600); err != nil {
		l.unlock()
		return nil, err
	}
	return l, nil
}

// errWrite marks failures of the state directory, as against those of a source.
var errWrite = errors.New("cannot write the index")

// cannotWrite passes on nil, and errors that came from the source or the caller.
func cannotWrite(err error) error {
	if err == nil || fault.HintOf(err) != "" || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fmt.Errorf("%w: %w; make room, or choose another --state-dir (searches work without an index)", errWrite, err)
}

func (w *writer) tempFile(name string, write func(io.Writer) error) (*tempFile, error) {
	f, err := newTempFile(w.disk, filepath.Join(w.lock.dir, name), write)
	return f, cannotWrite(err)
}

// flush writes what the builder has gathered, if anything, and commits the manifest with it.
func (w *writer) flush(ctx context.Context) error {
	if w.builder.Empty() {
		return w.commit(nil)
	}
	id := newID()
	f, err := w.tempFile(segmentName(id), func(out io.Writer) error {
		return w.builder.Flush(ctx, throttledWriter{out, &w.throttle}, id, w.workers)
	})
	if err != nil {
		return err
	}
	w.next.segmentIDs = append(w.next.segmentIDs, id)
	return w.commit(f)
}

// keepProgress saves the blocks of a build that its caller has interrupted.
func (w *writer) keepProgress(ctx context.Context) error {
	if ctx.Err() == nil || !w.asked || w.builder.Empty() {
		return nil
	}
	return w.flush(context.WithoutCancel(ctx))
}

// commit starts to publish f, if set, and then the manifest. What is committed survives a kill.
func (w *writer) commit(f *tempFile) error {
	if err := w.pending.Wait(); err != nil {
		if f != nil {
			f.discard()
		}
		return err
	}
	content := w.next.encode()
	w.pending.Go(func() error { return recovering(func() error { return w.publish(f, content) }) })
	return nil
}

func (w *writer) publish(f *tempFile, content []byte) error {
	if f != nil {
		if err := f.publish(); err != nil {
			return cannotWrite(err)
		}
	}
	f, err := w.tempFile(manifestName, func(out io.Writer) error {
		_, err := out.Write(content)
		return err
	})
	if err != nil {
		return err
	}
	return cannotWrite(f.publish())
}

// close ends the work, whose outcome so far is in *err, and removes the files it left unused.
func (w *writer) close(err *error) {
	*err = cmp.Or(*err, w.pending.Wait())
	w.builder.Reset()
	if m, _, failure := readManifest(w.lock.dir); !transient(failure) {
		_ = w.lock.sweep(m) // or else tidy will
	}
	w.lock.unlock()
}
