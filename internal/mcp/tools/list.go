package tools

import (
	"time"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/files/workspace"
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
}

type entry struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Size     int64  `json:"size"`
	Modified string `json:"modified"`
}

// listCursor continues the listing of a directory after a name.
func listCursor(spelling, abs, after string) string {
	w := cursor.NewWriter(cursor.List)
	w.String(spelling)
	w.String(abs)
	w.String(after)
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
	spelling, abs, after := r.String(), r.String(), r.String()
	if err := r.Err(); err != nil {
		return nil, err
	}
	target, err := c.readFiles.Resolve(abs)
	if err != nil {
		return nil, err
	}
	return c.list(spelling, target, after)
}

func (c *call) list(spelling string, target workspace.Target, after string) (*listResult, error) {
	if err := c.admit(reading, c.rows(listEntries, nameBytes)); err != nil {
		return nil, err
	}
	listed, more, err := c.readFiles.List(target, after, listEntries)
	if err != nil {
		return nil, err
	}
	result := &listResult{Path: spelling, Entries: []entry{}, HasMore: more}
	room := c.room(listFields, spelling, listCursor(spelling, target.Abs, ""))
	for i, e := range listed {
		room -= entryFields + lines.JSONLen([]byte(e.Name))
		// The last name is in the cursor too, where it takes four bytes for three.
		if i > 0 && room < 2*len(e.Name) {
			result.HasMore = true
			break
		}
		result.Entries = append(result.Entries, entry{e.Name, e.Type, e.Size, e.Modified.UTC().Format(time.RFC3339)})
	}
	if result.HasMore {
		result.Cursor = listCursor(spelling, target.Abs, result.Entries[len(result.Entries)-1].Name)
	}
	return result, nil
}
