package tools

import (
	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/store"
)

var indexTool = declare("rr.index",
	"Show or build the index of a file or directory. Rarely needed: large ones are indexed in the background, "+
		"and an index changes only speed, never answers.",
	(*call).index)

type indexArgs struct {
	Path   string `arg:"path" default:"."`
	Action string `arg:"action" default:"status" enum:"status|build"`
	Wait   bool   `arg:"wait" doc:"Return when building and verifying are done"`
}

type indexResult struct {
	Path    string `json:"path"`
	AbsPath string `json:"abs_path"`
	store.Status
}

// index is never admitted, since that would pause the very build that it waits for.
func (c *call) index(a *indexArgs) (indexResult, error) {
	target, err := archive.Resolve(c.files, a.Path)
	if err != nil {
		return indexResult{}, err
	}
	result := indexResult{Path: a.Path, AbsPath: target.Abs}
	progress := func(done, total int64) {
		if c.progress != nil {
			c.progress(done, total)
		}
	}
	switch {
	case a.Wait && a.Action == "build":
		result.Status, err = c.store.Build(c.ctx, target.Real, progress)
	case a.Wait:
		result.Status, err = c.store.Wait(c.ctx, target.Real, progress)
	default:
		if a.Action == "build" {
			err = c.store.Start(target.Real)
		}
		if err == nil {
			result.Status, err = c.store.Status(c.ctx, target.Real)
		}
	}
	return result, err
}
