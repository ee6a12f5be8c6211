package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// lockPatience outlasts a glance at a lock, but not another process's build.
const lockPatience = 100 * time.Millisecond

// A writer changes one index, whose lock it holds.
type writer struct {
	*build
	lock *lock
	old  *entry   // what was there, or nil
	next manifest // what the next commit publishes
	// pending gets the outcome of the commit in flight, so that the disk syncs while we compute.
	pending chan error
}

// openWriter locks the index of that name: where it exists and can be written, else in a place of
// our own.
func (b *build) openWriter(ctx context.Context, name, source string) (*writer, error) {
	places := slices.DeleteFunc(slices.Clone(b.places.near(source)), func(place string) bool {
		_, err := os.Lstat(filepath.Join(place, name))
		return err != nil
	})
	if dir := b.loaded.dirOf(name); dir != "" {
		places = slices.Insert(places, 0, filepath.Dir(dir))
	}
	var failure error
	for _, place := range append(places, b.places.own...) {
		l, err := b.lockIn(ctx, place, name)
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

func (b *build) lockIn(ctx context.Context, place, name string) (*lock, error) {
	if !slices.Contains(b.written, place) {
		if err := b.places.prepare(place); err != nil {
			return nil, err
		}
		b.written = append(b.written, place)
	}
	dir, patience := filepath.Join(place, name), lockPatience
	if b.asked {
		patience = 0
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

func (w *writer) draft(name string, write func(io.Writer) error) (*draft, error) {
	f, err := newDraft(w.disk, filepath.Join(w.lock.dir, name), write)
	return f, cannotWrite(err)
}

// flush writes what the builder has gathered, if anything, and commits the manifest with it.
func (w *writer) flush(ctx context.Context) error {
	if w.builder.Empty() {
		return w.commit(nil)
	}
	id := newID()
	f, err := w.draft(segmentName(id), func(out io.Writer) error {
		return w.builder.Flush(ctx, pacedWriter{out, &w.pace}, id, w.workers)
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
func (w *writer) commit(f *draft) error {
	if err := w.wait(); err != nil {
		if f != nil {
			f.discard()
		}
		return err
	}
	content, done := w.next.encode(), make(chan error, 1)
	w.pending = done
	go func() { done <- w.publish(f, content) }()
	return nil
}

func (w *writer) publish(f *draft, content []byte) error {
	if f != nil {
		if err := f.publish(); err != nil {
			return cannotWrite(err)
		}
	}
	f, err := w.draft(manifestName, func(out io.Writer) error {
		_, err := out.Write(content)
		return err
	})
	if err != nil {
		return err
	}
	return cannotWrite(f.publish())
}

func (w *writer) wait() error {
	if w.pending == nil {
		return nil
	}
	err := <-w.pending
	w.pending = nil
	return err
}

// close ends the work, whose outcome so far is in *err, and removes the files it left unused.
func (w *writer) close(err *error) {
	if failure := w.wait(); *err == nil {
		*err = failure
	}
	w.builder.Reset()
	if m, _, failure := readManifest(w.lock.dir); !passing(failure) {
		_ = w.lock.sweep(m) // or else tidy will
	}
	w.lock.unlock()
}
