package read

import (
	"cmp"
	"math"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/lines"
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

// A Sizer says how many bytes the parts of a result take in the form that the caller gives them.
type Sizer interface {
	Frame() int // of a result's field names and numbers, and the notice of an early end
	Line(lines.Line) int
	Text(string) int
	Fits(text string, bytes int) bool // may be quicker than Text
}

// A budget is the room that is left in a result. The zero budget has no limit.
type budget struct {
	sizer Sizer
	left  int
}

// budget returns the room for content in a result about file.
func (p *Pager) budget(maxResultBytes int, file File, cursor string) budget {
	if maxResultBytes <= 0 || p.sizer == nil {
		return budget{}
	}
	return budget{p.sizer, maxResultBytes - p.sizer.Frame()}.less(file.Path + file.AbsPath + file.Notice + cursor)
}

func (b budget) less(text string) budget {
	if b.sizer != nil {
		b.left -= b.sizer.Text(text)
	}
	return b
}

// share estimates how many of n bytes fit, if all of them take cost.
func (b budget) share(n, cost int) int {
	return int(int64(n) * int64(max(b.left, 0)) / int64(max(cost, 1)))
}
