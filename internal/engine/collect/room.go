// Package collect holds the collectors. Each turns the selected lines that a
// pipeline finds into one kind of result, and serves one call.
package collect

import "github.com/rapidread/rapidread/internal/engine/api"

const noticePageFull = "The page ends early to fit the response limit."

// A Room is what is left of a page's budget.
type Room struct {
	Budget api.Budget
	Report *api.Report
	// CursorBytes bounds the length of a cursor that points into the file rel.
	CursorBytes func(rel string) int

	used int // by the items so far
}

// Left returns the bytes that are left for more items, if the page were to end in the file rel.
func (r *Room) Left(rel string) int {
	if r.Budget.Bytes == 0 {
		return api.Unlimited
	}
	return r.Budget.Room(r.Report, r.CursorBytes(rel)) - r.used
}
