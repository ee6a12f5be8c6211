package pipeline

import (
	"context"
	"time"

	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/files/fileset"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/read"
	"github.com/rapidread/rapidread/internal/read/cursor"
	"github.com/rapidread/rapidread/internal/store"
)

// Caches are what outlives a call. None of them changes an answer.
type Caches struct {
	Index *store.Store // may be nil
	Lines *read.Pager  // knows where lines start
	Trees *fileset.Lister
}

// settings are what all stages of one call share.
type settings struct {
	ctx    context.Context // the caller's
	caches Caches
	query  *Query
	needs  Needs

	notices entryNotices // the only field that changes during a run
}

// timesRequired reports whether a file without timestamps cannot be searched.
func (s *settings) timesRequired() bool { return s.query.period.Bounded() || s.needs.TimeWindow != nil }

// readsEntries reports whether the search looks at entries, and not only at lines.
func (s *settings) readsEntries() bool {
	return s.needs.Entries || s.timesRequired() || s.query.ByEntry() || s.query.filtersEntries()
}

// backwards reports whether files are scanned from their ends.
func (s *settings) backwards() bool { return s.query.Reverse && !s.needs.CountOnly }

func (s *settings) sourceOptions() source.Options {
	opt := source.Options{Encoding: s.query.Encoding, Context: s.ctx, Redact: s.query.Workspace.Redacts()}
	if s.caches.Index != nil {
		opt.Copies = s.caches.Index
	}
	return opt
}

// A Scope is what one call searches: a file, a pipe or a tree.
type Scope struct {
	settings *settings
	began    time.Time
	deadline *deadline
	report   reporter

	path   string     // without links
	single *File      // nil when a tree is searched
	tree   *treeScope // nil when a single file is searched
	// checkpoint is where the search starts, and then how far it has come.
	checkpoint Checkpoint
	timedOut   bool
}

// Open finds what a new search covers. The Scope must be closed.
func Open(ctx context.Context, caches Caches, q *Query) (*Scope, error) {
	s := newScope(ctx, caches, q)
	return s.opened(s.openPath())
}

// Reopen is Open for a search that goes on from a checkpoint. A single file is found by mark,
// wherever rotation has taken it.
func Reopen(ctx context.Context, caches Caches, q *Query, from Checkpoint, mark cursor.Mark) (*Scope, error) {
	s := newScope(ctx, caches, q)
	s.checkpoint = from
	if from.InTree {
		return s.opened(s.openPath())
	}
	t, err := cursor.Relocate(q.Workspace, q.Path, mark, s.settings.sourceOptions())
	if err == nil {
		s.setSingle(t, workspace.Target{Abs: t.Path(), Real: t.Path()})
	}
	return s.opened(err)
}

func newScope(ctx context.Context, caches Caches, q *Query) *Scope {
	s := &Scope{settings: &settings{ctx: ctx, caches: caches, query: q}, began: time.Now()}
	s.report.Skipped = map[api.Reason]api.Skip{}
	if notice := q.Pattern.Notice(); notice != "" {
		s.report.Notify("%s", notice)
	}
	s.deadline = newDeadline(ctx, s.began, q.Timeout)
	return s
}

func (s *Scope) opened(err error) (*Scope, error) {
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Scope) openPath() error {
	q := s.settings.query
	if err := s.settings.ctx.Err(); err != nil {
		return err
	}
	if q.Pipe != nil {
		return s.openPipe()
	}
	if len(q.Paths) > 1 {
		return s.openPaths()
	}
	name := q.Path
	if len(q.Paths) == 1 {
		name = q.Paths[0]
	}
	return s.openNamed(name)
}

// Close releases the scope's files.
func (s *Scope) Close() {
	s.deadline.close()
	if s.single != nil {
		s.single.close()
	}
	if s.tree != nil {
		s.tree.close()
	}
}

// Run gives the collector every selected line of the scope, until it returns Stop or the time runs out.
func Run[P any](s *Scope, c Collector[P]) error {
	s.settings.needs = c.Needs()
	files := &scanner[P]{settings: s.settings, collector: c, deadline: s.deadline, report: &s.report}
	var err error
	if s.tree != nil {
		err = s.searchTree(files)
	} else {
		err = s.searchSingle(files)
	}
	if past := s.settings.needs.ChangedSince; past != nil && err == nil {
		s.inheritReport(past)
	}
	s.notifyOfEntries()
	s.timedOut = s.deadline.caused(err)
	if s.timedOut {
		return nil
	}
	return err
}

// Query returns what the scope was opened for.
func (s *Scope) Query() *Query { return s.settings.query }

// Context returns the caller's context, which the timeout does not end.
func (s *Scope) Context() context.Context { return s.settings.ctx }

// Reached returns how far the run has come.
func (s *Scope) Reached() Position { return s.checkpoint.At }

// ExplainNoMatch adds to the report the likely cause of an empty result, if one is plain.
func (s *Scope) ExplainNoMatch() {
	if hint := s.settings.query.Pattern.NoMatchHint(); hint != "" {
		s.report.Notify("%s", hint)
	}
	s.ExplainEncoding()
	s.explainSkippedArchives()
}

// Path returns the absolute path of the file or directory, without links; of several, the first.
func (s *Scope) Path() string { return s.path }

// TimedOut reports whether the timeout ended the run.
func (s *Scope) TimedOut() bool { return s.timedOut }

// Stalled reports whether the timeout came before the run had finished any chunk.
func (s *Scope) Stalled() bool { return s.timedOut && !s.deadline.progressed }

// Report returns the report so far, to which a collector may add notices.
func (s *Scope) Report() *api.Report { return &s.report.Report }

// FinalReport returns the report of a run that has ended.
func (s *Scope) FinalReport() api.Report { return s.report.finish(s.timedOut, time.Since(s.began)) }

// StopAt records where the next page starts. A collector calls it before it returns Stop.
func (s *Scope) StopAt(p Position) { s.checkpoint.At = p }

// Rewind makes the next page scan the whole scope again.
func (s *Scope) Rewind() { s.checkpoint = Checkpoint{InTree: s.checkpoint.InTree} }

// Checkpoint returns where the next page starts.
func (s *Scope) Checkpoint() Checkpoint {
	if s.tree != nil {
		return s.tree.markForCursor(s.checkpoint)
	}
	return s.checkpoint
}
