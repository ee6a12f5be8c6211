package api

// Extra holds the arguments of a search that have no place of their own in a cursor. A cursor
// carries them as JSON, so an argument is added by adding a field here. Its tag must have omitzero
// or omitempty, and may never change once it is released.
type Extra struct {
	// Paths are several files or directories to search, in place of Path.
	Paths []string `json:"paths,omitempty"`
	// Types and NotTypes choose among a directory's files by the names of package filetype.
	Types    []string `json:"types,omitempty"`
	NotTypes []string `json:"not_types,omitempty"`
	// FollowLinks follows a directory's links that stay inside the Workspace, each target once.
	FollowLinks bool `json:"follow_links,omitzero"`
	// Archives searches inside the zip and tar files below a directory.
	Archives bool `json:"archives,omitzero"`
}
