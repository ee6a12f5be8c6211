package api

import (
	"fmt"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/content/lines"
)

// A Result is one page of a search.
type Result struct {
	Matches []Match     // not nil in ModeLines
	Files   []FileCount // not nil in ModeFiles
	// Total is set in ModeCount. It counts this page alone, so after a timeout the pages add up.
	Total *int64
	// Definitions are where the query is declared, on a first page that has more.
	Definitions []Symbol

	// HasMore is true when a later item exists, or when the timeout came first.
	HasMore bool
	Cursor  string
	Report

	// NextLine is the FromLine that continues a forward search of a single file.
	NextLine int64
}

// A Report says how much of its scope a search covered, and at what cost.
type Report struct {
	// Complete is false when the timeout or an unreadable file left something unsearched.
	Complete bool
	Skipped  map[Reason]Skip
	Stats    Stats
	Notice   string

	// AbsPath, MtimeNS and Encoding are set when the search was of a single file.
	AbsPath  string
	MtimeNS  int64
	Encoding string
	// Unselected counts the files that Patterns and Excludes left out.
	Unselected int
}

// Notify adds a sentence to the Notice, unless it is there already.
func (r *Report) Notify(format string, args ...any) {
	if sentence := fmt.Sprintf(format, args...); !strings.Contains(r.Notice, sentence) {
		r.Notice = strings.TrimSpace(r.Notice + " " + sentence)
	}
}

// A Match is one selected line. The Text of a long line is a window on it.
type Match struct {
	// Path is relative to the current directory if it lies below it, and absolute otherwise.
	Path string
	Line lines.Line

	// HasContext says that context was asked for. Before and After hold it, in the file's order.
	HasContext    bool
	Before, After []lines.Line
	// In is the declaration around the match, with Enclosing. Block is the one that the context is to show.
	In, Block *Symbol
	// LastLine is where a multiline match ends. After then begins with its other lines.
	LastLine int64

	// Entry is set in entry scope. Line is then the entry's first, and After begins with the others.
	Entry *Entry
	// Fields has one for each that the request names.
	Fields []Field
}

// A Field is a name, and its value in an entry.
type Field struct {
	Name, Value string
	Present     bool
}

// An Entry describes a selected entry.
type Entry struct {
	Time  time.Time // zero if it has none
	Level string
	Lines int
	// Shown counts the lines that the Match holds, which is fewer than Lines if a limit cut it.
	Shown int
}

// A FileCount is a file and the number of its selected lines.
type FileCount struct {
	Path  string
	Count int64
}

// A Reason says why something in a directory was not searched.
type Reason string

// The reasons.
const (
	SkipIgnored      Reason = "ignored"
	SkipBinary       Reason = "binary"
	SkipArchive      Reason = "archive"
	SkipUnreadable   Reason = "unreadable"
	SkipSpecial      Reason = "special"
	SkipOutside      Reason = "outside_workspace"
	SkipNoTimestamps Reason = "no_timestamps"
)

// A Skip counts the entries left out for one Reason, and names the first few.
type Skip struct {
	Count    int
	Examples []string
}

// Stats measures a search's scope and its work.
type Stats struct {
	FilesSelected int
	BytesTotal    int64 // the selected files' size
	BytesScanned  int64 // the text that had to be read
	Elapsed       time.Duration
	// Index is "full", "partial" or "none": how much of the scope an index covered.
	Index string
}

// A Line is a selected line, or a line of context, as Searcher.Stream delivers it.
type Line struct {
	Path    string
	Number  int64
	Offset  int64
	Text    []byte // valid until the callback returns; not always valid UTF-8
	Context bool
	// Partial says that the rest of a very long line follows in further calls.
	Partial bool
	CRLF    bool // the line ended in \r\n
}
