package search

import (
	"context"
	"time"

	"github.com/rapidread/rapidread/internal/engine/api"
)

// A FileOrder says how a list of files is sorted. Ties go by path.
type FileOrder string

// The orders. The zero FileOrder is FilesByRelevance if there is a Query, and otherwise FilesByPath.
const (
	FilesByPath      FileOrder = "path"
	FilesByRelevance FileOrder = "relevance" // the closer the file's own name is to the query, the earlier
	FilesByModified  FileOrder = "modified"  // newest first
	FilesBySize      FileOrder = "size"      // largest first
)

// A FilesRequest says which files to list.
type FilesRequest struct {
	// These choose files as they do in a Request.
	Path                        string
	Paths                       []string
	Patterns, Excludes          []string
	Types, NotTypes             []string
	IncludeIgnored, FollowLinks bool

	// Query is words that must each occur in a file's path, in any case.
	Query string
	Order FileOrder
	// Depth, if set, lists only the files down to that depth, where 1 is the directory's own. The
	// directories at that depth are listed in place of what they hold.
	Depth int

	// Cursor continues the list that returned it, and holds all fields above, so they may be unset.
	Cursor string
	// MaxFiles is the most files, and the most directories, on a page; 0 means 100.
	MaxFiles int
	// Timeout, if set, ends a call with an empty page and a cursor while the tree is still being listed.
	Timeout time.Duration
}

// A FileList is one page of files.
type FileList struct {
	// Paths are spelled as a Match's Path is.
	Paths       []string    `json:"paths"`
	Directories []Directory `json:"directories,omitempty"`
	// Total counts the Paths of all pages.
	Total   int    `json:"total"`
	HasMore bool   `json:"has_more"`
	Cursor  string `json:"cursor"`
	Report
}

// A Directory stands for the selected files below it, at any depth.
type Directory struct {
	Path  string `json:"path"`
	Files int    `json:"files"`
	Bytes int64  `json:"bytes"`
}

// Files returns one page of the files that a search would select, binary ones too. It reads none.
func (e *Engine) Files(ctx context.Context, req FilesRequest) (*FileList, error) {
	r := api.FilesRequest{Query: req.Query, Sort: api.FileOrder(req.Order), Depth: req.Depth, MaxFiles: req.MaxFiles}
	r.Path, r.Paths, r.Patterns, r.Excludes, r.Types, r.NotTypes = req.Path, req.Paths, req.Patterns, req.Excludes, req.Types, req.NotTypes
	r.IncludeIgnored, r.FollowLinks, r.Cursor, r.Timeout = req.IncludeIgnored, req.FollowLinks, req.Cursor, req.Timeout
	found, err := e.engine.Files(ctx, r)
	if err != nil {
		return nil, err
	}
	return &FileList{
		Paths:       convert(found.Files, func(f api.ListedFile) string { return f.Path }),
		Directories: convert(found.Directories, func(d api.ListedFile) Directory { return Directory{d.Path, d.Files, d.Bytes} }),
		Total:       found.Total, HasMore: found.HasMore, Cursor: found.Cursor, Report: newReport(&found.Report),
	}, nil
}
