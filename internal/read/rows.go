package read

import (
	"errors"
	"io"
	"slices"

	"github.com/rapidread/rapidread/internal/content/lines"
)

// rows gathers NUMBER|text rows until a page is full.
type rows struct {
	maxLines, maxLineBytes int
	budget                 int // escaped bytes that are still free

	content []byte // each row ends in \n
	starts  []int
	cut     bool // the budget, not maxLines, ended the page
}

func newRows(count limit, maxLines, maxLineBytes int) (r rows, err error) {
	if r.maxLines, err = count.apply(maxLines); err != nil {
		return r, err
	}
	r.maxLineBytes, err = lineBytes.apply(maxLineBytes)
	r.maxLineBytes = min(r.maxLineBytes, longestShownLine)
	return r, err
}

func (r *rows) len() int { return len(r.starts) }

// add reports false if there is no room for l. The first line is clipped until it fits.
func (r *rows) add(l lines.Line) bool {
	if r.len() == r.maxLines {
		return false
	}
	start := len(r.content)
	for {
		r.content = append(lines.AppendRow(r.content[:start], l), '\n')
		cost := lines.JSONLen(r.content[start:])
		switch {
		case cost > r.budget && start > 0:
			r.content, r.cut = r.content[:start], true
			return false
		case cost > r.budget && len(l.Text) > shortestClip:
			fitting := int64(len(l.Text)) * int64(max(r.budget, 0)) / int64(cost)
			l.Text = lines.WholeChars(l.Text[:max(fitting, shortestClip)])
		default:
			r.budget -= cost
			r.starts = append(r.starts, start)
			return true
		}
	}
}

// shortestClip is the text that a line keeps under any budget. Its marker is longer than that.
const shortestClip = 64

func (r *rows) String() string { return string(r.content[:max(len(r.content)-1, 0)]) }

// reverse puts rows that were added last line first into the file's order.
func (r *rows) reverse() {
	reversed := make([]byte, 0, len(r.content))
	end := len(r.content)
	for _, start := range slices.Backward(r.starts) {
		reversed, end = append(reversed, r.content[start:end]...), start
	}
	r.content = reversed
}

// addFrom fills the page with consecutive lines, and reports whether they were the text's last.
func (r *rows) addFrom(text io.ReaderAt, from lines.Position) (eof bool, err error) {
	for line, err := range lines.Forward(text, from, r.maxLineBytes) {
		if err != nil || !r.add(line) {
			return false, err
		}
		if r.len() == r.maxLines {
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
