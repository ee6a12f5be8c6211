package pipeline

import (
	"context"
	"errors"
	"path"
	"slices"
	"sync"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/files/fileset"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/rotation"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A treeScope is the directory, or the several paths, that a call searches. It opens their files,
// and reports those that are left out.
type treeScope struct {
	settings *settings
	report   *reporter
	files    *fileset.Set // nil if the time ran out before it was listed
	legacy   legacyFile
	selected *selection // of the last run

	mu      sync.Mutex
	openers []*fileset.Opener // the idle ones

	membersOnce sync.Once
	members     *archive.Opener // shared, so that members share decoded blocks; nil until one is opened
}

func (s *Scope) searchTree(files fileScanner) error {
	t, q := s.tree, s.settings.query
	if t.files == nil {
		return context.Canceled // the timeout
	}
	past := s.settings.needs.ChangedSince
	if s.AllUnchanged(past) {
		return nil
	}
	selected := selectFiles(t)
	defer selected.reportUnindexed()
	if past != nil {
		selected.candidates = slices.DeleteFunc(selected.candidates, func(c candidate) bool { return s.Unchanged(past, selected.rel(c)) })
	}
	s.deadline.resume()
	if q.Reverse {
		slices.Reverse(selected.candidates)
	}
	walk := treeWalk{tree: t, selected: selected, files: files, deadline: s.deadline, checkpoint: &s.checkpoint}
	step, err := walk.resume()
	if err != nil || step == Stop {
		return err
	}
	return walk.search(walk.remaining())
}

func (t *treeScope) close() {
	for _, o := range t.openers {
		o.Close()
	}
	if t.members != nil {
		t.members.Close()
	}
}

// borrowOpener returns an opener for one goroutine.
func (t *treeScope) borrowOpener() *fileset.Opener {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := len(t.openers) - 1; n >= 0 {
		o := t.openers[n]
		t.openers = t.openers[:n]
		return o
	}
	return t.files.NewOpener()
}

func (t *treeScope) returnOpener(o *fileset.Opener) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.openers = append(t.openers, o)
}

func (t *treeScope) display(rel string) string { return t.files.Display(rel) }

func (t *treeScope) skip(reason api.Reason, dir, name string) {
	t.report.skip(reason, func() string { return t.display(path.Join(dir, name)) })
}

func (t *treeScope) skipUnreadable(rel string) { t.skip(api.SkipUnreadable, "", rel) }

// leaveOut reports a failure that concerns one file alone, and returns any other.
func (t *treeScope) leaveOut(rel string, cause error) error {
	switch {
	case errors.Is(cause, context.Canceled) || errors.Is(cause, context.DeadlineExceeded):
		return cause
	case fault.HintOf(cause) == fault.Time:
		t.skip(api.SkipNoTimestamps, "", rel)
	case fault.HintOf(cause) == fault.OSPermission:
		t.skipUnreadable(rel)
	default:
		t.report.fail(cause)
		t.skipUnreadable(rel)
	}
	return nil
}

func (t *treeScope) newFile(dir, name string) *File {
	return &File{settings: t.settings, tree: t, dir: dir, name: name}
}

// open opens the file that e describes, and reads it at once if it is short. fileIndex, if set, is for
// the version that e describes. It uses the memory of b, if that is set and has room.
func (t *treeScope) open(o *fileset.Opener, dir string, e *tree.Entry, fileIndex *segment.FileIndex, b *batch) (*File, error) {
	f, opt := b.reuseFile(), t.settings.sourceOptions()
	*f = File{settings: t.settings, tree: t, dir: dir, name: e.Name}
	stored, err := t.openStored(o, dir, e)
	f.moved = err == nil && !isListed(stored.Stamp().ID, e) || fault.HintOf(err) == fault.Missing
	if f.moved {
		if err == nil {
			_ = stored.Close() // only read
		}
		listedAt, _ := t.files.Real(path.Join(dir, e.Name))
		stored, err = rotation.Reopen(t.settings.query.Workspace, listedAt, e.Stamp)
	}
	if err != nil {
		return nil, err
	}
	if f.moved {
		f.path = t.settings.query.Workspace.Display(stored.Path())
	}
	if stored.Stamp() == e.Stamp {
		f.fileIndex = fileIndex
	}
	switch size := stored.Stamp().Size; {
	case f.fileIndex != nil:
	case b != nil && size <= int64(len(b.buffer.Bytes)-b.used):
		opt.Buffer = b.buffer.Bytes[b.used:]
	case size <= 2*int64(tuning.ChunkBytes):
		f.buffer = chunk.NewBuffer()
		opt.Buffer = f.buffer.Bytes
	}
	f.Text, err = source.New(stored, opt)
	if err == nil {
		t.legacy.note(f)
	}
	return f, err
}

// isListed reports whether id is that of the file which the walk found. Where a file is mounted,
// a directory's listing gives the inode that lies underneath.
func isListed(id osfile.ID, e *tree.Entry) bool {
	return id == e.Stamp.ID || e.Unstamped && id.Dev != e.Stamp.Dev
}

// openRel is open for a caller that has no opener.
func (t *treeScope) openRel(rel string, e *tree.Entry, fileIndex *segment.FileIndex) (*File, error) {
	o := t.borrowOpener()
	defer t.returnOpener(o)
	dir, _ := path.Split(rel)
	return t.open(o, dir[:max(len(dir)-1, 0)], e, fileIndex, nil)
}

// WithFile opens again a file that a collector has met, for it to read lines after the run.
func (s *Scope) WithFile(rel string, id osfile.ID, use func(*File) error) error {
	if s.single != nil {
		return use(s.single)
	}
	if s.tree.files == nil {
		return context.Canceled // the timeout
	}
	f, err := s.tree.openRel(rel, &tree.Entry{Name: path.Base(rel), Stamp: osfile.Stamp{ID: id}}, nil)
	if err != nil {
		return err
	}
	defer f.close()
	if err := f.readTimes(f.settings.ctx); err != nil {
		return err
	}
	return use(f)
}
