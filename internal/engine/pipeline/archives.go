package pipeline

import (
	"context"
	"errors"
	"path"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/files/fileset"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/store"
)

// Archives lets a fileset.Lister look into archives.
type Archives struct {
	Index *store.Store // may be nil
}

func (a Archives) options(ctx context.Context) source.Options {
	if a.Index == nil {
		return source.Options{Context: ctx}
	}
	return source.Options{Context: ctx, Copies: a.Index}
}

// Named implements fileset.Archives.
func (Archives) Named(name string) bool { return archive.Named(name) }

// List implements fileset.Archives.
func (a Archives) List(ctx context.Context, ws *workspace.Workspace, path string) (tree.Snapshot, []fileset.Problem, error) {
	opener := archive.NewOpener(ws, a.options(ctx))
	defer opener.Close()
	listed, err := opener.Tree(path)
	if errors.Is(err, archive.ErrNotArchive) {
		return tree.Snapshot{}, nil, nil
	}
	return listed.Snapshot, listed.Problems, err
}

// Open implements fileset.Archives.
func (a Archives) Open(ctx context.Context, ws *workspace.Workspace, path string) (*osfile.File, error) {
	f, _, err := archive.OpenPath(ws, path, a.options(ctx))
	return f, err
}

// openNamed opens the one path that a request names: as a file if it is one, else as a tree.
func (s *Scope) openNamed(name string) error {
	q, opt := s.settings.query, s.settings.sourceOptions()
	stored, target, err := archive.OpenPath(q.Workspace, name, opt)
	if fault.HintOf(err) == fault.NotFile && q.FromLine == 0 {
		if dir, failure := archive.Resolve(q.Workspace, name); failure == nil && (dir.IsDir || errors.Is(err, archive.ErrDirectory)) {
			return s.openTree(dir)
		}
	}
	if err != nil {
		return err
	}
	t, err := source.New(stored, opt)
	if err != nil {
		return err
	}
	switch isArchive := archive.Is(t); {
	case isArchive && q.FromLine > 0:
		return errors.Join(t.Close(), fault.New(fault.NotFile, "%s is an archive; name a member of it, as in %s%sapp.log", name, name, archive.Separator))
	case isArchive:
		_ = t.Close() // only read
		return s.openTree(target)
	case s.checkpoint.InTree:
		return errors.Join(t.Close(), fault.New(fault.CursorDecode, "%s is no longer a directory; search again without the cursor", name))
	}
	s.setSingle(t, target)
	return nil
}

// openStored opens the file that e describes, whether it is a real one or a member.
func (t *treeScope) openStored(o *fileset.Opener, dir string, e *tree.Entry) (*osfile.File, error) {
	if !archive.IsMember(e.Stamp.ID) {
		return o.Open(dir, e.Name)
	}
	t.membersOnce.Do(func() { t.members = archive.NewOpener(t.settings.query.Workspace, t.settings.sourceOptions()) })
	resolved, _ := t.files.Real(path.Join(dir, e.Name))
	f, err := t.members.Open(resolved)
	if err == nil && f.Stamp().ID != e.Stamp.ID || fault.HintOf(err) == fault.Missing {
		if err == nil {
			_ = f.Close() // only read
		}
		return nil, osfile.Changed(resolved, e.Stamp, osfile.Stamp{}, "its archive was replaced during the search, so search again")
	}
	return f, err
}

// reportBinary reports a file that is not text.
func (t *treeScope) reportBinary(dir, name string) {
	if archive.Named(name) {
		t.skip(api.SkipArchive, dir, name)
	} else {
		t.skip(api.SkipBinary, dir, name)
	}
}

// reportProblems reports the archives that could not be listed in full.
func (t *treeScope) reportProblems() {
	for _, problem := range t.files.Problems {
		t.report.fail(problem.Err)
		t.report.skip(api.SkipUnreadable, func() string { return t.settings.query.Workspace.Display(problem.Path) })
	}
}

// explainSkippedArchives is for an empty result. rr-grep words its own summary of what was skipped.
func (s *Scope) explainSkippedArchives() {
	if q := s.settings.query; s.report.Skipped[api.SkipArchive].Count > 0 && !q.Archives && q.Ripgrep == nil {
		s.report.Notify("Zip and tar files were skipped; name one as the path, or set archives.")
	}
}

// reportPipedZip keeps the search of a zip's packed bytes from passing for one of its members.
func (s *Scope) reportPipedZip() {
	if t := s.single.Text; t.Piped() && s.settings.query.Binary == api.SkipBinaryFiles && archive.BeginsAsZip(t) {
		s.report.fail(fault.New(fault.NotFile, "%s is a zip, whose members cannot be read from a pipe; name the file as the path", t.Path()))
	}
}
