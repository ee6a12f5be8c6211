package store

// A search takes a file that has grown for an append after a sample of its blocks, which can miss
// an edit between them. Comparing every block closes that gap, and costs a scan. A build that was
// asked for does it first. A search leaves it to the background, at a small share of one core.
//
// An automatic build must keep up with a busy log, so it too goes by the sample. It marks the index
// with flagUnverified, and the comparison stays due.

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// verifyIdleFactor is how many times longer background verification sleeps than it works. All of
// it together thus takes a twentieth of one core.
const verifyIdleFactor = 19

// unverified reports whether only a sample says that x describes that version of its file.
func (x *index) unverified(now osfile.Stamp) bool {
	verified := x.verified.Load()
	return (now.Size > x.source.Size || x.is(flagUnverified)) && (verified == nil || *verified != now)
}

// verifyLater queues the comparison of x with the file at path, if that is due.
func (s *Store) verifyLater(x *index, path string, now osfile.Stamp) {
	if s.quick || !x.unverified(now) {
		return
	}
	dir := x.dir
	s.verifications.add(path, false, func(ctx context.Context) error {
		x, _ := s.load(dir) // a build may have replaced it; without one there is nothing to verify
		t, err := openText(path, source.Options{Copies: s, Context: ctx})
		if err != nil {
			return err
		}
		defer t.Close()
		if x == nil || t.Stamp().ID != x.source.ID || !x.describes(ctx, t) {
			return nil
		}
		slow := &throttle{workers: 1, idleFactor: verifyIdleFactor, stopped: ctx.Done()}
		defer slow.idle(0)
		_, err = s.verifyGrowth(ctx, x, t, slow)
		return err
	})
}

// verifyGrowth compares every block of x with t if that is due, and sets x aside if one differs.
func (s *Store) verifyGrowth(ctx context.Context, x *index, t *source.Text, p *throttle) (same bool, err error) {
	if s.quick || !x.unverified(t.Stamp()) {
		return true, nil
	}
	if err := settle(ctx, t.File()); err != nil {
		return false, err
	}
	same, err = x.matchesAll(ctx, t, p)
	switch {
	case same:
		x.verified.Store(new(t.Stamp()))
	case err == nil:
		s.discardEdited(x)
	case errors.Is(err, os.ErrNotExist) && !x.current():
		return true, nil // a build has signed the remaining blocks anew
	}
	return same, err
}

// discardEdited sets aside x, and any later index that has inherited its blocks.
func (s *Store) discardEdited(x *index) {
	s.log.Info("a file was edited as well as appended to, so its index is set aside", "path", x.source.Path)
	x.stale.Store(true) // on a read-only disk, only we know
	if latest, _ := s.load(x.dir); latest != nil && slices.Contains(latest.segmentIDs, x.segmentIDs[0]) {
		latest.stale.Store(true)
		latest.release()
		_ = os.Remove(filepath.Join(x.dir, manifestName))
	}
	// Without its first segment, the index that a running build is about to commit will not open.
	_ = os.Remove(filepath.Join(x.dir, segmentName(x.segmentIDs[0])))
}

// Wait is Status, once a running build of path and any verification that is due have ended.
func (s *Store) Wait(ctx context.Context, path string, progress func(done, total int64)) (Status, error) {
	status, err := s.status(ctx, path, true)
	if err != nil || status.State != "building" {
		return status, err
	}
	return s.Build(ctx, path, progress)
}
