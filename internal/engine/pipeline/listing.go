package pipeline

import (
	"context"
	"errors"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/code/filetype"
	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/files/fileset"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// compileFiles checks the part of a request that chooses files, and returns it without its targets.
func compileFiles(req *api.Request) (files fileset.Request, err error) {
	switch {
	case len(req.Paths) > limits.Paths:
		return files, fault.New(fault.TooLarge, "paths holds %d paths; give at most %d, or their directory with a pattern", len(req.Paths), limits.Paths)
	case len(req.Paths) > 0 && req.Path != "." && req.Cursor == "":
		return files, fault.New(fault.Argument, "both path and paths are given; put them all in paths")
	}
	files = fileset.Request{
		Patterns: req.Patterns, Excludes: req.Excludes, ObeyIgnored: req.ObeyIgnored,
		IncludeIgnored: req.IncludeIgnored, FollowLinks: req.FollowLinks, Archives: req.Archives, Ripgrep: req.Ripgrep,
	}
	table := req.TypeTable
	if table == nil {
		table = new(filetype.Table)
	}
	files.Types, err = table.Globs(req.Types...)
	if err != nil {
		return files, err
	}
	files.NotTypes, err = table.Globs(req.NotTypes...)
	if err != nil {
		return files, err
	}
	return files, files.Check()
}

// OpenListing is Open for a call that reads no file. Even a single file then makes a tree.
func OpenListing(ctx context.Context, caches Caches, q *Query) (*Scope, error) {
	caches.Index = nil // names need none
	s := newScope(ctx, caches, q)
	return s.opened(s.openPaths())
}

// openPaths makes one tree of all that the request names.
func (s *Scope) openPaths() error {
	q := s.settings.query
	names := q.Paths
	if len(names) == 0 {
		names = []string{q.Path}
	}
	targets := make([]workspace.Target, len(names))
	for i, name := range names {
		target, err := archive.Resolve(q.Workspace, name)
		if err != nil {
			return err
		}
		targets[i] = target
	}
	return s.openTree(targets...)
}

// openTree lists the targets. If the time runs out, the scope is left without files.
func (s *Scope) openTree(targets ...workspace.Target) error {
	q := s.settings.query
	req := q.files
	req.Targets = targets
	s.path, s.checkpoint.InTree = targets[0].Real, true
	if len(targets) == 1 {
		req.Implied = q.Workspace != nil && len(req.Patterns) > 0 && q.Workspace.Display(s.path) == "."
	}
	// Stamps are what an index knows files by. Without one, a file need not be examined until it is opened.
	if index := s.settings.caches.Index; q.Ripgrep != nil && q.Ripgrep.NoSizes && len(targets) == 1 {
		req.NoStamps = index == nil || index.TreeIndex(s.path) == nil
	}
	s.tree = &treeScope{settings: s.settings, report: &s.report}

	// The listing enforces the timeout itself. The deadline is paused meanwhile, so that a slow
	// listing still leaves time to scan one chunk.
	s.deadline.pause()
	files, err := s.settings.caches.Trees.List(s.settings.ctx, q.Workspace, req, fileset.Wait{Timeout: q.Timeout, Continues: q.Cursor != ""})
	if errors.Is(err, fileset.ErrStillListing) {
		s.deadline.noteProgress()
		s.report.Notify("The directory is still being listed.")
		s.timedOut = true
		return nil
	}
	if err != nil {
		return err
	}
	s.tree.files = files
	for _, notice := range files.Notices {
		s.report.Notify("%s", notice)
	}
	s.tree.reportProblems()
	if files.Dir.Unreadable {
		s.tree.skipUnreadable("")
	}
	return nil
}

// afterListing is the least time that a call has for its first chunk once its tree is listed.
const afterListing = firstStepTime / 2

func (d *deadline) pause() {
	if d.timer != nil {
		d.timer.Stop()
	}
}

// resume undoes pause.
func (d *deadline) resume() {
	if d.timer != nil && !d.progressed {
		d.timer.Reset(max(time.Until(d.at), afterListing))
	}
}

// Files returns the tree of the scope. It is nil for a single file, and if the time ran out first.
func (s *Scope) Files() *fileset.Set {
	if s.tree == nil {
		return nil
	}
	return s.tree.files
}

// Admit reports whether an entry of Files is a file to use or a directory to enter. If it is not,
// the report says why.
func (s *Scope) Admit(it fileset.Item) bool { return s.tree.admit(it) }

var skipReasons = [...]api.Reason{
	fileset.Ignored: api.SkipIgnored, fileset.Unreadable: api.SkipUnreadable,
	fileset.Outside: api.SkipOutside, fileset.Special: api.SkipSpecial,
}

func (t *treeScope) admit(it fileset.Item) bool {
	switch it.Verdict {
	case fileset.Selected:
		return true
	case fileset.Unselected:
		if !it.Ignored {
			t.report.Unselected++
		}
	default:
		t.skip(skipReasons[it.Verdict], it.Parent, it.Name)
	}
	return false
}
