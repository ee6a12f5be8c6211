package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A pipe is a text that can be read only once, such as standard input.
//
// A goroutine decodes the input into a backlog, a little ahead of the reader. To the reader the
// text looks like a file that grows by whole lines at each call of Await.
type pipe struct {
	name  string
	stamp osfile.Stamp

	mu       sync.Mutex
	changed  chan struct{} // closed, and replaced, whenever a field below changes
	backlog  backlog
	complete int64 // the end of the last whole line that has arrived
	visible  int64 // where reads end: complete, as of the last Await
	wanted   int64 // the highest offset that was awaited
	ended    error // io.EOF, or what else ended the input
	closed   bool
	guessed  string // the encoding so far, unless it was given
}

// FromPipe returns the text of r, decompressed and decoded as a file's would be. It reads r on a
// goroutine of its own, which ends after Close as soon as a pending read of r returns.
//
// The text starts empty. Await makes it longer, and Release frees what is no longer needed, so
// that an endless input takes bounded memory and disk. Of opt, only Encoding applies.
func FromPipe(r io.Reader, name string, opt Options) (*Text, error) {
	if _, err := text.CheckEncoding(opt.Encoding); err != nil {
		return nil, err
	}
	p := &pipe{name: name, changed: make(chan struct{})}
	p.stamp.MtimeNS = modified(r).UnixNano()
	go p.fill(r, opt.Encoding)
	format := text.Format{Compression: text.None, Encoding: text.UTF8}
	return &Text{pipe: p, guess: text.Guess{Format: format}}, nil
}

// modified returns the mtime of a file that was redirected to r, and otherwise the present.
func modified(r io.Reader) time.Time {
	if file, ok := r.(interface{ Stat() (fs.FileInfo, error) }); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.ModTime()
		}
	}
	return time.Now()
}

// Piped reports whether the text came from FromPipe. Such a text has no File.
func (t *Text) Piped() bool { return t.pipe != nil }

// Await waits until a piped text has a whole line past offset, or has ended. From then on reads
// reach as far as available, which is at the end of a line, and meet io.EOF there. If ended is
// set, available is the text's size.
//
// A failure to read the input is returned once all the text before it has been. Damage to a
// compressed input is no error here: the text ends, and Damage reports it, as for a file.
func (t *Text) Await(ctx context.Context, offset int64) (available int64, ended bool, err error) {
	return t.pipe.await(ctx, offset, nil)
}

// AwaitSample is Await for a caller that wants size bytes to judge the text by. It settles for
// less, but at least one line, when they have not arrived within patience: on a live input they
// might be hours away.
func (t *Text) AwaitSample(ctx context.Context, size int64, patience time.Duration) (available int64, ended bool, err error) {
	available, ended, err = t.pipe.await(ctx, 0, nil)
	if err != nil || ended || available >= size {
		return available, ended, err
	}
	timer := time.NewTimer(patience)
	defer timer.Stop()
	available, ended, _ = t.pipe.await(ctx, size-1, timer.C) // the next Await reports a failure
	return available, ended, ctx.Err()
}

// Release says that the text before offset will not be read again, except for its first
// pipeHeadBytes, which are always kept. It does nothing unless the text is piped.
func (t *Text) Release(offset int64) {
	if p := t.pipe; p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.backlog.release(min(offset, p.visible))
	}
}

func (p *pipe) await(ctx context.Context, offset int64, timeout <-chan time.Time) (available int64, ended bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if offset > p.wanted {
		p.wanted = offset
		p.announce()
	}
	for waiting := true; waiting && p.complete <= offset && p.ended == nil; {
		changed := p.changed
		p.mu.Unlock()
		select {
		case <-changed:
		case <-timeout:
			waiting = false
		case <-ctx.Done():
			waiting, err = false, ctx.Err()
		}
		p.mu.Lock()
	}
	p.visible = p.complete
	if p.ended != nil && !p.endedInOrder() && p.visible <= offset {
		err = p.ended
	}
	return p.visible, p.endedInOrder(), err
}

// endedInOrder reports whether the text has an end, as opposed to an input that failed.
func (p *pipe) endedInOrder() bool {
	return errors.Is(p.ended, io.EOF) || fault.HintOf(p.ended) == fault.CorruptArchive
}

func (p *pipe) announce() {
	close(p.changed)
	p.changed = make(chan struct{})
}

// fill moves the input to the backlog until one of them is closed.
func (p *pipe) fill(r io.Reader, encoding string) {
	decoded, err := text.NewReader(r, p.name, encoding)
	buffer := make([]byte, pipePageBytes)
	for err == nil && p.awaitRoom() {
		var n int
		n, err = decoded.Read(buffer)
		if encoding == "" {
			p.mu.Lock()
			p.guessed = decoded.Encoding
			p.mu.Unlock()
		}
		if failure := p.add(buffer[:n]); failure != nil {
			err = failure
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = err
	if err != nil && !errors.Is(err, io.EOF) {
		p.ended = fault.FromOS(p.name, err)
	}
	p.complete = p.backlog.size // a last line is delivered even if a failure cut it short
	p.announce()
}

// awaitRoom waits while the reader has enough to do, and reports whether the pipe is still open.
func (p *pipe) awaitRoom() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.closed && p.complete > p.wanted && p.backlog.size-p.wanted >= pipeAheadBytes {
		changed := p.changed
		p.mu.Unlock()
		<-changed
		p.mu.Lock()
	}
	return !p.closed
}

func (p *pipe) add(data []byte) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil
	}
	start := p.backlog.size
	if err := p.backlog.append(data); err != nil {
		return err
	}
	if last := scan.LastNewline(data); last >= 0 {
		p.complete = start + int64(last) + 1
		p.announce()
	}
	return nil
}

func (p *pipe) readAt(b []byte, off int64) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	n := int(max(min(int64(len(b)), p.visible-off), 0))
	if err := p.backlog.read(b[:n], off); err != nil {
		return 0, fault.FromOS(p.name, err)
	}
	if n < len(b) {
		return n, io.EOF
	}
	return n, nil
}

// size is known once Await has reported the end.
func (p *pipe) size() (size int64, known bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.endedInOrder() && p.visible == p.complete {
		return p.visible, true
	}
	return 0, false
}

func (p *pipe) damage() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if fault.HintOf(p.ended) == fault.CorruptArchive && p.visible == p.complete {
		return p.ended
	}
	return nil
}

func (p *pipe) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.backlog.close()
	p.announce()
}
