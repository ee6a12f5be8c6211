package render

import "github.com/rapidread/rapidread/internal/engine/api"

// A FileList is an api.FileList as JSON has it.
type FileList struct {
	Paths       []string    `json:"paths"`
	Directories []Directory `json:"directories,omitzero"`
	Total       int         `json:"total"`
	HasMore     bool        `json:"has_more"`
	Cursor      string      `json:"cursor"`
	Report
}

// A Directory stands for the selected files below it.
type Directory struct {
	Path  string `json:"path"`
	Files int    `json:"files"`
	Bytes int64  `json:"bytes"`
}

// NewFileList writes out a page of files. It has directories, even if none, when withDepth is set.
func NewFileList(l *api.FileList, withDepth bool) *FileList {
	out := &FileList{Paths: make([]string, len(l.Files)), Total: l.Total, HasMore: l.HasMore, Cursor: l.Cursor, Report: NewReport(&l.Report)}
	for i, f := range l.Files {
		out.Paths[i] = f.Path
	}
	if withDepth {
		out.Directories = []Directory{}
	}
	for _, d := range l.Directories {
		out.Directories = append(out.Directories, Directory{d.Path, d.Files, d.Bytes})
	}
	return out
}

const directoryBytes = len(`{"path":"","files":,"bytes":},`) + 2*13

// LimitFiles makes the JSON of a request's page take at most that many bytes.
func LimitFiles(req *api.FilesRequest, bytes int) {
	req.Room = SearchBudget(bytes).Room
	req.ItemBytes = func(f *api.ListedFile) int {
		if f.IsDir {
			return directoryBytes + JSONLen([]byte(f.Path))
		}
		return len(`"",`) + JSONLen([]byte(f.Path))
	}
}
