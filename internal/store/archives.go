package store

// An archive is indexed as the directory of its members, "bundle.zip!": the small ones in a tree's
// index, and each large one in an index of its own. Besides, each compressed layer below a member
// gets an index that holds only a copy, so that the member can be read at any offset.

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// inArchive reports whether a path without links is that of a member, or of a directory of members.
func inArchive(path string) bool {
	if !archive.MayBeInside(path) {
		return false
	}
	_, err := os.Lstat(path)
	return err != nil
}

// openFile opens a real file or a member.
func openFile(path string, opt source.Options) (*osfile.File, error) {
	if !inArchive(path) {
		return osfile.Open(path)
	}
	f, _, err := archive.OpenPath(nil, path, opt)
	return f, err
}

func (s *Store) sourceOptions(ctx context.Context) source.Options {
	return source.Options{Copies: s, Context: ctx}
}

// snapshotOf lists a directory or an archive. For any other file the snapshot has no Dir.
func (s *Store) snapshotOf(ctx context.Context, path string) (tree.Snapshot, error) {
	if workspace.IsDir(path) {
		return walk(ctx, path)
	}
	archives := archive.NewOpener(nil, s.sourceOptions(ctx))
	defer archives.Close()
	listed, err := archives.Tree(path)
	if errors.Is(err, archive.ErrNotArchive) {
		return tree.Snapshot{}, nil
	}
	return listed.Snapshot, err
}

// A treeOpener opens the files of a snapshot.
type treeOpener interface {
	Open(dir, name string) (*osfile.File, error)
	Close()
}

func (s *Store) newTreeOpener(ctx context.Context, ws *workspace.Workspace, root string) (treeOpener, error) {
	if inArchive(root) {
		return memberOpener{archive.NewOpener(ws, s.sourceOptions(ctx)), root}, nil
	}
	return tree.NewOpener(ws, root)
}

type memberOpener struct {
	*archive.Opener
	root string
}

func (o memberOpener) Open(dir, name string) (*osfile.File, error) {
	return o.Opener.Open(filepath.Join(o.root, dir, name))
}

// copyArchives copies the compressed layers of the archive at root, and of those inside it.
func (b *build) copyArchives(ctx context.Context, root string) error {
	archives := archive.NewOpener(nil, b.sourceOptions(ctx))
	defer archives.Close()
	listed, err := archives.Tree(root)
	if err != nil {
		return err
	}
	for _, problem := range listed.Problems {
		b.unreadable = append(b.unreadable, problem.Path)
	}
	for _, dir := range listed.Archives {
		if err := b.copyLayers(ctx, dir); err != nil {
			return err
		}
	}
	return nil
}

// copyLayers copies the compressed layers below a member or an archive's directory.
func (b *build) copyLayers(ctx context.Context, path string) error {
	archives := archive.NewOpener(nil, b.sourceOptions(ctx))
	defer archives.Close()
	return archives.EachPacked(path, func(layer *source.Text) (err error) {
		w, err := b.openWriter(ctx, fileIndexName(layer.Stamp().ID), layer.Path())
		if err != nil {
			return err
		}
		defer w.close(&err)
		f := &fileBuild{writer: w, text: layer, began: b.done}
		f.next = manifest{version: currentVersion, source: layer.File().Version(), format: layer.Format()}
		if err := settle(ctx, layer.File()); err != nil {
			return err
		}
		return f.storeCopy(ctx, func(int64) { f.yield() })
	})
}

// archiveGone is manifest.orphaned for a source in an archive. A member's ctime is its archive's.
func (m *manifest) archiveGone() bool {
	host, _, found := archive.Host(nil, m.source.Path)
	if !found {
		_, err := os.Lstat(filepath.Dir(m.source.Path))
		return !errors.Is(err, fs.ErrPermission)
	}
	now, err := versionAt(host.Real)
	return err == nil && !m.is(flagTree) && now.CtimeNS != m.source.CtimeNS
}
