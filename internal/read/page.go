package read

import (
	"errors"
	"io"
	"slices"

	"github.com/rapidread/rapidread/internal/content/lines"
)

const (
	// shortestClip is the bytes that a line keeps under any budget. Clipping further would save
	// little, since the marker of a clipped line is longer still.
	shortestClip = 64
	// slabBytes is how much is allocated at once for the text of lines.
	slabBytes = 8 << 10
)

// A page collects lines until it has maxLines of them, or its budget is spent.
type page struct {
	maxLines, maxLineBytes int
	room                   budget

	lines []lines.Line
	slab  []byte // holds the text of the latest lines
	cut   bool   // the budget, not maxLines, ended the page
}

func newPage(count limit, maxLines, maxLineBytes int) (p page, err error) {
	if p.maxLines, err = count.apply(maxLines); err != nil {
		return p, err
	}
	p.maxLineBytes, err = lineBytes.apply(maxLineBytes)
	p.maxLineBytes = min(p.maxLineBytes, longestShownLine)
	return p, err
}

func (p *page) full() bool { return len(p.lines) == p.maxLines }

// add copies l, or reports false if there is no room. The first line is clipped until it fits.
func (p *page) add(l lines.Line) bool {
	if p.full() {
		return false
	}
	if sizer := p.room.sizer; sizer != nil {
		cost := sizer.Line(l)
		p.cut = cost > p.room.left && len(p.lines) > 0
		if p.cut {
			return false
		}
		for ; cost > p.room.left && len(l.Text) > shortestClip; cost = sizer.Line(l) {
			l.Text = lines.WholeChars(l.Text[:max(p.room.share(len(l.Text), cost), shortestClip)])
		}
		p.room.left -= cost
	}
	if p.lines == nil {
		p.lines = make([]lines.Line, 0, min(p.maxLines, pageLines.usual))
	}
	if len(l.Text) > cap(p.slab)-len(p.slab) {
		p.slab = make([]byte, 0, max(len(l.Text), slabBytes))
	}
	p.slab = append(p.slab, l.Text...)
	l.Text = slices.Clip(p.slab[len(p.slab)-len(l.Text):])
	p.lines = append(p.lines, l)
	return true
}

// addFrom fills the page with consecutive lines, and reports whether they were the text's last.
func (p *page) addFrom(text io.ReaderAt, from lines.Position) (eof bool, err error) {
	for line, err := range lines.Forward(text, from, p.maxLineBytes) {
		if err != nil || !p.add(line) {
			return false, err
		}
		if p.full() {
			return endsAt(text, line.Next) // the next line may be gigabytes long
		}
	}
	return true, nil
}

// endsAt reports whether the text has no byte at offset.
func endsAt(text io.ReaderAt, offset int64) (bool, error) {
	n, err := text.ReadAt(make([]byte, 1), offset)
	if n == 1 || errors.Is(err, io.EOF) {
		return n == 0, nil
	}
	return false, err
}
