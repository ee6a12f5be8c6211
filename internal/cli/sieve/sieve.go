// Package sieve searches text that can be read only once, such as a pipe.
//
// It selects the lines that package search would select in a file of the same text. It delivers
// each as soon as its end has arrived, and its memory depends neither on the stream's length nor
// on a line's.
package sieve

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/query/match"
)

// A Query says which lines to select.
type Query struct {
	Pattern *match.Pattern
	Times   logs.Range
	// Max, if set, stops reading after that many selected lines and their context.
	Max int64
	// Before and After are the numbers of context lines.
	Before, After int
	// Modified supplies the year that the stream's times may leave out.
	Modified time.Time
	// Progress, if set, is told how much has been searched before each wait for more, and may
	// return false to stop there.
	Progress func(bytes int64) bool
}

// A Line is a selected line or a line of context. A very long one comes in several pieces, all
// but the last with Partial set.
type Line struct {
	Number, Offset   int64
	Text             []byte // valid until the callback returns
	Context, Partial bool
}

// A run is one pass over a stream.
type run struct {
	Query
	blocks  blockReader
	matcher *match.Matcher
	scratch []byte // for pieces of spooled lines

	clock  *logs.Clock // nil if times are not wanted, or there are none
	format logs.Format
	stamp  logs.Stamp // the latest so far
	timed  bool       // there is one

	number   int64 // of the next line
	selected int64
}

// A hit is a selected line.
type hit struct {
	text    []byte // only the head of a long line
	long    *spool
	offset  int64
	ownTime bool
}

// A visitor sees every line once, in order, while run.number is that of the first line it is given.
// It closes the spools that it receives.
type visitor interface {
	selected(hit) error
	passed(block) error
}

func start(r io.Reader, q Query, wantTimes bool) (*run, error) {
	s := &run{Query: q, blocks: blockReader{r: r}, number: 1}
	if wantTimes || q.Times.Bounded() {
		head := &sample{r: r}
		format, err := head.detect()
		switch {
		case err == nil:
			s.format, s.clock = format, q.Times.Clock(q.Modified)
		case q.Times.Bounded() && head.failure() != nil:
			return nil, head.failure()
		case q.Times.Bounded() && !head.blank():
			return nil, err
		}
		s.blocks.r = head
	}
	s.matcher = q.Pattern.Matcher()
	return s, nil
}

var errEnough = errors.New("no more lines are wanted")

// eachBlock visits blocks until the stream ends, or visit returns errEnough or a real error.
func (s *run) eachBlock(visit func(block) error) error {
	defer s.matcher.Release()
	for {
		next, err := s.blocks.next()
		if err == nil {
			err = visit(next)
		}
		stop := s.Progress != nil && !s.Progress(s.blocks.offset)
		if stop || errors.Is(err, io.EOF) || errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (s *run) full() bool { return s.Max > 0 && s.selected >= s.Max }

func (s *run) inRange() bool { return !s.Times.Bounded() || s.timed && s.clock.Contains(s.stamp) }

// sift shows v the lines of b.
func (s *run) sift(ctx context.Context, b block, v visitor) error {
	if b.long != nil {
		return s.siftLong(ctx, b, v)
	}
	shown, parsed := 0, 0
	for from := 0; from < len(b.lines) && !s.full(); {
		found, ok := s.matcher.Find(ctx, b.lines, from)
		if !ok {
			break
		}
		ownTime := s.catchUp(b.lines[parsed:found.Next])
		if from, parsed = found.Next, found.Next; !s.inRange() {
			continue
		}
		if err := s.pass(block{lines: b.lines[shown:found.Start], offset: b.offset + int64(shown)}, v); err != nil {
			return err
		}
		h := hit{text: b.lines[found.Start:found.End], offset: b.offset + int64(found.Start), ownTime: ownTime}
		if err := s.pick(h, v); err != nil {
			return err
		}
		shown = found.Next
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	s.catchUp(b.lines[parsed:])
	return s.pass(block{lines: b.lines[shown:], offset: b.offset + int64(shown)}, v)
}

func (s *run) siftUntilFull(ctx context.Context, b block, v visitor) error {
	if err := s.sift(ctx, b, v); err != nil || !s.full() {
		return err
	}
	return errEnough
}

func (s *run) siftLong(ctx context.Context, b block, v visitor) error {
	_, _, found, err := s.matcher.LongLine(ctx, b.long.file, 0, b.long.size, s.buffer())
	var head []byte
	if err == nil {
		head, err = b.long.read(s.buffer()[:logs.ParseBytes], 0)
	}
	if err != nil {
		b.long.close()
		return err
	}
	if ownTime := s.catchUp(head); found && s.inRange() && !s.full() {
		return s.pick(hit{text: head, long: b.long, offset: b.offset, ownTime: ownTime}, v)
	}
	return s.pass(b, v)
}

func (s *run) buffer() []byte {
	if s.scratch == nil {
		s.scratch = make([]byte, max(readBytes, logs.ParseBytes))
	}
	return s.scratch
}

func (s *run) pick(h hit, v visitor) error {
	s.selected++
	err := v.selected(h)
	s.number++
	return err
}

func (s *run) pass(b block, v visitor) error {
	if b.long == nil && len(b.lines) == 0 {
		return nil
	}
	err := v.passed(b)
	s.number += b.count()
	return err
}

// count returns the number of lines in a block that is not empty.
func (b block) count() int64 {
	if b.long != nil {
		return 1
	}
	return int64(scan.CountNewlines(b.lines[:len(b.lines)-1])) + 1
}

// catchUp takes the last time in lines as the current one, and reports whether it is the last
// line's own. Going backwards, it mostly parses one line however many there are.
func (s *run) catchUp(lines []byte) (own bool) {
	for own = true; s.clock != nil && len(lines) > 0; own = false {
		start := lastLineStart(lines)
		text, _ := cutLine(lines[start:])
		if stamp, ok := s.format.Parse(text); ok {
			s.stamp, s.timed = stamp, true
			return own
		}
		lines = lines[:start]
	}
	return false
}

// Count returns the number of selected lines in r, or of those before an error.
func Count(ctx context.Context, r io.Reader, q Query) (int64, error) {
	s, err := start(r, q, false)
	if err != nil {
		return 0, err
	}
	err = s.eachBlock(func(b block) error {
		if b.long == nil && s.clock == nil && s.Max == 0 {
			s.selected += int64(s.matcher.Count(ctx, b.lines))
			return ctx.Err()
		}
		return s.siftUntilFull(ctx, b, discard{})
	})
	return s.selected, err
}

type discard struct{}

func (discard) selected(h hit) error { h.long.close(); return nil }
func (discard) passed(b block) error { b.long.close(); return nil }
