package terms

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/logs/plain"
	"github.com/rapidread/rapidread/internal/query/match"
)

// A Text is what the lines to match are a part of.
type Text struct {
	io.ReaderAt
	SourceCode bool
	// Entries returns a Reader for the chunk in hand, or nil if that fails. It is called only for the
	// lines of a container runtime, which may be pieces.
	Entries func() *entry.Reader
}

// Count returns the number of lines that Lines would yield.
func (m *Matcher) Count(ctx context.Context, body []byte, offset int64) (n int) {
	if !m.mayHaveFrames(body) && (!m.set.decodes || !m.mayDiffer(body)) {
		return m.stored.Count(ctx, body)
	}
	m.Lines(ctx, body, offset, func(match.Hit) bool {
		n++
		return true
	})
	return n
}

func (m *Matcher) mayHaveFrames(body []byte) bool {
	return m.set.plain && !m.text.SourceCode && plain.MayHaveFrames(body)
}

func (m *Matcher) mayDiffer(text []byte) bool { return m.indexDiffering(text) >= 0 }

func (m *Matcher) indexDiffering(text []byte) int {
	if m.text.SourceCode {
		return bytes.IndexByte(text, 0x1b)
	}
	return plain.Index(text)
}

// Lines yields the selected ones of the whole lines in body, which is at offset in the text, and
// reports whether it came to the end. A split line is selected at its first piece.
func (m *Matcher) Lines(ctx context.Context, body []byte, offset int64, yield func(match.Hit) bool) bool {
	s := lineScan{Matcher: m, body: body, offset: offset, piece: len(body), differing: len(body)}
	if m.mayHaveFrames(body) {
		s.framed, s.piece = true, s.nextPiece(0)
		s.piecesEnd = len(body)
		if s.piece == len(body) {
			s.piecesEnd = -1 // worked out at the first frame that matches
		}
	}
	at := 0
	if m.set.decodes {
		// A search for a single run is as quick as one for escapes, and then mostly spares all others.
		if m.set.anchorPays(len(body)>>15) && len(m.set.anchorRuns()) == 1 {
			at = s.nextAnchor(ctx, 0)
		}
		s.differing = s.nextDiffering(ctx, at)
		at = min(at, s.piece)
	}
	for ctx.Err() == nil {
		special := min(s.piece, s.differing)
		for at < special {
			h, ok := m.stored.Find(ctx, body[:special], at)
			if !ok {
				break
			}
			at = h.Next
			if (!s.framed || !s.isLaterPiece(h)) && !yield(h) {
				return false
			}
		}
		if special == len(body) {
			break
		}
		h := lineAt(body, special)
		if !s.isLaterPiece(h) && s.matchBothTexts(ctx, &h) && !yield(h) {
			return false
		}
		at = h.Next
		if s.piece < at {
			s.piece = s.nextPiece(at)
		}
		if s.differing < at {
			s.differing = s.nextDiffering(ctx, at)
		}
	}
	return true
}

// A lineScan is the progress of Lines. A position is the length of the body if there is no such line.
type lineScan struct {
	*Matcher
	body   []byte
	offset int64

	piece, differing int // the next lines that the stored text cannot decide
	framed           bool
	piecesEnd        int // no line from here on is a later piece
}

func lineAt(body []byte, start int) match.Hit {
	next := scan.NextLine(body, start)
	line := body[start:next]
	if text, terminated := bytes.CutSuffix(line, []byte("\n")); terminated {
		line = bytes.TrimSuffix(text, []byte("\r"))
	}
	return match.Hit{Start: start, End: start + len(line), Next: next, MatchStart: start, MatchEnd: start}
}

func (s *lineScan) nextPiece(from int) int {
	// Where lines are split at all, the next piece is mostly near.
	for step := 4 << 10; from < len(s.body); step *= 4 {
		to := scan.NextLine(s.body, min(from+step, len(s.body)))
		if from == 0 {
			to = len(s.body)
		}
		if i := plain.IndexPiece(s.body[from:to]); i >= 0 {
			return from + i
		}
		from = to
	}
	return len(s.body)
}

func (s *lineScan) nextAnchor(ctx context.Context, from int) int {
	anchor := s.anchorMatcher()
	if anchor == nil || from == len(s.body) {
		return from
	}
	if h, ok := anchor.Find(ctx, s.body, from); ok {
		return h.Start
	}
	return len(s.body)
}

// nextDiffering returns the next line that may differ from its plain text, and has the anchor.
func (s *lineScan) nextDiffering(ctx context.Context, from int) int {
	for from < len(s.body) {
		i := s.indexDiffering(s.body[from:])
		if i < 0 {
			break
		}
		start := from + scan.LastNewline(s.body[from:from+i]) + 1
		if !s.set.anchorPays(1) {
			return start
		}
		from = s.nextAnchor(ctx, start)
		if from == start {
			return start
		}
	}
	return len(s.body)
}

func (s *lineScan) isLaterPiece(h match.Hit) bool {
	if !s.framed {
		return false
	}
	if s.piecesEnd < 0 {
		s.piecesEnd = 0
		for range entry.MaxInterleaved + 1 {
			s.piecesEnd = scan.NextLine(s.body, s.piecesEnd)
		}
	}
	if h.Start >= s.piecesEnd {
		return false
	}
	if _, isFrame := plain.ParseFrame(s.body[h.Start:h.End]); !isFrame {
		return false
	}
	r := s.text.Entries()
	return r != nil && r.IsLaterPiece(s.offset+int64(h.Start))
}

// matchBothTexts decides a line term by term. If it matches only as plain text, the match is put
// where the anchor is.
func (s *lineScan) matchBothTexts(ctx context.Context, h *match.Hit) bool {
	line := s.body[h.Start:h.End]
	stored, whole := line, line
	if h.Start == s.piece {
		if r := s.text.Entries(); r != nil && r.SplitAt(s.offset+int64(h.Start), &s.split) {
			stored, whole = s.split.Stored, s.split.Joined
		}
	}
	decoded, placed := false, false
	ok := s.holds(func(term *match.Matcher) bool {
		if found, ok := term.Find(ctx, stored, 0); ok {
			if !placed && found.MatchEnd <= len(line) {
				h.MatchStart, h.MatchEnd, placed = h.Start+found.MatchStart, h.Start+found.MatchEnd, true
			}
			return true
		}
		if !decoded {
			s.decoded, decoded = append(plain.Append(s.decoded[:0], whole, s.text.SourceCode), '\n'), true
		}
		return matches(ctx, term, s.decoded)
	})
	if anchor := s.anchorMatcher(); ok && !placed && anchor != nil {
		if found, ok := anchor.Find(ctx, line, 0); ok {
			h.MatchStart, h.MatchEnd = h.Start+found.MatchStart, h.Start+found.MatchEnd
		}
	}
	return ok
}

const (
	// A longer line is decoded in windows of this size, which overlap by the longest match that is
	// sure to be found in its plain text.
	windowBytes  = 1 << 20
	overlapBytes = 64 << 10
)

// Long decides a line that is not in memory, and returns where its match lies.
func (m *Matcher) Long(ctx context.Context, line lines.Line) (start, end int64, ok bool, err error) {
	if m.set.plain && line.Next-line.Start <= windowBytes {
		body := make([]byte, line.Next-line.Start)
		if n, err := m.text.ReadAt(body, line.Start); n < len(body) {
			return 0, 0, false, err
		}
		m.Lines(ctx, body, line.Start, func(h match.Hit) bool {
			start, end, ok = line.Start+int64(h.MatchStart), line.Start+int64(h.MatchEnd), true
			return false
		})
		return start, end, ok, ctx.Err()
	}
	scratch := chunk.NewBuffer()
	defer scratch.Release()
	start, end, ok, err = m.stored.LongLine(ctx, m.text, line.Start, line.End, scratch.Bytes)
	if !m.set.decodes || err != nil || ok && len(m.set.spec.Without) == 0 {
		return start, end, ok, err
	}
	if anchor := m.anchorMatcher(); anchor != nil && !ok {
		start, end, ok, err = anchor.LongLine(ctx, m.text, line.Start, line.End, scratch.Bytes)
		if !ok {
			return 0, 0, false, err
		}
	}
	ok = m.holds(func(term *match.Matcher) bool { return m.inLongLine(ctx, term, line.Start, line.End, &err) })
	return max(start, line.Start), max(end, line.Start), ok && err == nil, err
}

// inLongLine reports whether a term matches the line from start to end. A failure goes to err.
func (m *Matcher) inLongLine(ctx context.Context, term *match.Matcher, start, end int64, err *error) bool {
	buf := make([]byte, windowBytes)
	_, _, ok, failure := term.LongLine(ctx, m.text, start, end, buf)
	isJSON := false
	for at := start; m.set.decodes && !ok && failure == nil && at < end; at += windowBytes - overlapBytes {
		window := buf[:min(windowBytes, end-at)]
		if n, readErr := m.text.ReadAt(window, at); n < len(window) {
			failure = readErr
			break
		}
		if at == start {
			isJSON = !m.text.SourceCode && plain.BeginsJSON(window)
		} else {
			// The cut may lie inside an escape, which the window before has seen whole.
			window = window[min(bytes.IndexAny(window, ` ",`)+1, overlapBytes/2):]
		}
		if m.mayDiffer(window) {
			m.decoded = plain.AppendPart(m.decoded[:0], window, isJSON)
			ok = matches(ctx, term, m.decoded)
		}
		failure = ctx.Err()
	}
	*err = cmp.Or(*err, failure)
	return ok
}
