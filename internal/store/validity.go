package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/base/parallel"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A sampled version of a file is later than its index, and matched a sample of the index's blocks.
type sampled struct {
	osfile.Version
	settled bool // no write can have followed without changing the stamp
}

// precedes orders the versions that concurrent calls have opened.
func precedes(a, b osfile.Version) bool {
	return a.CtimeNS < b.CtimeNS || a.CtimeNS == b.CtimeNS && a.Size < b.Size
}

// describes reports whether the index's blocks are the beginning of t.
func (x *index) describes(ctx context.Context, t *source.Text) bool {
	switch {
	case x.is(flagTree) || t.Format() != x.format || x.stale.Load():
		return false
	case !x.format.Plain() && (!x.format.Appendable() || !t.Copied()):
		return x.describesStored(t.File())
	case t.Stamp() == x.source.Stamp:
		return true
	}
	last := x.lastSampled.Load()
	if last != nil && last.Stamp == t.Stamp() && last.settled {
		return true
	}
	now := t.File().Version()
	latest := last == nil || !precedes(now, last.Version)
	if !x.source.ChangeTo(now).KeepsContent() || last != nil && latest && !last.ChangeTo(now).KeepsContent() {
		if precedes(now, x.source) {
			return false
		}
		// Its size is one that was seen before, so only its times speak against an append.
		sameSize := now.Size == x.source.Size || last != nil && now.Size == last.Size
		if !sameSize || !x.source.SameFile(now) || !inMidAppend(t.File()) {
			x.markStale()
			return false
		}
		latest = false
	}
	if x.markedStale() {
		return false
	}
	seen := &sampled{now, now.Unsettled(time.Now()) == 0}
	// The sample is the first block, the last, and an even spread between them.
	blocks := x.blockCount()
	samples := min(blocks, int(tuning.SampleBytes)/tuning.BlockBytes)
	for i := range samples {
		if !x.compare(ctx, t, i*(blocks-1)/max(samples-1, 1)).same {
			return false
		}
	}
	if latest {
		x.lastSampled.Store(seen)
	}
	return true
}

// inMidAppend reports whether f has grown since it was opened, or does so within a clock tick of its
// last change. An append sets the mtime a moment before the size, and a search of a busy log now and
// then opens it in between.
func inMidAppend(f *osfile.File) bool {
	for opened, began := f.Stamp(), time.Now(); ; time.Sleep(time.Millisecond) {
		now, err := f.Restat()
		if err != nil || now != opened || opened.Unsettled(began) == 0 || time.Since(began) > maxAppendWait {
			return err == nil && now.Size > opened.Size
		}
	}
}

// maxAppendWait applies where the file system's clock ticks in seconds.
const maxAppendWait = 20 * time.Millisecond

// settle returns once any further write to f must change its stamp, which therefore identifies the
// text that is read from now on.
func settle(ctx context.Context, f *osfile.File) error {
	err := f.Stamp().Settle(ctx, time.Now())
	f.StartWriteback()
	return err
}

// markStale records for all processes that the file was not just appended to, or a later append
// would hide that. The next build compares every block.
func (x *index) markStale() {
	x.stale.Store(true)
	_ = os.WriteFile(filepath.Join(x.dir, x.staleName()), nil, 0o600) // on a read-only disk, only we know
}

func (x *index) markedStale() bool {
	_, err := os.Lstat(filepath.Join(x.dir, x.staleName()))
	return x.stale.Load() || err == nil
}

// copyServes reports whether the index's copy is of f, or can be extended over what f has gained.
func (x *index) copyServes(f *osfile.File) bool {
	if x.format.Appendable() && f.Stamp().Size > x.source.Size {
		return x.source.ChangeTo(f.Version()) == osfile.Grown && !x.markedStale()
	}
	return x.describesStored(f)
}

// describesStored is for a file that must be decoded, where any change can alter all of the text.
func (x *index) describesStored(f *osfile.File) bool {
	if f.Stamp() == x.source.Stamp {
		return true
	}
	sum, err := fingerprint(f)
	return x.source.ChangeTo(f.Version()) == osfile.Renamed && err == nil && sum == x.fingerprint
}

// fingerprintBytes is how much of each end of a file is hashed. A compressed file ends in a checksum.
const fingerprintBytes = 32 << 10

func fingerprint(f *osfile.File) (uint64, error) {
	size := f.Stamp().Size
	n := min(size, fingerprintBytes)
	ends := make([]byte, 2*n)
	_, headErr := f.ReadAt(ends[:n], 0)
	_, tailErr := f.ReadAt(ends[n:], size-n)
	return xxh3.Hash(ends), errors.Join(headErr, tailErr)
}

func (x *index) blockCount() (n int) {
	for _, part := range x.parts {
		n += part.Count
	}
	return n
}

// A comparison is the outcome of comparing one block with the text.
type comparison struct {
	bytes int64
	same  bool
	err   error
}

func (x *index) compare(ctx context.Context, t *source.Text, i int) comparison {
	parts := x.parts
	for i >= parts[0].Count {
		i, parts = i-parts[0].Count, parts[1:]
	}
	block, err := parts[0].Segment.Block(parts[0].First + i)
	if err != nil {
		x.fail(err)
		return comparison{err: err}
	}
	same, err := block.Matches(ctx, t)
	return comparison{block.Length, same, err}
}

// matchesAll compares every block with t.
func (x *index) matchesAll(ctx context.Context, t *source.Text, p *throttle) (bool, error) {
	next, blocks, last := 0, x.blockCount(), comparison{same: true}
	err := parallel.Job[int, comparison]{
		Workers: p.workersFor(t),
		Next: func() (int, bool) {
			p.yield()
			next++
			return next - 1, next <= blocks
		},
		Work: func(ctx context.Context, i int) comparison { return x.compare(ctx, t, i) },
		Deliver: func(c comparison) bool {
			last = c
			p.advance(c.bytes)
			return c.same
		},
	}.Run(ctx)
	return err == nil && last.same, errors.Join(err, last.err)
}
