package store

// A tree's index is keyed by the files' stamps, so an edit leaves a dead entry behind and needs a
// new one. A refresh signs only the files without an entry, into a new segment. Two rules keep
// the segments few and mostly alive, at a cost that is proportional to the changes over time:
// a segment that is too dead is made again, and so is a last one no larger than what is to be signed anyway.

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rapidread/rapidread/internal/base/parallel"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/store/segment"
)

const (
	// minLivePercent lets dead entries add less than half to an index.
	minLivePercent = 70
	// batchFiles bounds the files of one task.
	batchFiles = 32
)

// A treeBuild gives the small files of a tree their entries.
type treeBuild struct {
	*writer
	ws       *workspace.Workspace
	snapshot tree.Snapshot
	alone    []treeFile // the files that need an index of their own
}

func (b *build) tree(ctx context.Context, ws *workspace.Workspace, snapshot tree.Snapshot) error {
	if inArchive(snapshot.Root) {
		if err := b.copyArchives(ctx, snapshot.Root); err != nil {
			return err
		}
	}
	opener, err := b.newTreeOpener(ctx, ws, snapshot.Root)
	if err != nil {
		return err
	}
	defer opener.Close()
	for rel, dir := range snapshot.Dirs() {
		for i := range dir.Entries {
			if e := &dir.Entries[i]; e.Unreadable && e.Kind == tree.Directory && !e.Ignored {
				b.unreadable = append(b.unreadable, filepath.Join(snapshot.Root, rel, e.Name))
			}
		}
	}
	alone, err := b.smallFiles(ctx, ws, snapshot)
	if err != nil {
		return err
	}
	used, tidied := dirBytes(b.built[snapshot.Root]), int64(0)
	for _, m := range alone {
		path := m.path(snapshot.Root)
		// An automatic build stops short of the limit, or it would evict its own indexes.
		if !b.asked && (used > b.maxBytes/4*3 || !b.fits(path, m.Stamp.Size, m.ref.Kind != segment.Standalone)) {
			b.evictions.note(path, true)
			continue
		}
		switch err := b.file(ctx, func() (*osfile.File, error) { return opener.Open(m.dir, m.Name) }, false); {
		case errors.Is(err, errWrite) || ctx.Err() != nil:
			return cmp.Or(err, ctx.Err())
		case err != nil && !errors.Is(err, errBusy):
			b.unreadable = append(b.unreadable, path)
		}
		used += dirBytes(b.built[path])
		if b.maxBytes > 0 && used-tidied > b.maxBytes/8 {
			b.tidy()
			tidied = used
		}
	}
	b.reach(b.total)
	return nil
}

func (b *build) smallFiles(ctx context.Context, ws *workspace.Workspace, snapshot tree.Snapshot) (alone []treeFile, err error) {
	w, err := b.openWriter(ctx, treeIndexName(snapshot.Root), snapshot.Root)
	if err != nil {
		return nil, err
	}
	defer w.close(&err)
	t := &treeBuild{writer: w, ws: ws, snapshot: snapshot}
	t.next = manifest{version: currentVersion, flags: flagTree, source: osfile.Version{Path: snapshot.Root}}
	if t.old != nil {
		t.next.segmentIDs = slices.Clone(t.old.segmentIDs) // they serve until all is replaced
	}
	dropped := t.segmentsToDrop()
	if err := t.sign(ctx, t.work(dropped)); err != nil {
		return nil, errors.Join(err, t.keepProgress(ctx))
	}
	t.next.flags |= flagComplete
	t.next.segmentIDs = slices.DeleteFunc(t.next.segmentIDs, func(id uint64) bool { return dropped[id] })
	if t.old != nil && t.old.flags == t.next.flags && t.builder.Empty() && slices.Equal(t.old.segmentIDs, t.next.segmentIDs) {
		return t.alone, nil
	}
	return t.alone, t.flush(ctx)
}

func (t *treeBuild) segmentsToDrop() map[uint64]bool {
	if t.old == nil {
		return nil
	}
	live, toSign := map[uint64]int64{}, int64(0)
	for m := range treeFiles(t.snapshot, t.old.asTree()) {
		if m.ref.Kind != segment.Unknown {
			live[m.ref.Segment] += m.weight()
		} else if !m.standsAlone() {
			toSign += m.weight()
		}
	}
	dropped := map[uint64]bool{}
	for _, s := range t.old.segments {
		if live[s.ID()]*100 < s.Weight()*minLivePercent {
			dropped[s.ID()], toSign = true, toSign+live[s.ID()]
		}
	}
	for _, s := range slices.Backward(t.old.segments) {
		if dropped[s.ID()] {
			continue
		}
		if live[s.ID()] > toSign || s.Weight() >= tuning.SegmentBytes/2 {
			break
		}
		dropped[s.ID()], toSign = true, toSign+live[s.ID()]
	}
	return dropped
}

// work returns the files to look at, and notes those known to need an index of their own.
func (t *treeBuild) work(dropped map[uint64]bool) (todo []treeFile) {
	for m := range treeFiles(t.snapshot, t.old.asTree()) {
		switch {
		case m.ref.Kind == segment.Unknown || dropped[m.ref.Segment]:
			todo = append(todo, m)
		case m.standsAlone():
			t.alone = append(t.alone, m)
		default:
			continue
		}
		t.total += m.Stamp.Size
	}
	return todo
}

// A signedFile is a file as it was when it was read.
type signedFile struct {
	treeFile
	key        segment.Key
	size       int64
	kind       segment.Kind // Unknown for large text
	timeFormat uint32
	legacy     bool
	blocks     *segment.Signed
	err        error
}

func (t *treeBuild) sign(ctx context.Context, todo []treeFile) error {
	for len(todo) > 0 {
		rest := todo
		err := parallel.Job[[]treeFile, []signedFile]{
			Workers: t.workers,
			Next: func() (batch []treeFile, _ bool) {
				t.yield()
				n := 0
				for size := int64(0); n < min(len(rest), batchFiles) && size < int64(tuning.ChunkBytes); n++ {
					size += rest[n].weight()
				}
				batch, rest = rest[:n], rest[n:]
				return batch, n > 0
			},
			Work: t.signBatch,
			Deliver: func(files []signedFile) bool {
				for _, f := range files {
					t.add(f)
				}
				todo = todo[len(files):]
				return !t.builder.Full()
			},
		}.Run(ctx)
		if err == nil && len(todo) > 0 {
			err = t.flush(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *treeBuild) add(f signedFile) {
	if f.err == nil && f.kind != segment.Unknown {
		t.builder.AddFile(f.key, signedSize(f.size), segment.Entry{Kind: f.kind, TimeFormat: f.timeFormat, Legacy: f.legacy}, f.blocks)
	}
	if f.blocks != nil {
		f.blocks.Release()
	}
	switch {
	case f.err != nil:
		t.unreadable = append(t.unreadable, f.path(t.snapshot.Root))
	case f.kind == segment.Unknown || f.kind == segment.Standalone:
		t.alone = append(t.alone, f.treeFile)
		return
	}
	t.advance(f.Stamp.Size)
}

// smallTexts holds buffers for the whole text of a file that is not large.
var smallTexts sync.Pool

func newSmallText() *[]byte {
	if b, ok := smallTexts.Get().(*[]byte); ok && int64(len(*b)) == tuning.LargeFileBytes-1 {
		return b
	}
	return new(make([]byte, tuning.LargeFileBytes-1))
}

func (t *treeBuild) signBatch(ctx context.Context, batch []treeFile) []signedFile {
	buffer := newSmallText()
	defer smallTexts.Put(buffer)
	opener, err := t.newTreeOpener(ctx, t.ws, t.snapshot.Root)
	if err == nil {
		defer opener.Close()
	}
	files := make([]signedFile, len(batch))
	for i, m := range batch {
		files[i] = signedFile{treeFile: m, err: err}
		if err == nil {
			files[i].err = files[i].read(ctx, opener, source.Options{Copies: t.Store, Context: ctx, Buffer: *buffer})
		}
	}
	return files
}

func (f *signedFile) read(ctx context.Context, opener treeOpener, opt source.Options) error {
	file, err := opener.Open(f.dir, f.Name)
	if err != nil {
		return err
	}
	f.key, f.size = keyOf(f.Name, file.Stamp()), file.Stamp().Size
	if err := settle(ctx, file); err != nil {
		return errors.Join(err, file.Close())
	}
	t, err := source.New(file, opt)
	if err != nil {
		return err
	}
	defer t.Close()
	text, inMemory := t.Bytes()
	f.legacy = t.LegacyGuess() != ""
	switch {
	case t.Binary():
		f.kind = segment.Binary
	case f.size >= tuning.LargeFileBytes:
	case !inMemory || t.Damage() != nil:
		f.kind = segment.Standalone
	default:
		times, id := timesOf(ctx, t)
		f.kind, f.timeFormat, f.blocks = segment.Text, id, segment.NewSigned()
		return f.blocks.Add(ctx, t, chunk.Chunk{Body: text[t.Start():], Offset: t.Start()}, times)
	}
	return nil
}
