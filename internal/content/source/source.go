// Package source presents a stored file as its text, at any offset, however it was saved.
//
// Plain files are read in place. The text of any other comes in blocks, either from a stored copy
// or from a stream that decodes the file. Streams are shared by all Texts of one version of a file,
// and outlive them for a while. A Text owns no decoder and no blocks, so memory is bounded however
// many are open.
package source

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/redact"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// Options say how to open a Text.
type Options struct {
	Encoding string          // overrides the guess
	Copies   CopyFinder      // may be nil
	Context  context.Context // ends long decoding, in New and in reads; may be nil
	// Buffer is where Bytes keeps a text that fits in len(Buffer). It is the Text's until Close.
	Buffer []byte
	// Redact shows each byte of a secret as an asterisk. FromPipe does not take it.
	Redact bool
}

// A Text is the text of one version of a file. All but Close may be called concurrently.
type Text struct {
	file    *osfile.File
	guess   text.Guess
	whole   []byte   // nil unless the text is in Options.Buffer
	decoded *decoded // nil for a plain file
	pipe    *pipe    // set in place of file for a text from FromPipe

	// These are set by Options.Redact.
	masked   *redact.Reader // nil too if whole is masked already
	unmasked *Text
}

// decoded is the part of a Text that a plain file does without.
type decoded struct {
	caller
	override   string
	sequential bool
	copy       *copyReader // may be nil

	joinOnce sync.Once
	joined   atomic.Pointer[stream]
}

// New takes over f, and closes it on failure.
func New(f *osfile.File, opt Options) (*Text, error) {
	t := &Text{file: f}
	err := t.open(opt)
	if err == nil && opt.Redact {
		err = t.maskSecrets()
	}
	if err != nil {
		_ = t.Close() // nothing was written, and err says more
		return nil, err
	}
	return t, nil
}

func (t *Text) open(opt Options) error {
	override, err := text.CheckEncoding(opt.Encoding)
	if err != nil {
		return err
	}
	if size := t.Stamp().Size; opt.Buffer != nil && size <= int64(len(opt.Buffer)) {
		t.whole = opt.Buffer[:size]
		_, err = t.file.ReadAt(t.whole, 0)
		if err == nil {
			t.guess, err = text.Detect(text.Content{Bytes: t.whole}, override)
		}
	} else {
		t.guess, err = guessFile(t.file, override)
	}
	if err != nil || t.guess.Format.Plain() {
		return err
	}
	t.whole = nil
	return t.openDecoded(opt, override)
}

func (t *Text) openDecoded(opt Options, override string) (err error) {
	if err := t.guess.Header.Check(t.Path(), t.Stamp().Size); err != nil {
		return err
	}
	d := &decoded{override: override}
	d.file, d.ctx, t.decoded = t.file, opt.Context, d
	if d.ctx == nil {
		d.ctx = context.Background()
	}
	d.copy = findCopy(d.ctx, opt.Copies, t.file, override, t.guess.Format)
	if d.copy != nil {
		t.guess.Format, t.guess.Binary = d.copy.format, d.copy.binary
	} else {
		t.guess, err = t.stream().prepare(&d.caller)
	}
	if err != nil {
		return err
	}
	size, known := t.Size()
	d.sequential = d.copy == nil && (!known || max(size, t.Stamp().Size) > smallBytes)
	if d.sequential || opt.Buffer == nil || size > int64(len(opt.Buffer)) {
		return nil
	}
	if _, err := t.ReadAt(opt.Buffer[:size], 0); err != nil {
		return err
	}
	t.whole = opt.Buffer[:size]
	return nil
}

// stream joins the file's stream at first need, which with a sound copy is never.
func (t *Text) stream() *stream {
	d := t.decoded
	d.joinOnce.Do(func() { d.joined.Store(streams.join(t.Stamp(), d.override, t.guess)) })
	return d.joined.Load()
}

// ReadAt implements io.ReaderAt. A damaged compressed file ends, with io.EOF, where it can be read no
// further. A text that is past the limits fails there with too_large.
func (t *Text) ReadAt(p []byte, off int64) (n int, err error) {
	switch {
	case off < 0:
		return 0, fault.New(fault.Range, "offset %d is before the start of %s; offsets count from 0", off, t.Path())
	case t.masked != nil:
		return t.masked.ReadAt(p, off)
	case t.pipe != nil:
		return t.pipe.readAt(p, off)
	case t.whole != nil:
		n = copy(p, t.whole[min(off, int64(len(t.whole))):])
		if n < len(p) {
			return n, io.EOF
		}
		return n, nil
	case t.decoded == nil:
		return t.file.ReadAt(p, off)
	}
	for n < len(p) && err == nil {
		var got int
		got, err = t.readInBlock(p[n:], off+int64(n))
		n += got
	}
	return n, err
}

// readInBlock reads no further than the end of the block that off lies in.
func (t *Text) readInBlock(p []byte, off int64) (int, error) {
	if t.Copied() {
		c := t.decoded.copy
		if off >= c.size {
			return 0, io.EOF
		}
		n, err := c.read(p, off)
		if err == nil {
			return n, nil
		}
		c.fail(err)
	}
	if c := t.decoded.copy; c != nil && c.grown() {
		// The size, and any offsets that the caller has, were reckoned from a text that is gone.
		return 0, osfile.Changed(t.Path(), t.Stamp(), t.Stamp(), "it was edited as well as appended to, so repeat the call")
	}
	return t.stream().read(&t.decoded.caller, p, off)
}

// Close releases the file.
func (t *Text) Close() error {
	if t.pipe != nil {
		t.pipe.close()
		return nil
	}
	if d := t.decoded; d != nil {
		if d.copy != nil {
			d.copy.close()
		}
		if s := d.joined.Swap(nil); s != nil {
			streams.leave(s)
		}
	}
	return t.file.Close()
}

// File returns the stored file, which stays the Text's.
func (t *Text) File() *osfile.File { return t.file }

// Stamp returns the stored file's stamp as of its opening. A pipe's has only an mtime.
func (t *Text) Stamp() osfile.Stamp {
	if t.pipe != nil {
		return t.pipe.stamp
	}
	return t.file.Stamp()
}

// Path returns the absolute path at which the file was opened, or a pipe's name.
func (t *Text) Path() string {
	if t.pipe != nil {
		return t.pipe.name
	}
	return t.file.Path()
}

// Format says how the text was stored.
func (t *Text) Format() text.Format { return t.guess.Format }

// LegacyGuess returns the encoding if it is a legacy one and was guessed, and otherwise "".
func (t *Text) LegacyGuess() (encoding string) {
	if p := t.pipe; p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		encoding = p.guessed
	} else if t.decoded != nil && t.decoded.override == "" {
		encoding = t.guess.Format.Encoding
	}
	if !text.IsLegacy(encoding) {
		return ""
	}
	return encoding
}

// Start returns where line 1 starts: after the BOM in a plain file. Decoded text has no BOM.
func (t *Text) Start() int64 {
	if t.decoded != nil {
		return 0
	}
	return t.guess.BOMBytes
}

// Size returns the size of the text, if that is known without decoding it. It is unless the text
// is Sequential, and then once a read, in this call or a recent one, has come to its end.
func (t *Text) Size() (size int64, known bool) {
	if t.pipe != nil {
		return t.pipe.size()
	}
	if t.decoded == nil {
		return t.Stamp().Size, true
	}
	if end := t.decoded.ending(); end != nil {
		return end.size, true
	}
	return 0, false
}

// Damage returns a corrupt_archive failure if the text ends early because its compressed file is
// cut off or damaged. That is known whenever Size is.
func (t *Text) Damage() error {
	if t.pipe != nil {
		return t.pipe.damage()
	}
	if m := memberOf(t.file); m != nil && m.Damage() != nil {
		return m.Damage()
	}
	if t.decoded != nil {
		if end := t.decoded.ending(); end != nil && end.damage != "" {
			return text.Damaged(t.Path(), end.damage)
		}
	}
	return nil
}

func (d *decoded) ending() *ending {
	if d.copy != nil {
		return &d.copy.ending
	}
	if s := d.joined.Load(); s != nil {
		return s.end.Load()
	}
	return nil
}

// Bytes returns the whole text, from offset 0, if it is in Options.Buffer.
func (t *Text) Bytes() ([]byte, bool) { return t.whole, t.whole != nil }

// Sequential reports whether the text is a large stream, best read in ascending order on one
// goroutine. Its head and the last few MiB read are at hand. The first longer step back costs a
// decoding from the start.
func (t *Text) Sequential() bool {
	switch {
	case t.pipe != nil:
		return true
	case t.decoded != nil && t.decoded.sequential:
		return true
	}
	m := memberOf(t.file)
	return m != nil && t.whole == nil && m.Sequential()
}

// Binary reports whether the content, decompressed, is not text. It can be read all the same.
func (t *Text) Binary() bool { return t.guess.Binary }

// Copied reports whether reads come from a stored copy.
func (t *Text) Copied() bool {
	return t.decoded != nil && t.decoded.copy != nil && !t.decoded.copy.failed.Load()
}
