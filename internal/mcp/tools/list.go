package tools

import (
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/files/glob"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/mcp/render"
	"github.com/rapidread/rapidread/internal/read/cursor"
)

const (
	listEntries = 1000
	// entryFields bounds all of an entry but its name, and listFields all of a result but its strings.
	entryFields = 96
	listFields  = 96
	// nameBytes is the longest name that file systems allow.
	nameBytes = 255
)

type listResult struct {
	Path    string  `json:"path"`
	Entries []entry `json:"entries"`
	HasMore bool    `json:"has_more"`
	Cursor  string  `json:"cursor"`
	Notice  string  `json:"notice,omitempty"`
}

type entry struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Size     int64  `json:"size"`
	Modified string `json:"modified"`
}

// A listing is where the read tool is in a directory: all that its cursor holds.
type listing struct {
	spelling, abs string // of the directory
	after         string // the last name returned
	pattern       string
}

// token puts the pattern after the name and a NUL, which no name holds, so the cursor keeps its format.
func (l listing) token() string {
	position := l.after
	if l.pattern != "" {
		position += "\x00" + l.pattern
	}
	w := cursor.NewWriter(cursor.List)
	w.String(l.spelling)
	w.String(l.abs)
	w.String(position)
	return w.Token()
}

func isListCursor(token string) bool {
	_, err := cursor.NewReader(token, cursor.List)
	return err == nil
}

func (c *call) listOn(token string) (*listResult, error) {
	r, err := cursor.NewReader(token, cursor.List)
	if err != nil {
		return nil, err
	}
	l := listing{spelling: r.String(), abs: r.String()}
	l.after, l.pattern, _ = strings.Cut(r.String(), "\x00")
	if err := r.Err(); err != nil {
		return nil, err
	}
	target, err := c.readFiles.Resolve(l.abs)
	if err != nil {
		return nil, err
	}
	return c.list(l, target)
}

func (c *call) list(l listing, target workspace.Target) (*listResult, error) {
	page := workspace.Page{After: l.after, Limit: listEntries}
	patterns, err := glob.Compile([]string{l.pattern}, target.Abs, target.Real)
	if err != nil {
		return nil, err
	}
	if patterns != nil {
		page.Keep = func(name string) bool { return patterns.Match("", name) }
	}
	if err := c.admit(reading, c.resultBytes(listEntries, nameBytes)); err != nil {
		return nil, err
	}
	listed, more, err := c.readFiles.List(c.ctx, target, page)
	if err != nil {
		return nil, err
	}
	result := &listResult{Path: l.spelling, Entries: []entry{}, HasMore: more}
	if len(listed) == 0 && patterns != nil && l.after == "" {
		result.Notice = "No name in this directory matches the pattern. A list looks at one directory; rr.files looks below it too."
	}
	l.abs, l.after = target.Abs, ""
	room := c.room(listFields, l.spelling, l.token())
	for i, e := range listed {
		name := c.readFiles.Escape(target.Real, e.Name)
		room -= entryFields + render.JSONLen([]byte(name))
		// The last name is in the cursor too, where it takes four bytes for three.
		if i > 0 && room < 2*len(e.Name) {
			result.HasMore = true
			break
		}
		result.Entries = append(result.Entries, entry{name, e.Type, e.Size, e.Modified.UTC().Format(time.RFC3339)})
		l.after = e.Name
	}
	if result.HasMore {
		result.Cursor = l.token()
	}
	return result, nil
}
