package source

import (
	"context"
	"io"
	"sync/atomic"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A stream serves the blocks of a text that can only be decoded forwards.
//
// A block comes from the window, else from the spool, else from the decoder, which starts over if
// it has passed the block or was evicted. To start over again and again would take quadratic time,
// so at the first sign of that (a reader that steps back or begins far in, readers at different
// places, a decoder evicted while in use) the stream begins to spool all that it decodes. Passes
// from start to end, the usual case, write nothing.
type stream struct {
	key    streamKey
	cost   int64 // of its decoder, against decoderBudget
	window window
	spool  spool

	guess    atomic.Pointer[text.Guess]
	end      atomic.Pointer[ending]
	tooLarge atomic.Pointer[error]
	seeking  atomic.Bool  // reads all over the text have been announced
	furthest atomic.Int64 // the most blocks that any decoder has made

	decoding chan struct{} // a lock, held by whoever decodes, whose wait can be cancelled
	points   streamPoints  // guarded by decoding

	// Guarded by streams.
	users   int
	idle    *decoder
	evicted bool // the decoder was, while the stream had users
	expiry  *time.Timer
}

// A caller is what a stream needs to know of the Text that is reading.
type caller struct {
	ctx     context.Context
	file    *osfile.File
	reached atomic.Int64 // the highest block asked for
}

// prepare returns the complete guess, and decodes a small text to its end.
func (s *stream) prepare(c *caller) (text.Guess, error) {
	var err error
	if last := smallBytes / blockBytes; c.file.Stamp().Size <= smallBytes && s.furthest.Load() <= last {
		_, err = s.readBlock(c, last, nil, 0)
	} else if s.guess.Load().Format.Encoding == "" {
		_, err = s.readBlock(c, 0, nil, 0)
	}
	return *s.guess.Load(), err
}

// spoolAll starts the spool, with the blocks that were decoded before and are still at hand.
func (s *stream) spoolAll() {
	s.seeking.Store(true)
	s.spool.start()
	for s.spool.growing() {
		b := newBlock(s.spool.blocks(), blockBytes)
		n, ok := s.window.read(b.number, b.data, 0)
		if ok {
			b.data = b.data[:n]
			s.spool.add(b)
		}
		b.release()
		if !ok {
			return
		}
	}
}

// read reads no further than the end of the block that off lies in.
func (s *stream) read(c *caller, p []byte, off int64) (int, error) {
	number := off / blockBytes
	if number > c.reached.Load() {
		c.reached.Store(number)
	}
	n, err := s.readBlock(c, number, p, off%blockBytes)
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

// readBlock copies nothing if the text ends first.
func (s *stream) readBlock(c *caller, number int64, p []byte, within int64) (int, error) {
	if n, ok := s.readKept(number, p, within); ok {
		return n, nil
	}
	if refusal := s.tooLarge.Load(); refusal != nil && number >= s.furthest.Load() {
		return 0, *refusal
	}
	select {
	case s.decoding <- struct{}{}:
		defer func() { <-s.decoding }()
	case <-c.ctx.Done():
		return 0, c.ctx.Err()
	}
	if n, ok := s.readKept(number, p, within); ok { // decoded during the wait
		return n, nil
	}
	return s.decode(c, number, p, within)
}

func (s *stream) readKept(number int64, p []byte, within int64) (n int, ok bool) {
	if end := s.end.Load(); end != nil && number*blockBytes+within >= end.size {
		return 0, true
	}
	if n, ok := s.window.read(number, p, within); ok {
		return n, true
	}
	b := s.spool.read(number)
	if b == nil {
		return 0, false
	}
	defer s.window.add(b)
	return b.copyTo(p, within), true
}

// decode runs the decoder as far as a block. The caller holds s.decoding.
func (s *stream) decode(c *caller, number int64, p []byte, within int64) (n int, err error) {
	loan, err := streams.borrow(c.ctx, s)
	if err != nil {
		return 0, err
	}
	d, goal := s.shortcut(c, loan.decoder, number), number
	defer func() { streams.giveBack(s, d) }()
	if d == nil || d.next > number {
		steppedBack := c.reached.Load() > number || number >= streamWindowBlocks
		if s.furthest.Load() > 0 && (loan.evicted || loan.shared || steppedBack) {
			s.spool.start()
		}
		if loan.evicted && s.spool.growing() {
			goal = 2*number + 1 // so that all restarts together cost as much as two passes
		}
		d, err = s.restart(c)
		if err != nil {
			return 0, err
		}
	}
	d.input.ctx, d.input.file = c.ctx, c.file
	for d != nil && d.next <= goal {
		err = c.ctx.Err()
		if err != nil {
			break
		}
		var b *block
		b, d, err = s.step(d)
		if err != nil {
			break
		}
		if b.number == number {
			n = b.copyTo(p, within)
		}
		s.window.add(b)
	}
	if n > 0 {
		return n, nil // a failure further on is for the read that gets there
	}
	return 0, err
}

func (s *stream) restart(c *caller) (*decoder, error) {
	guess := *s.guess.Load()
	d := newDecoder(c.ctx, c.file, guess.Format)
	if guess.Format.Encoding == "" {
		complete, err := d.completeGuess(guess, s.key.override)
		if err != nil {
			return nil, err
		}
		s.guess.Store(&complete)
	}
	return d, nil
}

// step decodes one block and records what that shows. It returns d, unless d is used up.
func (s *stream) step(d *decoder) (*block, *decoder, error) {
	b, err := d.nextBlock()
	if err != nil {
		if fault.HintOf(err) == fault.TooLarge {
			s.tooLarge.Store(&err)
		}
		return nil, nil, err
	}
	s.furthest.Store(max(s.furthest.Load(), d.next))
	s.spool.add(b)
	if d.end != nil {
		s.end.CompareAndSwap(nil, d.end)
		return b, nil, nil
	}
	s.notePoint(d)
	return b, d, nil
}
