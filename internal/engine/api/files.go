package api

// A FileOrder says how a list of files is sorted. Ties go by path.
type FileOrder string

// The orders. The zero FileOrder is FilesByRelevance if there is a query, and otherwise FilesByPath.
const (
	FilesByPath      FileOrder = "path"
	FilesByRelevance FileOrder = "relevance" // the closer the file's own name is to the query, the earlier
	FilesByModified  FileOrder = "modified"  // newest first
	FilesBySize      FileOrder = "size"      // largest first
)

// A FilesRequest asks for the files that a search would select, binary ones too, without reading any.
type FilesRequest struct {
	// Of Request, only the fields that choose files count, and Cursor, Timeout and Workspace.
	Request
	// Query is words that must each occur in a file's path, in any case.
	Query string
	Sort  FileOrder
	// Depth, if set, lists only the files down to that depth, where 1 is the directory's own. The
	// directories at that depth are listed in place of what they hold.
	Depth int
	// MaxFiles is the most files, and the most directories, on a page; 0 means 100.
	MaxFiles int
	// Room, if set, returns the bytes that a page's items may take beside its report and cursor.
	// ItemBytes then tells what each takes.
	Room      func(r *Report, cursorBytes int) int
	ItemBytes func(f *ListedFile) int
}

// A FileList is one page of files.
type FileList struct {
	Files       []ListedFile
	Directories []ListedFile
	// Total counts the Files of all pages.
	Total   int
	HasMore bool
	Cursor  string
	Report
}

// A ListedFile is a file or, for a directory, the sum of the selected files below it.
type ListedFile struct {
	Path    string // spelled as a Match's is
	IsDir   bool
	Files   int
	Bytes   int64
	MtimeNS int64 // of the newest
}
