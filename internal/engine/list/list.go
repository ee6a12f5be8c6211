// Package list answers a request for files by their names, from the tree of a pipeline.Scope.
//
// It reads no file. One pass over the tree counts all that match, and keeps the best of those that
// follow the last page.
package list

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/files/fileset"
	"github.com/rapidread/rapidread/internal/files/tree"
)

// A Position is the place of a file or directory in the order of a list.
type Position struct {
	Key int64  // a higher one comes first
	Rel string // "" before the first page
}

// An Item is a file or directory of a page.
type Item struct {
	api.ListedFile
	Position
}

// A Page is what follows the positions that Find was given.
type Page struct {
	Files, Directories []Item // each has one more than was asked for, if there are more
	Total              int
}

// Find lists the scope's files that follow lastFile, and its directories that follow lastDir.
func Find(scope *pipeline.Scope, req *api.FilesRequest, lastFile, lastDir Position) (Page, error) {
	set := scope.Files()
	f := &finder{
		ctx: scope.Context(), scope: scope, set: set, req: req, stats: &scope.Report().Stats,
		words: strings.Fields(tree.Fold(filepath.ToSlash(req.Query))), unfiltered: set.Unfiltered(),
		files: best{after: lastFile, keep: req.MaxFiles + 1}, dirs: best{after: lastDir, keep: req.MaxFiles + 1},
	}
	// The words may lie in any part of the path that the caller sees, unless that is absolute.
	folded := ""
	if root := set.Display(""); root != "." && !filepath.IsAbs(root) {
		folded = tree.Fold(filepath.ToSlash(root)) + "/"
	}
	f.visit(set.Dir, "", []byte(folded), nil)
	return Page{Files: f.files.finish(set), Directories: f.dirs.finish(set), Total: f.total}, f.ctx.Err()
}

// A finder makes one pass over a tree.
type finder struct {
	ctx        context.Context
	scope      *pipeline.Scope
	set        *fileset.Set
	req        *api.FilesRequest
	stats      *api.Stats
	words      []string // folded
	unfiltered bool

	files, dirs best
	total       int
}

// visit goes through dir, whose path is rel. folded is that path as the words are matched against
// it, with a final slash. Below the deepest directory that is listed, the files are added to sum.
func (f *finder) visit(dir *tree.Dir, rel string, folded []byte, sum *Item) {
	selector := f.set.In(rel)
	if f.unfiltered && len(f.words) > 0 {
		if names := dir.Names(); !mayMatch(f.words, folded, names.Folded) {
			f.stats.FilesSelected += names.Files
			f.stats.BytesTotal += names.Bytes
			for _, i := range names.Others {
				f.visitEntry(&dir.Entries[i], rel, &selector, folded, sum)
			}
			return
		}
	}
	if f.ctx.Err() != nil {
		return
	}
	for i := range dir.Entries {
		f.visitEntry(&dir.Entries[i], rel, &selector, folded, sum)
	}
}

func (f *finder) visitEntry(e *tree.Entry, dir string, selector *fileset.Selector, folded []byte, sum *Item) {
	if !f.scope.Admit(fileset.Item{Entry: e, Parent: dir, Verdict: selector.Judge(e)}) {
		return
	}
	if len(f.words) > 0 {
		folded = appendFolded(folded, e.Name)
	}
	if e.Dir != nil {
		f.visitDir(e.Dir, join(dir, e.Name), append(folded, '/'), sum)
		return
	}
	f.stats.FilesSelected++
	f.stats.BytesTotal += e.Stamp.Size
	switch {
	case !holdsAll(folded, f.words):
	case sum != nil:
		sum.Files, sum.Bytes, sum.MtimeNS = sum.Files+1, sum.Bytes+e.Stamp.Size, max(sum.MtimeNS, e.Stamp.MtimeNS)
	default:
		f.total++
		file := api.ListedFile{Files: 1, Bytes: e.Stamp.Size, MtimeNS: e.Stamp.MtimeNS}
		if key := f.keyOf(&file, folded); f.files.wants(key) {
			f.files.add(Item{file, Position{key, join(dir, e.Name)}})
		}
	}
}

func (f *finder) visitDir(dir *tree.Dir, rel string, folded []byte, sum *Item) {
	if sum != nil || f.req.Depth == 0 || f.set.Depth(rel) < f.req.Depth {
		f.visit(dir, rel, folded, sum)
		return
	}
	item := Item{api.ListedFile{IsDir: true}, Position{Rel: rel}}
	f.visit(dir, rel, folded, &item)
	item.Key = f.keyOf(&item.ListedFile, folded[:len(folded)-1])
	// An empty directory belongs to an overview, but answers no question about files.
	if (item.Files > 0 || f.unfiltered && len(f.words) == 0) && f.dirs.wants(item.Key) {
		f.dirs.add(item)
	}
}

func (f *finder) keyOf(file *api.ListedFile, folded []byte) int64 {
	switch f.req.Sort {
	case api.FilesByRelevance:
		return relevance(folded, f.words)
	case api.FilesByModified:
		return file.MtimeNS
	case api.FilesBySize:
		return file.Bytes
	}
	return 0
}

func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

// A best keeps the first items that follow a position. They are offered in the order of their paths.
type best struct {
	after Position
	keep  int
	items []Item
	full  bool // items[:keep] are sorted, and nothing that comes after them is wanted
}

func compare(a, b Position) int {
	return cmp.Or(cmp.Compare(b.Key, a.Key), pipeline.ComparePaths(a.Rel, b.Rel))
}

// wants saves making an item that would be dropped.
func (b *best) wants(key int64) bool {
	return (b.after.Rel == "" || key <= b.after.Key) && (!b.full || key > b.items[b.keep-1].Key)
}

func (b *best) add(item Item) {
	if b.after.Rel != "" && compare(item.Position, b.after) <= 0 {
		return
	}
	if len(b.items) == cap(b.items) { // append would grow a long list by only a quarter
		b.items = slices.Grow(b.items, len(b.items))
	}
	b.items = append(b.items, item)
	if len(b.items)/2 == b.keep {
		b.trim()
		b.full = true
	}
}

func (b *best) trim() {
	slices.SortFunc(b.items, func(x, y Item) int { return compare(x.Position, y.Position) })
	b.items = b.items[:min(len(b.items), b.keep)]
}

func (b *best) finish(set *fileset.Set) []Item {
	b.trim()
	for i := range b.items {
		b.items[i].Path = set.Display(b.items[i].Rel)
	}
	return b.items
}
