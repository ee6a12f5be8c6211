package api

// Extra holds the arguments of a search that a cursor carries as JSON, not in its fixed fields, so
// a field that is added here needs no change to the cursor's format. Its tag must have omitzero or
// omitempty, and may never change once it is released.
type Extra struct {
	// Paths are several files or directories to search, in place of Path.
	Paths []string `json:"paths,omitempty"`
	// Types and NotTypes choose among a directory's files by the names of package filetype.
	Types    []string `json:"types,omitempty"`
	NotTypes []string `json:"not_types,omitempty"`
	// FollowLinks follows a directory's links that stay inside the Workspace, each target once.
	FollowLinks bool `json:"follow_links,omitzero"`
	// Multiline lets a match of Terms span lines, as they are stored.
	Multiline bool `json:"multiline,omitzero"`
	// Archives searches inside the zip and tar files below a directory.
	Archives bool `json:"archives,omitzero"`
	CodeOptions

	// Scope is where Terms, Also and Without must hold. It defaults to ScopeLine, and to ScopeEntry with Level or Where.
	Scope Scope `json:"scope,omitempty"`
	// Level selects the entries of that level or a worse one.
	Level string `json:"level,omitempty"`
	// Plain lets a term match a line's plain text too: see package plain.
	Plain bool `json:"plain,omitzero"`
	// These override what is detected. TimeFormat is in strftime's notation.
	TimeField  string `json:"time_field,omitempty"`
	LevelField string `json:"level_field,omitempty"`
	TimeFormat string `json:"time_format,omitempty"`

	// Where lists conditions on fields, such as "status>=500", that an entry must all meet.
	Where []string `json:"where,omitempty"`
	// WhereIgnoresCase keeps CaseSensitive from applying to Where.
	WhereIgnoresCase bool `json:"where_ignores_case,omitzero"`
	// Extract is a regular expression whose named groups are fields.
	Extract string `json:"extract,omitempty"`
	// Fields are those whose values each match carries.
	Fields []string `json:"fields,omitempty"`
}

// A Scope is the unit in which a request's terms must hold.
type Scope string

// The scopes.
const (
	ScopeLine  Scope = "line"
	ScopeEntry Scope = "entry" // matches and counts are then of entries
	ScopeFile  Scope = "file"  // the matches are the lines of Terms, in files that hold Also and not Without
)

// WhereMindsCase reports whether the conditions of Where tell letter cases apart.
func (r *Request) WhereMindsCase() bool { return r.CaseSensitive && !r.WhereIgnoresCase }
