package tools

import (
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/mcp/render"
)

var filesTool = declare("rr.files",
	"Find files by name or glob. With depth, get an overview of a tree.",
	(*call).listFiles)

type filesArgs struct {
	Query    string `arg:"query" doc:"Words that each occur in the path, in any case"`
	fileArgs `doc:"-"`
	Order    string `arg:"order" enum:"path|relevance|modified|size"`
	Depth    int    `arg:"depth" doc:"1 is the direct children; deeper files are summed by directory"`
	MaxFiles int    `arg:"max_files" default:"100" max:"10000"`
	Cursor   string `arg:"cursor"`
	timeoutArg
}

type filesResult struct {
	Path string `json:"path,omitempty"`
	*render.FileList
}

func (c *call) listFiles(a *filesArgs) (filesResult, error) {
	if err := c.admit(scanning, c.resultBytes(a.MaxFiles, nameBytes)); err != nil {
		return filesResult{}, err
	}
	r := api.FilesRequest{Query: a.Query, Sort: api.FileOrder(a.Order), Depth: a.Depth, MaxFiles: a.MaxFiles}
	r.Request = api.Request{Cursor: a.Cursor, Timeout: a.timeout(), Workspace: c.files}
	a.choose(&r.Request)
	render.LimitFiles(&r, c.room(pathField, a.Path))
	found, err := c.engine.Files(c.ctx, r)
	if err != nil {
		return filesResult{}, err
	}
	return filesResult{echoed(a.Path, a.Cursor), render.NewFileList(found, a.Depth > 0)}, nil
}
