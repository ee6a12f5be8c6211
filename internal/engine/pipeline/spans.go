package pipeline

// In a multiline search a hit is the first line of a span: the lines that a match touches. A line
// inside one span starts no other, so the chunks of a file are scanned in order, on one core.

import (
	"context"
	"io"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/terms"
	"github.com/rapidread/rapidread/internal/query/match"
	"github.com/rapidread/rapidread/internal/query/multiline"
)

// compileSpans sets q.Spans and all the terms, unless no match of the query could hold a line break.
func (q *Query) compileSpans(spec match.Spec) (err error) {
	q.Spans, err = multiline.Compile(multiline.Spec{Terms: q.Terms, Regex: q.Regex, CaseSensitive: q.CaseSensitive, WholeWord: q.WholeWord})
	switch {
	case err != nil || q.Spans == nil:
		return err
	case q.scope() != api.ScopeLine && q.scope() != api.ScopeFile:
		return fault.New(fault.Argument, "multiline goes with scope line or file; set one of them, or find whole entries with also in place of multiline")
	case q.Reverse && q.Mode == api.ModeLines:
		return fault.New(fault.Argument, "a multiline match is found from its start, so it cannot go in reverse; leave out reverse")
	}
	spec.Terms = nil
	others, err := terms.Compile(spec, false)
	if err != nil {
		return err
	}
	required, excluded := others.Each()
	for _, set := range required {
		q.spanTerms = append(q.spanTerms, fileTerm{set: set, filter: q.filterOf(set)})
	}
	if excluded != nil {
		q.spanTerms = append(q.spanTerms, fileTerm{set: excluded, filter: q.filterOf(excluded), excluded: true})
	}
	if q.scope() == api.ScopeFile {
		q.fileTerms, q.spanTerms = q.spanTerms, nil
	}
	oneLine := func(expr string) (*terms.Set, error) {
		return terms.Compile(match.Spec{Terms: []string{expr}, Regex: true, CaseSensitive: true}, false)
	}
	if q.Spans.SomeLine != "" && q.Pipe == nil {
		later, err := oneLine(q.Spans.SomeLine)
		if err != nil {
			return err
		}
		q.fileTerms = append(q.fileTerms, fileTerm{set: later, filter: q.filterOf(later)})
	}
	q.terms, err = oneLine(q.Spans.FirstLine)
	if err == nil {
		q.lineTerms, q.Pattern, q.blocks = q.terms, q.terms.Pattern(), q.filterOf(q.terms)
	}
	return err
}

// fileSpans is how far the multiline search of one file has come.
type fileSpans struct {
	finder    *multiline.Finder
	coveredTo int64 // by the last span
	// A chunk may be asked for its hits twice, and the finder goes only forward.
	chunk *Chunk
	hits  []Hit
}

// matchSpans is matchLines for a multiline search.
func (s *selector) matchSpans(firstLines *terms.Set, yield func(Hit) bool) {
	f := s.chunk.File
	state := &f.spans
	if state.finder == nil {
		state.finder = f.newFinder(s.ctx)
	}
	if state.chunk != s.chunk {
		state.chunk, state.hits = s.chunk, nil
		s.matchLines(firstLines, func(h Hit) bool { return h.Start < state.coveredTo || s.fileQualifies() && s.trySpan(h) })
	}
	if state.finder.Cut {
		f.settings.notices.spanCut.Store(true)
	}
	for _, h := range state.hits {
		if !yield(h) {
			return
		}
	}
}

// trySpan keeps h if a span starts in its line, and reports whether the search can go on.
func (s *selector) trySpan(h Hit) bool {
	f := s.chunk.File
	span, found, err := f.spans.finder.At(h.Start, h.Next)
	if found && err == nil {
		f.spans.coveredTo = span.Next
		found, err = f.spanHoldsTerms(s.ctx, h.Start, span.End)
	}
	if found {
		h.MatchStart, h.MatchEnd = min(span.MatchStart, h.End), min(span.MatchStart, h.End)
		f.spans.hits = append(f.spans.hits, h)
	}
	s.fail(err)
	return err == nil
}

// spanHoldsTerms applies also and without to the lines of a span together.
func (f *File) spanHoldsTerms(ctx context.Context, start, end int64) (bool, error) {
	if f.settings.query.spanTerms == nil {
		return true, nil
	}
	text := make([]byte, min(end-start, 2*limits.MultilineBytes))
	if n, err := f.Text.ReadAt(text, start); n < len(text) {
		return false, err
	}
	for _, term := range f.settings.query.spanTerms {
		m := term.set.Pattern().Matcher()
		_, found := m.Find(ctx, text, 0)
		m.Release()
		if found == term.excluded {
			return false, nil
		}
	}
	return true, nil
}

// SpanAt returns the span that starts in a hit's line, which is [start, next).
func (f *File) SpanAt(start, next int64) (multiline.Span, error) {
	span, found, err := f.newFinder(f.settings.ctx).At(start, next)
	if !found && err == nil {
		err = fault.New(fault.FileChanged, "%s was rewritten during the search, so search again", f.Text.Path())
	}
	return span, err
}

func (f *File) newFinder(ctx context.Context) *multiline.Finder {
	var text io.ReaderAt = f.Text
	if f.Text.Piped() {
		text = waitingReader{f}
	}
	return f.settings.query.Spans.NewFinder(ctx, text, f.Text.Start())
}

// A waitingReader reads a pipe, and waits for its next line in place of meeting an end that is none.
type waitingReader struct{ file *File }

func (w waitingReader) ReadAt(p []byte, off int64) (int, error) {
	if _, _, err := w.file.Text.Await(w.file.settings.ctx, off); err != nil {
		return 0, err
	}
	n, err := w.file.Text.ReadAt(p, off)
	if n > 0 {
		err = nil
	}
	return n, err
}
