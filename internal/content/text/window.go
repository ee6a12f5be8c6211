package text

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/rapidread/rapidread/internal/base/fault"
)

const replacement = "\uFFFD"

// DecodeWindow decodes the whole characters that stored begins with, and says how many bytes they
// take. Unless atEnd, a character that is cut off is left for the next window, so used is 0 if
// there is no whole one: four bytes always hold one. A BOM is a character like any other, and \r
// stays \r.
//
// encoding is any name that CheckEncoding takes, "" being UTF-8. errors says what becomes of
// invalid bytes, as in Python: "replace" (or ""), "ignore", "backslashreplace", or "strict", which
// fails with fault.Encoding.
func DecodeWindow(stored []byte, encoding, errors string, atEnd bool) (content string, used int, err error) {
	switch errors {
	case "", "replace", "ignore", "backslashreplace", "strict":
	default:
		return "", 0, fault.New(fault.Argument, "errors is %.40q; use replace, ignore, strict or backslashreplace", errors)
	}
	encoding, err = CheckEncoding(encoding)
	if err != nil {
		return "", 0, err
	}
	if encoding == "" {
		encoding = UTF8
	}
	if encoding == UTF8 && utf8.Valid(stored) {
		return string(stored), len(stored), nil
	}
	encoding = withByteOrder(encoding, sample{stored})
	codec := codecOf(encoding)
	decoded := make([]byte, len(replacement)*len(stored)+utf8.UTFMax)
	n, used, _ := codec.NewDecoder().Transform(decoded, stored, atEnd) // fails only on a cut-off character
	if errors == "" || errors == "replace" {
		return string(decoded[:n]), used, nil
	}

	r := rewriter{escape: errors == "backslashreplace", first: -1, out: make([]byte, 0, n)}
	if encoding == UTF8 {
		r.fromUTF8(stored[:used])
	} else {
		r.fromDecoded(codec, stored, decoded[:n])
	}
	if errors == "strict" && r.first >= 0 {
		return "", 0, fault.New(fault.Encoding,
			"byte 0x%02x, %d bytes into the window, is not valid %s; name another encoding, or set errors to replace",
			stored[r.first], r.first, encoding)
	}
	return string(r.out), used, nil
}

// A rewriter builds a window's text with its invalid bytes dropped or escaped.
type rewriter struct {
	escape bool
	out    []byte
	first  int // the offset of the first invalid byte, or -1
}

func (r *rewriter) invalid(b []byte, at int) {
	if r.first < 0 {
		r.first = at
	}
	if r.escape {
		for _, c := range b {
			r.out = fmt.Appendf(r.out, `\x%02x`, c)
		}
	}
}

// fromUTF8 is needed because the UTF-8 decoder looks no further ahead than it has room to write,
// which defeats fromDecoded.
func (r *rewriter) fromUTF8(stored []byte) {
	for at := 0; at < len(stored); {
		c, size := utf8.DecodeRune(stored[at:])
		if c == utf8.RuneError && size == 1 {
			r.invalid(stored[at:at+1], at)
		} else {
			r.out = append(r.out, stored[at:at+size]...)
		}
		at += size
	}
}

// fromDecoded finds the bytes of stored that became U+FFFD in decoded. Decoders do not say what
// they replace, so it decodes again, into buffers that end just before and just after each.
func (r *rewriter) fromDecoded(codec encoding.Encoding, stored, decoded []byte) {
	decoder := codec.NewDecoder()
	at := 0
	consume := func(n int) []byte {
		_, read, _ := decoder.Transform(decoded[:n], stored[at:], true) // stops when the buffer is full
		decoded, at = decoded[n:], at+read
		return stored[at-read : at]
	}
	genuine, _ := codec.NewEncoder().Bytes([]byte(replacement)) // empty if the encoding has none
	for {
		valid, _, found := bytes.Cut(decoded, []byte(replacement))
		r.out = append(r.out, valid...)
		if !found {
			return
		}
		consume(len(valid))
		start := min(at, len(stored)-1)
		if replaced := consume(len(replacement)); len(genuine) > 0 && bytes.Equal(replaced, genuine) {
			r.out = append(r.out, replacement...)
		} else {
			r.invalid(replaced, start)
		}
	}
}
