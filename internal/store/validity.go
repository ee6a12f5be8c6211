package store

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/base/parallel"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A sighting is a later version of a file that its index was found to describe still.
type sighting struct {
	version
	settled bool // no write can have followed without changing the stamp
}

func versionOf(f *osfile.File) version { return version{f.Path(), f.Stamp()} }

// renamedTo reports whether a rename, which changes only the ctime, explains later.
func (v version) renamedTo(later version) bool {
	return later.stamp.Size == v.stamp.Size && later.stamp.MtimeNS == v.stamp.MtimeNS && later.path != v.path
}

// mayLeadTo reports whether appends and renames alone could explain later.
func (v version) mayLeadTo(later version) bool {
	return later.stamp == v.stamp || later.stamp.Size > v.stamp.Size || v.renamedTo(later)
}

// precedes orders the versions that concurrent calls have opened.
func (v version) precedes(other version) bool {
	a, b := v.stamp, other.stamp
	return a.CtimeNS < b.CtimeNS || a.CtimeNS == b.CtimeNS && a.Size < b.Size
}

// describes reports whether the index's blocks are the beginning of t.
func (e *entry) describes(ctx context.Context, t *source.Text) bool {
	now := versionOf(t.File())
	switch {
	case e.is(flagTree) || t.Format() != e.format:
		return false
	case !e.format.Plain():
		return e.describesStored(t.File())
	case now.stamp == e.stamp:
		return true
	case e.distrusted.Load():
		return false
	case !e.mayLeadTo(now):
		if !now.precedes(e.version) {
			e.distrust()
		}
		return false
	}
	last := e.lastSeen.Load()
	latest := last == nil || !now.precedes(last.version)
	if last != nil && last.stamp == now.stamp && last.settled {
		return true
	}
	if last != nil && latest && !last.mayLeadTo(now) {
		e.distrust()
		return false
	}
	if _, err := os.Lstat(filepath.Join(e.dir, e.doubtName())); err == nil {
		return false
	}
	seen := &sighting{now, now.stamp.Unsettled(time.Now()) == 0}
	if !e.matchesSample(ctx, t) {
		return false
	}
	if latest {
		e.lastSeen.Store(seen)
	}
	return true
}

// distrust records for all processes that the file was not just appended to, or a later append
// would hide that. The next build compares every block.
func (e *entry) distrust() {
	e.distrusted.Store(true)
	_ = os.WriteFile(filepath.Join(e.dir, e.doubtName()), nil, 0o600) // on a read-only disk, only we know
}

// describesStored is for a file that must be decoded, where any change can alter all of the text.
func (e *entry) describesStored(f *osfile.File) bool {
	if f.Stamp() == e.stamp {
		return true
	}
	if !e.renamedTo(versionOf(f)) {
		return false
	}
	sum, err := fingerprint(f)
	return err == nil && sum == e.fingerprint
}

// fingerprintBytes is how much of each end of a file is hashed. An archive ends in a checksum.
const fingerprintBytes = 32 << 10

func fingerprint(f *osfile.File) (uint64, error) {
	size := f.Stamp().Size
	n := min(size, fingerprintBytes)
	ends := make([]byte, 2*n)
	_, headErr := f.ReadAt(ends[:n], 0)
	_, tailErr := f.ReadAt(ends[n:], size-n)
	return xxh3.Hash(ends), errors.Join(headErr, tailErr)
}

func (e *entry) blockCount() (n int) {
	for _, part := range e.parts {
		n += part.Count
	}
	return n
}

func (e *entry) block(i int) (segment.Block, error) {
	parts := e.parts
	for i >= parts[0].Count {
		i, parts = i-parts[0].Count, parts[1:]
	}
	block, err := parts[0].Segment.Block(parts[0].First + i)
	if err != nil {
		e.fail(err)
	}
	return block, err
}

// matchesSample compares the first block, the last, and a spread between them with t.
func (e *entry) matchesSample(ctx context.Context, t *source.Text) bool {
	blocks := e.blockCount()
	samples := min(blocks, int(tuning.SampleBytes)/tuning.BlockBytes)
	for i := range samples {
		block, err := e.block(i * (blocks - 1) / max(samples-1, 1))
		if err != nil {
			return false
		}
		if same, _ := block.Matches(ctx, t); !same {
			return false
		}
	}
	return true
}

// matchesAll compares every block with t.
func (e *entry) matchesAll(ctx context.Context, t *source.Text, p *pace) (bool, error) {
	type comparison struct {
		bytes int64
		same  bool
		err   error
	}
	next, blocks, last := 0, e.blockCount(), comparison{same: true}
	err := parallel.Job[int, comparison]{
		Workers: p.workersFor(t),
		Next: func() (int, bool) {
			p.yield()
			next++
			return next - 1, next <= blocks
		},
		Work: func(ctx context.Context, i int) comparison {
			block, err := e.block(i)
			if err != nil {
				return comparison{err: err}
			}
			same, err := block.Matches(ctx, t)
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return comparison{block.Length, same, err}
		},
		Deliver: func(c comparison) bool {
			last = c
			p.advance(c.bytes)
			return c.same
		},
	}.Run(ctx)
	return err == nil && last.same, errors.Join(err, last.err)
}
