package search

import (
	"time"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/mcp/render"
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

// A Scope is the unit in which a request's terms must hold.
type Scope string

// The scopes. The zero Scope is ScopeLine, or ScopeEntry if there is a condition on entries, such as Level.
const (
	ScopeLine  Scope = "line"
	ScopeEntry Scope = "entry" // what a logger wrote as one event; matches and counts are then of entries
	ScopeFile  Scope = "file"  // the matches are the lines of Terms, in files that hold Also and not Without
)

// A Request says which lines to find, where, and how much of them to return.
type Request struct {
	// Path is a file or a directory; "" is the current directory.
	Path string
	// Paths are several files or directories, in place of Path.
	Paths []string

	// A line is selected if it holds one of Terms, all of Also and none of Without.
	// With no Terms, any line will do.
	Terms, Also, Without []string
	// These apply to every term. Regular expressions are Go's.
	Regex, CaseSensitive, WholeWord bool
	// Multiline lets a match of Terms span lines, up to 2 MiB. Also and Without then apply to those
	// lines together, and a stream delivers them as one Line.
	Multiline bool
	// Since (inclusive) and Until (exclusive) are RFC 3339, "2026-03-01 14:05", a date, or an
	// age such as "15m". Timezone is the zone of a log that names none; "" is the local one.
	Since, Until, Timezone string
	Scope                  Scope
	// Level selects the entries of that level, such as "warn", or a worse one.
	Level string
	// Plain lets a term match a line's plain text too: without colour codes, with JSON's escapes
	// decoded, and with the pieces of a line that a container runtime split joined.
	Plain bool
	// TimeField and LevelField name the fields that hold an entry's time and level, and TimeFormat
	// says in strftime's notation how times are written. All three are detected if they are empty.
	TimeField, LevelField, TimeFormat string

	// Where lists conditions on fields that an entry must all meet, such as "status>=500",
	// "route=/cart", "path~^/api/" or "!user". They ignore case unless CaseSensitive is set.
	Where []string
	// Extract is a regular expression whose named groups are fields.
	Extract string
	// Fields names those whose values each Hit carries. A Match's Text is then cut short.
	Fields []string

	// Patterns and Excludes are globs that choose among a directory's files.
	// A file that matches one of Patterns is searched even if it is ignored, unless ObeyIgnored is set.
	Patterns, Excludes []string
	ObeyIgnored        bool
	// Types and NotTypes choose by ripgrep's names of file types, such as "go". They open no ignored file.
	Types, NotTypes []string
	// FollowLinks follows the links in a directory, each target once.
	FollowLinks bool
	// Archives searches inside the zip and tar files below a directory. One that is named as Path is
	// always searched like a directory, and the path of a member is "bundle.zip!/dir/app.log".
	Archives bool
	// IncludeIgnored adds the files that .gitignore and .ignore hide.
	IncludeIgnored bool
	// Encoding overrides the guess at each file's encoding.
	Encoding string

	Mode    Mode
	Order   Order
	Reverse bool

	// FromLine starts the search of a single file at that line, and rules out a directory.
	// Such a search goes on from Result.NextLine, and has no cursor.
	FromLine int64
	// Cursor continues the search that returned it, and holds all fields above, so they may be unset.
	Cursor string

	// ContextBefore and ContextAfter are the numbers of lines to show around each match.
	// If they and Records are all unset, a Cursor supplies them.
	ContextBefore, ContextAfter int
	// Records widens each match's context to the multi-line entry that it belongs to.
	Records bool
	// Enclosing sets each match's In. Block widens its context to all of that declaration, as
	// Records does in source code.
	Enclosing, Block bool
	// Definitions asks for Result.Definitions.
	Definitions bool

	// MaxMatches is the size of a page of matches or files; 0 means 30.
	MaxMatches int
	// MaxPerFile, if set, moves on to the next file after that many matching lines.
	MaxPerFile int
	// MaxLineBytes is the length past which a line is shown as a window; 0 means 2000.
	MaxLineBytes int
	// MaxResultBytes, if set, ends a page before the Result's JSON would be longer.
	// A page always holds one item, with less context if need be.
	MaxResultBytes int
	// Timeout, if set, ends the search early with what it has found and a cursor.
	Timeout time.Duration
}

func (r *Request) internal() api.Request {
	request := api.Request{
		Path: r.Path, Terms: r.Terms, Also: r.Also, Without: r.Without,
		Regex: r.Regex, CaseSensitive: r.CaseSensitive, WholeWord: r.WholeWord,
		Since: r.Since, Until: r.Until, Timezone: r.Timezone,
		Patterns: r.Patterns, Excludes: r.Excludes, ObeyIgnored: r.ObeyIgnored, IncludeIgnored: r.IncludeIgnored, Encoding: r.Encoding,
		Mode: api.Mode(r.Mode), Order: api.Order(r.Order), Reverse: r.Reverse, FromLine: r.FromLine, Cursor: r.Cursor,
		ContextBefore: r.ContextBefore, ContextAfter: r.ContextAfter, Records: r.Records,
		MaxMatches: r.MaxMatches, MaxPerFile: r.MaxPerFile, MaxLineBytes: r.MaxLineBytes,
		Budget: render.SearchBudget(r.MaxResultBytes), Timeout: r.Timeout,
	}
	request.Paths, request.Types, request.NotTypes, request.FollowLinks = r.Paths, r.Types, r.NotTypes, r.FollowLinks
	request.Archives, request.Multiline = r.Archives, r.Multiline
	request.Scope, request.Level, request.Plain = api.Scope(r.Scope), r.Level, r.Plain
	request.TimeField, request.LevelField, request.TimeFormat = r.TimeField, r.LevelField, r.TimeFormat
	request.Where, request.Extract, request.Fields = r.Where, r.Extract, r.Fields
	request.Enclosing, request.Block, request.Definitions = r.Enclosing, r.Block, r.Definitions
	return request
}
