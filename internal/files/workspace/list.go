package workspace

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// listBatch is how many entries are read at a time.
const listBatch = 1024

// Listed is one entry of a directory. A link is described, not followed.
type Listed struct {
	Name, Type string // Type is "file", "dir", "symlink" or "other"
	Size       int64
	Modified   time.Time
}

// A Page chooses which entries of a directory List returns.
type Page struct {
	After string                 // only names that sort after this one
	Keep  func(name string) bool // if set, only the names that it accepts
	Limit int
}

// List returns one page of a directory, in memory proportional to the page's limit.
func (w *Workspace) List(ctx context.Context, t Target, page Page) (entries []Listed, more bool, err error) {
	if !t.IsDir {
		return nil, false, fault.New(fault.NotFile, "%s is not a directory; read it, or list the directory that holds it", t.Abs)
	}
	dir, err := w.OpenDir(t.Real)
	if err != nil {
		return nil, false, err
	}
	defer dir.Close()
	found, err := w.firstEntries(ctx, dir, t.Real, page)
	if err != nil {
		return nil, false, cmp.Or(ctx.Err(), fault.FromOS(t.Abs, err))
	}
	for _, entry := range found[:min(page.Limit, len(found))] {
		size, modified, err := measure(dir, entry)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // one deleted just now is listed bare
			return nil, false, fault.FromOS(t.Abs, err)
		}
		entries = append(entries, Listed{entry.Name(), typeName(entry.Type()), size, modified})
	}
	return entries, len(found) > page.Limit, nil
}

// firstEntries returns the page, and one entry more if there is one.
func (w *Workspace) firstEntries(ctx context.Context, dir *os.File, path string, page Page) ([]fs.DirEntry, error) {
	var found []fs.DirEntry
	limit := page.Limit + 1
	for {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		batch, err := dir.ReadDir(listBatch)
		done := errors.Is(err, io.EOF)
		if err != nil && !done {
			return nil, err
		}
		for _, entry := range batch {
			wanted := entry.Name() > page.After && (page.Keep == nil || page.Keep(entry.Name()))
			if wanted && (!entry.IsDir() || !w.hides(filepath.Join(path, entry.Name()))) {
				found = append(found, entry)
			}
		}
		if done || len(found)/2 > limit {
			slices.SortFunc(found, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
			found = found[:min(limit, len(found))]
		}
		if done {
			return found, nil
		}
	}
}

func typeName(mode fs.FileMode) string {
	switch {
	case mode.IsRegular():
		return "file"
	case mode.IsDir():
		return "dir"
	case mode&fs.ModeSymlink != 0:
		return "symlink"
	}
	return "other"
}
