package grep

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
)

// A heldFile is a file's row, kept until all are known and can be sorted.
type heldFile struct {
	path     string
	count    int64
	modified time.Time
}

// reorders reports whether files come in another order than the engine's.
func (o *options) reorders() bool {
	return (o.sort == "modified" || o.sort == "path" && o.sortDescending) && !o.quiet
}

// searchAll searches the targets, and prints their files in the order that was asked for.
func (r *runner) searchAll(ctx context.Context, targets []target) {
	if r.inTimeOrder() && len(targets) > 0 {
		if err := r.searchByTime(ctx, targets); err != nil {
			r.fail("%s", err)
		}
		return
	}
	if r.reorders() && r.wantsLines() && !slices.ContainsFunc(targets, target.isStream) {
		// Holding the lines back would take memory without bound, so the files are found first.
		wanted, limit := r.mode, r.request.MaxPerFile
		r.mode, r.request.MaxPerFile = modeFiles, 1
		r.searchEach(ctx, targets)
		r.mode, r.request.MaxPerFile = wanted, limit
		targets = nil
		for _, file := range r.takeHeld() {
			targets = append(targets, targetsOf([]string{file.path}, false)...)
		}
		r.totals.MatchedLines, r.totals.FilesMatched = 0, 0
		r.totals.FilesSelected -= int64(len(targets))
	}
	r.searchEach(ctx, targets)
	for _, file := range r.takeHeld() {
		r.printer.File(file.path, file.count)
	}
}

func (r *runner) searchEach(ctx context.Context, targets []target) {
	for i := 0; i < len(targets) && !r.finished(); i++ {
		if err := r.searchTarget(ctx, targets[i]); err != nil {
			r.fail("%s", naming(targets[i].name(), err))
		}
	}
}

// showFile prints a file's row, or holds it back to be sorted.
func (r *runner) showFile(path string, count int64) {
	if !r.reorders() {
		r.printer.File(path, count)
		return
	}
	file := heldFile{path: path, count: count}
	if r.sort == "modified" {
		if info, err := os.Stat(path); err == nil { // one that has gone counts as the oldest
			file.modified = info.ModTime()
		}
	}
	r.held = append(r.held, file)
}

func (r *runner) takeHeld() (held []heldFile) {
	held, r.held = r.held, nil
	slices.SortStableFunc(held, func(a, b heldFile) int {
		if r.sortDescending {
			a, b = b, a
		}
		if r.sort == "path" {
			return pipeline.ComparePaths(a.path, b.path)
		}
		return a.modified.Compare(b.modified)
	})
	return held
}

// countEveryFile is countFiles for the flags that also show the files without a selected line.
func (r *runner) countEveryFile(ctx context.Context, request api.Request, spell speller) (*api.Report, error) {
	all, err := r.selectedFiles(ctx, request)
	if err != nil {
		return nil, err
	}
	request.Mode, request.MaxMatches = api.ModeFiles, noLimit
	found, err := r.files.searcher(&request).Search(ctx, request)
	if err != nil {
		return nil, err
	}
	counts := map[string]int64{}
	for _, file := range found.Files {
		counts[file.Path] = file.Count
	}
	for _, file := range all.Files {
		switch count := counts[file.Path]; {
		case count == 0 && found.Skipped[api.SkipBinary].Count > 0 && skippedAsBinary(file.Path, request.Binary):
		case r.mode == modeFilesWithout && count == 0:
			r.showCount(spell(file.Path), 1)
		case r.mode != modeFilesWithout && count == 0:
			r.showFile(spell(file.Path), 0)
		case r.mode != modeFilesWithout:
			r.showCount(spell(file.Path), count)
		}
	}
	return &found.Report, nil
}
