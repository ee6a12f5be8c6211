package output

import (
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
)

// Tests shrink these.
var (
	// pieceBytes is the most text in which matches are located at once.
	pieceBytes = 1 << 20
	// lookAhead is the text at the end of a piece that waits for the next, so that a match of up
	// to this length is never cut.
	lookAhead = 64 << 10
)

// A piece is a line, or some whole characters of a very long one, and the matches in it.
type piece struct {
	api.Line
	spans [][2]int
	at    int64 // how far into the line it starts
}

// A cutter turns lines, in whatever parts they arrive, into pieces that depend on the text alone.
type cutter struct {
	find Finder // nil if nobody needs to know where the matches are
	show func(piece)

	last    api.Line // the line that pending belongs to
	pending []byte
	shown   int   // bytes at the front of pending that stay only to tell ^ and \b what came before
	at      int64 // of pending[shown] in the line
}

func (c *cutter) add(line api.Line) {
	if len(c.pending) == 0 && c.at == 0 && !line.Partial && len(line.Text) <= pieceBytes {
		c.show(piece{Line: line, spans: c.spans(line, line.Text)})
		return
	}
	c.last = line
	for rest := line.Text; len(rest) > 0; {
		if len(c.pending) == pieceBytes {
			c.cut(line)
		}
		n := min(len(rest), pieceBytes-len(c.pending))
		c.pending, rest = append(c.pending, rest[:n]...), rest[n:]
	}
	if !line.Partial {
		c.showUpTo(len(c.pending), line, c.spans(line, c.pending))
		c.pending, c.shown, c.at = c.pending[:0], 0, 0
	}
}

func (c *cutter) spans(line api.Line, text []byte) [][2]int {
	if c.find == nil || line.Context {
		return nil
	}
	return c.find(text)
}

// cut shows most of a full buffer, ending outside any match.
func (c *cutter) cut(line api.Line) {
	spans := c.spans(line, lines.WholeChars(c.pending))
	end := len(lines.WholeChars(c.pending[:pieceBytes-lookAhead]))
	keep := len(lines.WholeChars(c.pending[:end-1]))
	for _, span := range spans {
		if span[0] < end && end <= span[1] {
			end, keep = span[1], span[1] // a kept character would be matched again
		}
	}
	line.Partial = true
	c.showUpTo(end, line, spans)
	c.pending, c.shown = append(c.pending[:0], c.pending[keep:]...), end-keep
}

func (c *cutter) showUpTo(end int, line api.Line, spans [][2]int) {
	p := piece{Line: line, spans: spans[:0], at: c.at}
	p.Text = c.pending[c.shown:end]
	for _, span := range spans {
		if c.shown <= span[0] && span[1] <= end {
			p.spans = append(p.spans, [2]int{span[0] - c.shown, span[1] - c.shown})
		}
	}
	c.at += int64(len(p.Text))
	c.show(p)
}

// abandon ends a line whose rest will not come, because reading it failed.
func (c *cutter) abandon() {
	if len(c.pending) > 0 || c.at > 0 {
		c.last.Text, c.last.Partial = nil, false
		c.add(c.last)
	}
}
