package api

import (
	"math"

	"github.com/rapidread/rapidread/internal/content/lines"
)

// Unlimited is a size or count that is never reached, and can still be added to.
const Unlimited = math.MaxInt32

// A Budget bounds the size of a result as its caller will write it out. The zero Budget has no
// bound. A page always holds one item, with less context if need be.
type Budget struct {
	Bytes int
	Sizer Sizer
}

// A Sizer tells how many bytes each part of a result takes once it is written out.
type Sizer interface {
	// Match is the size of m without its lines of context.
	Match(m *Match) int
	// ContextLine is what one line of context adds to a match.
	ContextLine(line lines.Line) int
	FileCount(f FileCount) int
	// Symbol is the size of s without the lines of its body.
	Symbol(s *Symbol, withBody bool) int
	// Report is the size of a result that has no items, with room for one more short notice.
	Report(r *Report, cursorBytes int) int
}

// Room returns the bytes that are left for items beside a report and a cursor.
func (b Budget) Room(r *Report, cursorBytes int) int {
	if b.Bytes == 0 {
		return Unlimited
	}
	return b.Bytes - b.Sizer.Report(r, cursorBytes)
}

// Sizes returns the Sizer or, if there is no bound, one to which everything is free.
func (b Budget) Sizes() Sizer {
	if b.Bytes == 0 {
		return free{}
	}
	return b.Sizer
}

type free struct{}

func (free) Match(*Match) int           { return 0 }
func (free) ContextLine(lines.Line) int { return 0 }
func (free) FileCount(FileCount) int    { return 0 }
func (free) Symbol(*Symbol, bool) int   { return 0 }
func (free) Report(*Report, int) int    { return 0 }
