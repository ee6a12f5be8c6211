package mcp

import "encoding/json"

// Args holds the arguments of every tool that the harness calls. Zero fields are not sent.
type Args struct {
	Path          string `json:"path,omitempty"`
	Query         string `json:"query,omitempty"`
	Name          string `json:"name,omitempty"`
	Regex         bool   `json:"regex,omitempty"`
	CaseSensitive bool   `json:"case_sensitive,omitempty"`
	Mode          string `json:"mode,omitempty"`
	Order         string `json:"order,omitempty"`
	Reverse       bool   `json:"reverse,omitempty"`
	Since         string `json:"since,omitempty"`
	Level         string `json:"level,omitempty"`
	Until         string `json:"until,omitempty"`
	MaxMatches    int    `json:"max_matches,omitempty"`
	TimeoutMS     int    `json:"timeout_ms,omitempty"`
	Cursor        string `json:"cursor,omitempty"`
	StartLine     int64  `json:"start_line,omitempty"`
	MaxLines      int    `json:"max_lines,omitempty"`
	Offset        int64  `json:"offset,omitempty"`
	MaxBytes      int    `json:"max_bytes,omitempty"`
	Action        string `json:"action,omitempty"`
	Wait          bool   `json:"wait,omitempty"`

	Where    []string `json:"where,omitempty"`
	GroupBy  []string `json:"group_by,omitempty"`
	Metrics  []string `json:"metrics,omitempty"`
	Contrast bool     `json:"contrast,omitempty"`
	Top      int      `json:"top,omitempty"`
}

// A Result holds the fields that the harness reads, of every tool.
type Result struct {
	// Bytes is the length of the result's text.
	Bytes int `json:"-"`

	OK         bool      `json:"ok"`
	Matches    []Match   `json:"matches"`
	Symbols    []Match   `json:"symbols"`
	Total      int64     `json:"total"`
	HasMore    bool      `json:"has_more"`
	Cursor     string    `json:"cursor"`
	Complete   bool      `json:"complete"`
	Stats      Stats     `json:"stats"`
	Content    string    `json:"content"`
	EOF        bool      `json:"eof"`
	TotalLines int64     `json:"total_lines"`
	Lines      int64     `json:"lines"`
	Patterns   []Pattern `json:"patterns"`
	Rare       []Pattern `json:"rare"`
	State      string    `json:"state"`

	Rows [][]json.RawMessage `json:"rows"`
}

// A Match comes from rr.search (Path, Line, Offset, Text) or rr.search_then_page (MatchLine, Excerpt).
type Match struct {
	Path      string `json:"path"`
	Line      int64  `json:"line"`
	Offset    int64  `json:"offset"`
	Text      string `json:"text"`
	MatchLine int64  `json:"match_line"`
	Excerpt   string `json:"excerpt"`
}

// Stats is a search's account of its work.
type Stats struct {
	FilesSelected int    `json:"files_selected"`
	BytesScanned  int64  `json:"bytes_scanned"`
	Index         string `json:"index"`
}

// A Pattern is one message template of a summary.
type Pattern struct {
	Template string `json:"template"`
}
