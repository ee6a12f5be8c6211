package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/base/parallel"
	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A fileBuild gives one file an index of its own.
type fileBuild struct {
	*writer
	open  func() (*osfile.File, error)
	text  *source.Text
	times *entry.File
	// from is where indexing goes on.
	from lines.Position
	// began is the progress that came before this file.
	began int64
}

// file indexes what open returns. Unless it is alone, its size already counts towards progress.
func (b *build) file(ctx context.Context, open func() (*osfile.File, error), alone bool) (err error) {
	first, err := open()
	if err != nil {
		return err
	}
	seen := first.Version()
	_ = first.Close() // only read
	if alone {
		b.total = seen.Size
	}
	if archive.IsMember(seen.ID) {
		if err := b.copyLayers(ctx, seen.Path); err != nil {
			return err
		}
	}
	w, err := b.openWriter(ctx, fileIndexName(seen.ID), seen.Path)
	if err != nil {
		return err
	}
	defer w.close(&err)
	f := &fileBuild{writer: w, open: open, began: b.done}
	defer f.closeText()
	// Waiting for the lock may have taken long, so the file is opened anew.
	if err := f.openText(ctx, func(now osfile.Stamp) bool { return now.ID == seen.ID }); err != nil {
		return err
	}
	err = f.update(ctx)
	if err == nil {
		b.reach(f.began + seen.Size)
	}
	return err
}

func (f *fileBuild) openText(ctx context.Context, expected func(osfile.Stamp) bool) error {
	file, err := f.open()
	if err != nil {
		return err
	}
	if !expected(file.Stamp()) {
		err = osfile.Changed(file.Path(), f.next.source.Stamp, file.Stamp(), "it changed while it was being indexed, so index it again")
	} else {
		err = settle(ctx, file)
	}
	if err != nil {
		_ = file.Close() // only read
		return err
	}
	f.closeText()
	f.text, err = source.New(file, source.Options{Copies: f.Store, Context: ctx})
	return err
}

func (f *fileBuild) closeText() {
	if f.text != nil {
		_ = f.text.Close() // only read
	}
}

func (f *fileBuild) update(ctx context.Context) error {
	f.next = manifest{version: currentVersion, source: f.text.File().Version(), format: f.text.Format()}
	f.from = lines.Position{Offset: f.text.Start(), Number: 1}
	_, f.next.timeFormat = timesOf(ctx, f.text)
	if f.reusable(ctx) {
		f.inherit()
		if f.old.is(flagComplete) && f.old.source.Size == f.next.source.Size {
			f.next.flags |= f.old.flags &^ flagUnverified
			if f.old.source == f.next.source && f.old.flags == f.next.flags {
				return nil
			}
			return f.commit(nil)
		}
	}
	if !f.next.format.Plain() {
		if err := f.prepareDecoded(ctx); err != nil {
			return err
		}
	}
	f.times, _ = timesOf(ctx, f.text) // the text may now be a copy
	return f.sign(ctx)
}

// timesOf returns nil and 0 for a text without timestamps.
func timesOf(ctx context.Context, t *source.Text) (*entry.File, uint32) {
	log, err := entry.Open(ctx, t, entry.Options{})
	if err != nil || log.SpanID() == 0 { // signing meets any failure again
		return nil, 0
	}
	return log, log.SpanID()
}

// reusable reports whether the old index still describes the beginning of the text.
func (f *fileBuild) reusable(ctx context.Context) bool {
	old := f.old
	switch {
	case old == nil || old.timeFormat != f.next.timeFormat || old.copyID != 0 && !f.text.Copied():
		return false
	case old.describes(ctx, f.text):
		if !f.asked || f.quick || !old.unverified(f.text.Stamp()) {
			return true
		}
	case old.format != f.next.format || !old.format.Plain() || f.next.source.Size < old.source.Size:
		return false
	}
	// Comparing every block is much cheaper than a build, even of a file that may have been edited.
	quiet := throttle{workers: f.workers, pauses: f.pauses}
	same, _ := old.matchesAll(ctx, f.text, &quiet)
	if same {
		old.verified.Store(new(f.text.Stamp()))
	}
	return same
}

// inherit goes on from the old index. Its last segments are made again if they are no larger than
// what follows them, so that many appends leave few segments.
func (f *fileBuild) inherit() {
	old, parts := f.old, f.old.parts
	f.next.copyID, f.next.fingerprint = old.copyID, old.fingerprint
	grown := f.next.source.Size > old.source.Size
	if grown {
		f.next.copyID = 0 // the old one is extended into a new one
	}
	for size, _ := f.text.Size(); len(parts) > 0 && grown; parts = parts[:len(parts)-1] {
		last := parts[len(parts)-1]
		if length := last.End.Offset - last.Start.Offset; length > size-last.End.Offset || length >= tuning.SegmentBytes/2 {
			break
		}
	}
	if len(parts) == 0 {
		return
	}
	last := parts[len(parts)-1]
	f.from, f.next.segmentIDs = last.End, slices.Clone(old.segmentIDs[:len(parts)])
	if old.unverified(f.text.Stamp()) {
		f.next.flags = flagUnverified
	}
}

// prepareDecoded stores a copy of a long text that can be read from any point, and turns to that.
func (f *fileBuild) prepareDecoded(ctx context.Context) error {
	if f.next.copyID != 0 {
		return nil
	}
	err := f.storeCopy(ctx, func(stored int64) {
		f.yield()
		f.reach(f.began + stored/2)
	})
	if err != nil || f.text.Copied() && f.next.format.Appendable() {
		return err
	}
	// A log may have grown meanwhile, and then its copy is extended.
	was := f.next.source.Stamp
	err = f.openText(ctx, func(now osfile.Stamp) bool {
		return now == was || f.next.format.Appendable() && now.ID == was.ID && now.Size > was.Size
	})
	if err == nil {
		f.next.source = f.text.File().Version()
		f.next.fingerprint, err = fingerprint(f.text.File())
	}
	return err
}

// storeCopy writes a copy of the text, and commits the index with it.
func (f *fileBuild) storeCopy(ctx context.Context, progress func(storedBytes int64)) (err error) {
	f.next.fingerprint, err = fingerprint(f.text.File())
	if err != nil {
		return err
	}
	id := newID()
	copied, err := f.tempFile(copyName(id), func(out io.Writer) error {
		return source.WriteCopy(ctx, out, f.text, source.CopyOptions{Workers: f.workers, Progress: progress})
	})
	if err != nil {
		return err
	}
	f.next.copyID = id
	return cmp.Or(f.commit(copied), f.pending.Wait())
}

type signedChunk struct {
	*segment.Signed
	next  int64 // what follows its last whole line, or 0 if it has none
	atEnd bool
	err   error
}

// sign indexes the whole lines that follow from, a segment at a time.
func (f *fileBuild) sign(ctx context.Context) error {
	size, sized := f.text.Size()
	if !sized {
		size = chunk.Endless
	}
	at := segment.Progress{Line: f.from.Number}
	var signedTo atomic.Int64
	signedTo.Store(f.from.Offset)
	for atEnd := false; !atEnd; {
		grid, next := chunk.Grid{From: signedTo.Load(), To: size}, int64(0)
		var failure error
		atEnd = true
		err := parallel.Job[chunk.Range, signedChunk]{
			Workers: f.workersFor(f.text),
			Next: func() (chunk.Range, bool) {
				f.yield()
				next = max(next, grid.Index(signedTo.Load())) + 1 // past what a long line has taken
				return grid.Range(next - 1), next <= grid.Len()
			},
			Work: f.signRange,
			Deliver: func(c signedChunk) bool {
				defer c.Release()
				if c.err != nil {
					failure = c.err
					return false
				}
				f.builder.Add(c.Signed, &at)
				signedTo.Store(max(c.next, signedTo.Load()))
				f.report(signedTo.Load(), size)
				atEnd = c.atEnd || !f.builder.Full()
				return !c.atEnd && !f.builder.Full()
			},
			Discard: func(c signedChunk) { c.Release() },
		}.Run(ctx)
		if err := cmp.Or(failure, err); err != nil {
			return errors.Join(err, f.keepProgress(ctx))
		}
		if atEnd {
			f.next.flags |= f.finalFlags(signedTo.Load())
		}
		if err := f.flush(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (f *fileBuild) finalFlags(signedTo int64) flags {
	n, err := f.text.ReadAt(make([]byte, 1), signedTo)
	if n == 0 && errors.Is(err, io.EOF) && f.text.Damage() == nil {
		return flagComplete | flagWhole
	}
	return flagComplete
}

// report counts progress in stored bytes. Making a copy is the first half.
func (f *fileBuild) report(signedTo, size int64) {
	share := float64(signedTo) / float64(size)
	if f.next.copyID != 0 {
		share = (1 + share) / 2
	}
	f.reach(f.began + int64(share*float64(f.next.source.Size)))
}

// signRange leaves out an unterminated last line, which may still grow.
func (f *fileBuild) signRange(ctx context.Context, r chunk.Range) signedChunk {
	buffer := chunk.NewBuffer()
	defer buffer.Release()
	c, err := buffer.ReadText(ctx, f.text, r)
	signed := signedChunk{Signed: segment.NewSigned(), atEnd: c.AtEnd, err: err}
	if c.Long != nil && !c.Long.Terminated() {
		c.Long = nil
	}
	c.Body = c.Body[:scan.LastNewline(c.Body)+1]
	if err == nil && !c.Empty() {
		signed.next, signed.err = c.Next(), signed.Add(ctx, f.text, c, f.times)
	}
	return signed
}
