package text

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/rapidread/rapidread/internal/fault"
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
	if encoding, err = CheckEncoding(encoding); err != nil {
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

	content, invalidAt := rewriteInvalid(codec, stored, decoded[:n], errors == "backslashreplace")
	if errors == "strict" && invalidAt >= 0 {
		return "", 0, fault.New(fault.Encoding,
			"byte 0x%02x, %d bytes into the window, is not valid %s; name another encoding, or set errors to replace",
			stored[invalidAt], invalidAt, encoding)
	}
	return content, used, nil
}

// rewriteInvalid drops or escapes the bytes of stored that became U+FFFD in decoded, and returns
// the offset of the first, or -1. Decoders do not say what they replace, so it decodes again, into
// buffers that end just before and just after each replacement.
func rewriteInvalid(codec encoding.Encoding, stored, decoded []byte, escape bool) (content string, first int) {
	decoder := codec.NewDecoder()
	at := 0
	consume := func(n int) []byte {
		_, read, _ := decoder.Transform(decoded[:n], stored[at:], true) // stops when the buffer is full
		decoded, at = decoded[n:], at+read
		return stored[at-read : at]
	}
	genuine, _ := codec.NewEncoder().Bytes([]byte(replacement)) // empty if the encoding has none
	out := make([]byte, 0, len(decoded))
	for first = -1; ; {
		i := bytes.Index(decoded, []byte(replacement))
		if i < 0 {
			return string(append(out, decoded...)), first
		}
		out = append(out, decoded[:i]...)
		consume(i)
		start := min(at, len(stored)-1)
		invalid := consume(len(replacement))
		if len(genuine) > 0 && bytes.Equal(invalid, genuine) {
			out = append(out, replacement...)
			continue
		}
		if first < 0 {
			first = start
		}
		if escape {
			for _, b := range invalid {
				out = fmt.Appendf(out, `\x%02x`, b)
			}
		}
	}
}
