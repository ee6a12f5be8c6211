package multiline

import (
	"bufio"
	"context"
	"errors"
	"io"
	"regexp"

	"github.com/rapidread/rapidread/internal/base/limits"
)

// A Span is the whole lines that a match touches. Matches that share a line are one Span.
type Span struct {
	MatchStart int64
	// End is where the text of the last line ends, and Next where the line after it starts.
	End, Next int64
	Lines     int64
}

// A Finder tries the lines of one text, in ascending order and on one goroutine.
type Finder struct {
	// Cut is set once a match has been cut short, or given up, at limits.MultilineBytes.
	Cut bool

	pattern *Pattern
	reader  runeReader
	start   int64 // of the text's first line

	clearTo int64 // no match starts before it
	wasted  int64 // bytes that failed attempts have read
}

// NewFinder returns a Finder for a text whose first line begins at start.
func (p *Pattern) NewFinder(ctx context.Context, text io.ReaderAt, start int64) *Finder {
	return &Finder{pattern: p, start: start, reader: runeReader{ctx: ctx, text: text, buffer: bufio.NewReader(nil)}}
}

// At returns the span that starts in the line [start, next), if one does.
func (f *Finder) At(start, next int64) (span Span, found bool, err error) {
	if next <= f.clearTo {
		return span, false, nil
	}
	limit := start + limits.MultilineBytes
	from, to, found := f.find(start, limit)
	if !found || from >= next {
		f.wasted += f.reader.at - start
		if f.wasted > limits.MultilineBytes {
			f.skipAhead(next)
		}
		return span, false, f.reader.err
	}
	span = Span{MatchStart: from, Next: start}
	for found && f.reader.err == nil {
		for last := max(from, to-1); span.Next <= last && f.reader.err == nil; span.Lines++ {
			span.End, span.Next = f.reader.lineEnd(span.Next)
		}
		if to == from || to >= span.Next { // only the rest of the last line may add a match
			break
		}
		from, to, found = f.find(to, limit)
		found = found && from < span.Next
	}
	return span, true, f.reader.err
}

// find returns the first match that starts at or after from, and in the same line.
func (f *Finder) find(from, limit int64) (start, end int64, found bool) {
	if from == f.start {
		return f.run(f.pattern.inFirstLine, from, limit)
	}
	return f.run(f.pattern.inLine, from-1, limit)
}

func (f *Finder) run(re *regexp.Regexp, from, limit int64) (start, end int64, found bool) {
	f.reader.reset(from, limit)
	m := re.FindReaderSubmatchIndex(&f.reader)
	f.Cut = f.Cut || f.reader.at >= limit && re != f.pattern.anywhere
	if m == nil {
		return 0, 0, false
	}
	return from + int64(m[2]), from + int64(m[3]), true
}

// skipAhead learns in one pass how far on the next match can start. Without it, a pattern that
// reads far before it fails would cost that much for every line.
func (f *Finder) skipAhead(from int64) {
	start, _, found := f.run(f.pattern.anywhere, from-1, from+2*limits.MultilineBytes)
	f.wasted, f.clearTo = 0, from+limits.MultilineBytes
	if found {
		f.clearTo = min(f.clearTo, start)
	}
}

// A runeReader reads part of a text for package regexp, with \r\n as one \n.
type runeReader struct {
	ctx    context.Context
	text   io.ReaderAt
	buffer *bufio.Reader
	at     int64
	limit  int64
	err    error // the first, other than io.EOF
}

func (r *runeReader) reset(from, limit int64) {
	r.at, r.limit = from, limit
	r.buffer.Reset(io.NewSectionReader(r, from, 1<<61))
}

// ReadAt fills the buffer.
func (r *runeReader) ReadAt(p []byte, off int64) (n int, err error) {
	err = r.ctx.Err()
	if err == nil {
		n, err = r.text.ReadAt(p, off)
	}
	if r.err == nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

func (r *runeReader) ReadRune() (c rune, size int, err error) {
	if r.at >= r.limit {
		return 0, 0, io.EOF
	}
	c, size, err = r.buffer.ReadRune()
	if c == '\r' {
		if next, _ := r.buffer.Peek(1); string(next) == "\n" {
			_, _ = r.buffer.Discard(1) // it has been read
			c, size = '\n', 2
		}
	}
	r.at += int64(size)
	return c, size, err
}

// lineEnd returns the end of the text of the line at start, and the start of the next line.
func (r *runeReader) lineEnd(start int64) (end, next int64) {
	if r.at != start || r.limit != 1<<62 {
		r.reset(start, 1<<62)
	}
	for {
		end = r.at
		if c, _, err := r.ReadRune(); c == '\n' || err != nil {
			return end, r.at
		}
	}
}
