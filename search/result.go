package search

// A Result is one page of a search.
type Result struct {
	Matches []Match     `json:"matches,omitzero"` // not nil in ModeLines
	Files   []FileCount `json:"files,omitzero"`   // not nil in ModeFiles
	// Total is set in ModeCount. It counts this page alone, so after a timeout the pages add up.
	Total *int64 `json:"total,omitempty"`
	// Definitions are up to 5 symbols that are named as the query, if they were asked for. They come
	// on a first page that has more, unless finding them would cost much more than the page.
	Definitions []Symbol `json:"definitions,omitempty"`

	// HasMore is true when a later item exists, or when the timeout came first.
	HasMore bool   `json:"has_more"`
	Cursor  string `json:"cursor"`
	Report

	// Hits are the Matches, one for one, with their lines as values in place of rows in a string.
	Hits []Hit `json:"-"`
	// NextLine is the FromLine that continues a forward search of a single file.
	NextLine int64 `json:"-"`
}

// A Report says how much of its scope a search covered, and at what cost.
type Report struct {
	// Complete is false when the timeout or an unreadable file left something unsearched.
	Complete bool            `json:"complete"`
	Skipped  map[Reason]Skip `json:"skipped"`
	Stats    Stats           `json:"stats"`
	Notice   string          `json:"notice,omitempty"`

	// AbsPath, MtimeNS and Encoding are set when the search was of a single file.
	AbsPath  string `json:"abs_path,omitempty"`
	MtimeNS  int64  `json:"mtime_ns,omitempty"`
	Encoding string `json:"encoding,omitempty"`
	// Unselected counts the files that Patterns and Excludes left out.
	Unselected int `json:"-"`
}

// A Match is one selected line.
type Match struct {
	// Path is relative to the current directory if it lies below it, and absolute otherwise.
	Path   string `json:"path"`
	Line   int64  `json:"line"`
	Offset int64  `json:"offset"` // of the line's first byte, in the decoded text
	Text   string `json:"text"`
	// MatchEndLine is the last line of the match, with Request.Multiline.
	MatchEndLine int64 `json:"match_end_line,omitempty"`

	// Excerpt holds lines StartLine to EndLine as NUMBER|text rows, when context was asked for.
	Excerpt   string `json:"excerpt,omitempty"`
	StartLine int64  `json:"start_line,omitempty"`
	EndLine   int64  `json:"end_line,omitempty"`

	// Time (RFC 3339) and Level are those of the entry, in ScopeEntry. Line and Offset are then where
	// it starts, Text is its first line, and Excerpt is all of it if it has more.
	Time  string `json:"time,omitempty"`
	Level string `json:"level,omitempty"`
	// In is the declaration around the match, if that was asked for and there is one.
	In Enclosing `json:"in,omitzero"`
}

// A Hit is a selected line with its context. The Text of each line is the caller's to keep. Where
// it is only a window on a long line, Partial is set, and Offset is that of the window.
type Hit struct {
	Line          Line
	Before, After []Line // in the file's order
	// Fields has the values of those of Request.Fields that the entry has.
	Fields map[string]string
}

// A FileCount is a file and the number of its selected lines.
type FileCount struct {
	Path  string `json:"path"`
	Count int64  `json:"count"`
}

// A Reason says why something in a directory was not searched: "ignored", "binary", "archive",
// "unreadable", "special", "outside_workspace" or "no_timestamps".
type Reason string

// A Skip counts the entries left out for one Reason, and names the first few.
type Skip struct {
	Count    int      `json:"count"`
	Examples []string `json:"examples"`
}

// Stats measures a search's scope and its work.
type Stats struct {
	FilesSelected int     `json:"files_selected"`
	BytesTotal    int64   `json:"bytes_total"`   // the selected files' size
	BytesScanned  int64   `json:"bytes_scanned"` // the text that had to be read
	ElapsedMS     float64 `json:"elapsed_ms"`
	// Index is "full", "partial" or "none": how much of the scope an index covered.
	Index string `json:"index"`
}

// A Line is a selected line, or a line of context, as Engine.Stream delivers it and a Hit holds it.
type Line struct {
	Path    string
	Number  int64
	Offset  int64
	Text    []byte // in a stream, valid until the callback returns; not always valid UTF-8
	Context bool
	// Partial says that Text is not all of a very long line. In a stream, the rest follows in further calls.
	Partial bool
}
