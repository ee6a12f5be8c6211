package pipeline

// selectsEveryLine reports whether no term or limit tells the chunk's lines apart.
func (s *selector) selectsEveryLine() bool {
	c := s.chunk
	return !c.File.settings.query.lineTermsGiven() && c.Long == nil && c.limit < 0 && c.skip == 0
}

// everyLine spares a summary of a whole log the matcher, and the search for each line's entry: most
// lines open one, which is yielded at once. Any other line goes to slow, if the filters admit it.
func (s *selector) everyLine(filtered bool, yield func(Selected) bool, slow func(Hit) bool) {
	c := s.chunk
	c.selected = 0
	if len(c.Body) == 0 || !s.fileQualifies() {
		return
	}
	r := s.entryReader()
	bodyEnd := c.Offset + int64(len(c.Body))
	for start, index, more := c.Offset, int64(0), r != nil; more && start < bodyEnd; index++ {
		e, end, next := r.Opened(start)
		if e == nil {
			h := Hit{Start: start, End: end, Next: next, MatchStart: start, MatchEnd: start, Index: index}
			if !filtered || s.admitLine(&h) {
				c.selected++
				more = slow(h)
			}
		} else if !filtered || s.filter.admits(e) {
			c.selected++
			more = yield(Selected{Entry: e, New: true, lineStart: start, lines: 1})
		}
		start, more = next, more && c.err == nil
	}
}
