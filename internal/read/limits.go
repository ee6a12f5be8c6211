package read

import (
	"cmp"
	"math"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/content/text"
)

// A limit is the default and the greatest value of an argument.
type limit struct {
	name        string
	usual, most int
}

var (
	pageBytes = limit{"max_bytes", 64 << 10, 2 << 20}
	pageLines = limit{"max_lines", 400, 5000}
	tailLines = limit{"max_lines", 200, 5000}
	lineBytes = limit{"max_line_bytes", 2000, math.MaxInt}
)

// longestShownLine bounds memory whatever max_line_bytes is. rr.read_bytes gets no more at once.
const longestShownLine = 2 << 20

func (l limit) apply(value int) (int, error) {
	switch {
	case value < 0:
		return 0, fault.New(fault.Range, "%s is %d; give a positive number, or leave it out for %d", l.name, value, l.usual)
	case value > l.most:
		return 0, fault.New(fault.Range, "%s is %d; give at most %d, and read on page by page", l.name, value, l.most)
	}
	return cmp.Or(value, l.usual), nil
}

// envelopeBytes covers a result's field names and numbers, and the notice of an early end.
const envelopeBytes = 448

// contentBudget returns how much of maxResultBytes is left for content beside these other strings.
func contentBudget(maxResultBytes int, others ...string) int {
	if maxResultBytes <= 0 {
		return math.MaxInt
	}
	budget := maxResultBytes - envelopeBytes
	for _, s := range others {
		budget -= jsonLen(s)
	}
	return budget
}

// budget is contentBudget for a result about this file.
func (f *File) budget(maxResultBytes int, cursor string) int {
	return contentBudget(maxResultBytes, f.Path, f.AbsPath, f.Notice, cursor)
}

// damageReserve is the room for a notice of damage, which reading an archive may yet meet.
func damageReserve(t *source.Text) int {
	const wording = 256
	if t.Format().Compression == text.None {
		return 0
	}
	return wording + jsonLen(t.Path())
}

func jsonLen(s string) int { return lines.JSONLen([]byte(s)) }
