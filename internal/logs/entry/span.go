package entry

import (
	"bytes"
	"context"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/plain"
)

// SpanID identifies what the spans of the file depend on, besides its text: an index's spans count
// only if they were made under the same ID. It is 0 if the head has no times, or an override
// changes them, and there are then no spans.
func (f *File) SpanID() uint32 {
	if !f.headTimed || f.changeTimes() {
		return 0
	}
	// A head that is still short may be read differently once it has grown.
	id := f.format.ID()
	for i, is := range [...]bool{f.document != nil, f.w3c, f.labelled, f.unsplit} {
		if is {
			id ^= 0x5a5a5 << i
		}
	}
	return id
}

// SpanOf bounds the time of every line of c, whether its entry starts there or before. The Span is
// the same for every call, since it holds times as they are written.
func (f *File) SpanOf(ctx context.Context, c chunk.Chunk) (logs.Span, error) {
	r := f.NewReader()
	defer r.Release()
	r.Reset(ctx, c)
	s := spanner{reader: r}
	if f.document != nil || c.Long != nil || f.w3c || !s.addLines(c) {
		s.addEntries(ctx, c)
	}
	return s.span, r.Err()
}

type spanner struct {
	reader *Reader
	span   logs.Span
}

// addLines is the quick way. It adds the time that each line states, whether or not that opens an
// entry. It returns false if that may not be all: a line has a list, or continues an earlier entry.
func (s *spanner) addLines(c chunk.Chunk) bool {
	r := s.reader
	seen := logs.NewLastSecond()
	sourced := false
	var line row
	var ends []uint16 // of the lines from at on, counted from base
	for at, base := 0, 0; at < len(c.Body); {
		if len(ends) == 0 {
			ends, base = r.newlines.In(c.Body[at:]), at
		}
		if n := seen.SkipRepeats(c.Body[base:], at-base, ends); n > 0 {
			at, ends = base+int(ends[n-1])+1, ends[n:]
			continue
		}
		text := c.Body[at:scan.NextLine(c.Body, at)]
		line.start, line.next = c.Offset+int64(at), c.Offset+int64(at+len(text))
		at, ends = at+len(text), ends[min(len(ends), 1):]
		end, repeats := seen.Repeats(text)
		if repeats && (text[0] == '{' || opensPlainly(bytes.TrimPrefix(text[end:], []byte("]")))) && !plain.HasCodes(text) {
			continue
		}
		line.stored, line.facts, r.arena = trimLineEnd(text), facts{}, r.arena[:0]
		r.parse(&line)
		sourced = sourced || line.source != 0
		if stamp, _, ok := r.timeOf(&line); ok {
			s.span.Add(stamp)
			if !line.isFrame() && !plain.HasCodes(text) {
				seen.Remember(line.stored)
			}
		} else if r.isList(&line) {
			return false
		}
	}
	r.arena = r.arena[:0]
	if len(c.Body) == 0 {
		return true
	}
	// The first line may be a part of an earlier entry, and so may any line of another source.
	for i := 0; i == 0 || sourced && i <= MaxInterleaved && r.row(i) != nil && r.row(i).start < r.end; i++ {
		if row := r.linked(i); row != nil && (i == 0 || row.continues && row.parent < 0) {
			s.addEntryOf(i)
		}
	}
	// An entry without a time inherits that of the last one that has, which may be another source's.
	if first := r.row(0); first != nil && (first.continues || first.kind == commentRow) {
		s.addBefore(c.Offset)
	}
	return true
}

// addEntries adds the time of each entry on each line.
func (s *spanner) addEntries(ctx context.Context, c chunk.Chunk) {
	r := s.reader
	r.Reset(ctx, c)
	s.addBefore(c.Offset)
	addLine := func(start, next int64) {
		for e := r.At(start, next); e != nil; e = r.AlsoAt(next) {
			s.add(e)
			// The rest of a last element, and its time, may be still to come.
			if e.row == nil && len(r.view(e.End(), 3)) < 3 && e.Lines() > 1 {
				s.span.Merge(logs.AnyTime)
			}
		}
	}
	at := c.Offset
	for line := range bytes.Lines(c.Body) {
		addLine(at, at+int64(len(line)))
		at += int64(len(line))
	}
	if c.Long != nil {
		addLine(c.Long.Start, c.Long.Next)
	}
}

// addEntryOf adds the time of the entry that row i belongs to.
func (s *spanner) addEntryOf(i int) {
	r := s.reader
	switch long := r.longEntryOf(i); {
	case long == nil:
		first := r.openerOf(i)
		s.add(r.entry.setRows(first, r.row(first)))
	case long.ok:
		s.span.Add(long.stamp)
	default:
		s.addBefore(long.offset)
	}
}

func (s *spanner) add(e *Entry) {
	if stamp, _, ok := e.writtenStamp(); ok {
		s.span.Add(stamp)
	} else if e.start <= s.reader.chunk.Offset {
		s.addBefore(e.start)
	}
}

func (s *spanner) addBefore(offset int64) {
	r := s.reader
	found, err := r.file.writtenBefore(r.ctx, offset)
	if !r.fail(err) && found.ok {
		s.span.Add(found.stamp)
	}
}
