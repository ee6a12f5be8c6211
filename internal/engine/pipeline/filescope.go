package pipeline

import (
	"cmp"
	"context"
	"sync"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/logs/terms"
)

// In file scope, the matches are the lines of the query in the files that hold every term of Also and
// none of Without. Those are looked for once a file has such a line.

// A fileVerdict is whether a file holds those terms.
type fileVerdict struct {
	mu             sync.Mutex
	known, qualify bool
}

// fileQualifies reports whether the chunk's file may have matches.
func (s *selector) fileQualifies() bool {
	f := s.chunk.File
	q := f.settings.query
	if len(q.fileTerms) == 0 {
		return true
	}
	f.verdict.mu.Lock()
	defer f.verdict.mu.Unlock()
	if f.verdict.known {
		return f.verdict.qualify
	}
	qualify := true
	for _, term := range q.fileTerms {
		found, err := f.holds(s.ctx, term)
		if err != nil {
			s.fail(err)
			return false
		}
		if found == term.excluded {
			qualify = false
			break
		}
	}
	f.verdict.known, f.verdict.qualify = true, qualify
	return qualify
}

// holds reports whether any line of the file matches a term.
func (f *File) holds(ctx context.Context, term fileTerm) (found bool, _ error) {
	for e := range f.walkExtents(f.FirstLine(), false, term.filter, false) {
		grid := chunk.Grid{From: e.Start.Offset, To: e.End.Offset}
		for i := int64(0); i < grid.Len(); i++ {
			c := &Chunk{File: f, buffer: chunk.NewBuffer(), limit: -1}
			c.Chunk, c.err = c.buffer.ReadText(ctx, f.Text, grid.Range(i))
			s := c.newSelector(ctx)
			s.matchLines(term.set, func(Hit) bool {
				found = true
				return false
			})
			s.release()
			c.release()
			if err := cmp.Or(c.err, ctx.Err()); err != nil || found || c.AtEnd {
				return found, err
			}
			i = max(i, grid.Index(c.Next())-1)
		}
	}
	return false, nil
}

// matchLine matches the query's terms on the text from start to next, which lies in one line, and
// returns where the match is. A failure goes to err.
func (f *File) matchLine(ctx context.Context, start, next int64, err *error) (matchStart, matchEnd int64, ok bool) {
	return f.matchLineWith(ctx, f.settings.query.lineTerms, start, next, err)
}

func (f *File) matchLineWith(ctx context.Context, set *terms.Set, start, next int64, err *error) (matchStart, matchEnd int64, ok bool) {
	c := &Chunk{File: f, buffer: chunk.NewBuffer(), limit: -1}
	defer c.release()
	if next-start <= int64(len(c.buffer.Bytes)) {
		n, _ := f.Text.ReadAt(c.buffer.Bytes[:next-start], start) // a short read leaves no match
		c.Chunk = chunk.Chunk{Body: c.buffer.Bytes[:n], Offset: start}
	} else {
		c.Chunk, c.err = c.buffer.ReadText(ctx, f.Text, chunk.Range{From: start, To: start + 1, Aligned: true})
	}
	s := c.newSelector(ctx)
	s.matchLines(set, func(h Hit) bool {
		matchStart, matchEnd, ok = h.MatchStart, h.MatchEnd, true
		return false
	})
	s.release()
	*err = cmp.Or(*err, c.err)
	return matchStart, matchEnd, ok
}

// FindMatch returns where the query matches in the text from start to next, which lies in one line.
// In entry scope, that is where its first term does.
func (f *File) FindMatch(start, next int64) (matchStart, matchEnd int64, ok bool, err error) {
	q := f.settings.query
	set := q.lineTerms
	if q.ByEntry() {
		set = q.leadingTerms
	}
	if set != nil {
		matchStart, matchEnd, ok = f.matchLineWith(f.settings.ctx, set, start, next, &err)
	}
	return matchStart, matchEnd, ok, err
}
