package api

import (
	"io"
	"time"

	"github.com/rapidread/rapidread/internal/code/filetype"
	"github.com/rapidread/rapidread/internal/files/fileset"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// A Mode says what a search returns.
type Mode string

// The modes. The zero Mode is ModeLines.
const (
	ModeLines Mode = "lines" // the matching lines
	ModeFiles Mode = "files" // the files that have any, each with its count
	ModeCount Mode = "count" // their total
)

// An Order says how matching lines are sorted.
type Order string

// The orders. The zero Order is OrderPath.
const (
	OrderPath Order = "path" // by path, name by name, and then by line
	OrderTime Order = "time" // by timestamp, across all files
	// OrderRelevance puts declarations of what matched first, then whole words, then the rest.
	OrderRelevance Order = "relevance"
)

// A Request says which lines to find, where, and how much of them to return.
type Request struct {
	// Path is a file or a directory; "" is the current directory.
	Path string
	// Pipe, if set, is searched in place of a file, and Path is only its name.
	Pipe *Pipe

	// A line is selected if it holds one of Terms, all of Also and none of Without.
	// With no Terms, any line will do.
	Terms, Also, Without []string
	// These apply to every term. Regular expressions are Go's.
	Regex, CaseSensitive, WholeWord bool
	// Since (inclusive) and Until (exclusive) are RFC 3339, "2026-03-01 14:05", a date, or an
	// age such as "15m". Timezone is the zone of a log that names none; "" is the local one.
	Since, Until, Timezone string

	// Patterns and Excludes are globs that choose among a directory's files.
	// A file that matches one of Patterns is searched even if it is ignored, unless ObeyIgnored is set.
	Patterns, Excludes []string
	ObeyIgnored        bool
	// IncludeIgnored adds the files that .gitignore and .ignore hide.
	IncludeIgnored bool
	// Encoding overrides the guess at each file's encoding.
	Encoding string

	Extra
	// Ripgrep and TypeTable hold rr-grep's further choice of files, and its own types. Either may be
	// nil. A cursor carries neither.
	Ripgrep   *fileset.Ripgrep
	TypeTable *filetype.Table
	// Binary says how binary files are treated. It is for rr-grep.
	Binary BinaryRule

	Mode    Mode
	Order   Order
	Reverse bool

	// FromLine starts the search of a single file at that line, and rules out a directory.
	// Such a search goes on from Result.NextLine, and has no cursor.
	FromLine int64
	// Cursor continues the search that returned it, and holds its path, query, choice of files and
	// order, so those may be unset.
	Cursor string

	// ContextBefore and ContextAfter are the numbers of lines to show around each match.
	// If they and Records are all unset, a Cursor supplies them.
	ContextBefore, ContextAfter int
	// Records widens each match's context to the multi-line entry that it belongs to.
	Records bool
	// Definitions asks for Result.Definitions.
	Definitions bool

	// MaxMatches is the size of a page of matches or files; 0 means 30.
	MaxMatches int
	// MaxPerFile, if set, moves on to the next file after that many matching lines.
	MaxPerFile int
	// MaxLineBytes is the length past which a line is shown as a window; 0 means 2000.
	MaxLineBytes int
	// Budget, if set, ends a page before it would be too large.
	Budget Budget
	// Timeout, if set, ends the search early with what it has found and a cursor.
	Timeout time.Duration

	// Workspace confines the search to its roots. If it is nil, any path may be searched.
	Workspace *workspace.Workspace
}

// A Pipe is text that can be read only once, such as standard input.
type Pipe struct {
	io.Reader
	// Waiting, if set, is called before each wait for more text, which may last for hours.
	// It returns false to end the search there.
	Waiting func() bool
}
