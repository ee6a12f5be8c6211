package read

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/redact"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

const (
	asBase64 = "base64"
	// lookahead is read past a window: enough to finish any character, and to see if more follows.
	lookahead = 16
)

var errorModes = []string{"replace", "ignore", "strict", "backslashreplace"}

// A window is the checked part of a BytesRequest that a cursor carries.
type window struct {
	offset   int64
	maxBytes int
	encoding string // canonical, asBase64, or "" to guess
	errors   string
	raw      bool
}

func newWindow(req BytesRequest) (w window, err error) {
	w = window{offset: req.Offset, errors: cmp.Or(req.Errors, errorModes[0]), raw: req.Raw}
	switch {
	case w.offset < 0:
		return w, fault.New(fault.Range, "offset is %d; give 0 or more", w.offset)
	case !slices.Contains(errorModes, w.errors):
		return w, fault.New(fault.Argument, "errors is %q; give one of %s", w.errors, strings.Join(errorModes, ", "))
	case strings.EqualFold(req.Encoding, asBase64):
		w.encoding = asBase64
	default:
		if w.encoding, err = text.CheckEncoding(req.Encoding); err != nil {
			return w, err
		}
	}
	w.maxBytes, err = pageBytes.apply(req.MaxBytes)
	return w, err
}

// A view is a window on an open file.
type view struct {
	window
	stored *osfile.File
	bytes  io.ReaderAt  // what a raw window reads
	text   *source.Text // nil if raw, so that even a damaged compressed file can be read
	named  string       // the encoding that the result names
}

// openView takes over f.
func (p *Pager) openView(ctx context.Context, f *osfile.File, w window) (v view, err error) {
	v = view{window: w, stored: f, bytes: f, named: w.encoding}
	switch {
	case !w.raw:
		opt := p.sourceOptions(ctx, w.encoding)
		if w.encoding == asBase64 {
			opt.Encoding = ""
		}
		v.text, err = source.New(f, opt)
		if err == nil && w.encoding != asBase64 {
			v.named = v.text.Format().Encoding
		}
	case p.ws.Redacts():
		return v.redacted()
	case w.encoding == "":
		var guess text.Guess
		if guess, err = text.Detect(text.Content{File: f, Size: f.Stamp().Size}, ""); err != nil {
			_ = f.Close() // only read
		}
		v.named = cmp.Or(guess.Format.Encoding, text.UTF8)
	}
	return v, err
}

// redacted makes a raw view mask secrets, which is possible only where the stored bytes are the text.
func (v view) redacted() (view, error) {
	guess, err := text.Detect(text.Content{File: v.stored, Size: v.stored.Stamp().Size}, "")
	if err == nil && !guess.Format.Plain() {
		err = fault.New(fault.Argument, "the server runs with --redact, and cannot find secrets in the stored bytes of a compressed or non-UTF-8 file; leave raw out to read its text")
	}
	if err != nil {
		_ = v.stored.Close() // only read
	}
	v.bytes, v.named = redact.NewReader(v.stored), cmp.Or(v.encoding, text.UTF8)
	return v, err
}

func (p *Pager) releaseView(v view) {
	if v.raw {
		_ = v.stored.Close() // only read
	} else {
		p.release(v.text)
	}
}

// losesBadBytes reports whether U+FFFD has taken their place before the window sees them.
func (v view) losesBadBytes() bool { return !v.raw && v.named != asBase64 && v.named != text.UTF8 }

// read returns the window's bytes and the lookahead, or as many as there are.
func (v view) read(ctx context.Context) ([]byte, error) {
	from := v.bytes
	size, sized := v.stored.Stamp().Size, true
	if !v.raw {
		from = v.text
		size, sized = v.text.Size()
	}
	length := int64(v.maxBytes + lookahead)
	if sized {
		if v.offset > size {
			return nil, errPastEnd(v.offset, size)
		}
		length = min(length, size-v.offset)
	}
	// The byte before the window tells the end of a stream from a place beyond it.
	before := min(v.offset, 1)
	b := make([]byte, before+length)
	n, err := lines.WithContext(ctx, from).ReadAt(b, v.offset-before)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case int64(n) < before:
		size, _ = v.text.Size()
		return nil, errPastEnd(v.offset, size)
	}
	return b[before:n], nil
}

func errPastEnd(offset, size int64) error {
	return &fault.Error{
		Hint: fault.Range, Message: fmt.Sprintf("offset %d is past the end; give 0 to %d", offset, size),
		PastEnd: &fault.PastEnd{Offset: offset, Size: size},
	}
}

// fit decodes the start of b: at most maxBytes, or less (cut) if that would exceed the budget,
// but at least one character.
func (v view) fit(b []byte, room budget) (content string, used int, cut bool, err error) {
	for n := min(v.maxBytes, len(b)); ; cut = true {
		content, used, err = v.decodeSome(b, n)
		if err != nil || n <= 1 || room.sizer == nil || room.sizer.Fits(content, room.left) {
			return content, used, cut, err
		}
		// Aiming a little low ends this in a few rounds even where escapes bunch at the start.
		n = max(room.share(n, room.sizer.Text(content))*63/64, 1)
	}
}

// decodeSome decodes the whole characters in b[:n], or else the first one.
func (v view) decodeSome(b []byte, n int) (content string, used int, err error) {
	for ; ; n++ {
		content, used, err = v.decode(b[:n], n == len(b))
		if used > 0 || err != nil || n == len(b) {
			return content, used, err
		}
	}
}

func (v view) decode(b []byte, atEnd bool) (content string, used int, err error) {
	switch {
	case v.encoding == asBase64:
		return base64.StdEncoding.EncodeToString(b), len(b), nil
	case v.raw:
		return text.DecodeWindow(b, v.named, v.errors, atEnd)
	}
	content, used, err = text.DecodeWindow(b, text.UTF8, v.errors, atEnd)
	if err != nil || !v.losesBadBytes() {
		return content, used, err
	}
	const replacement = "\uFFFD"
	switch i := strings.Index(content, replacement); {
	case i >= 0 && v.errors == "strict":
		return "", 0, fault.New(fault.Encoding, "the text at offset %d is not valid %s; name another encoding, or set errors to replace",
			v.offset+int64(i), v.named)
	case i >= 0 && v.errors == "ignore":
		content = strings.ReplaceAll(content, replacement, "")
	}
	return content, used, nil
}
