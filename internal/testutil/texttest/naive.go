package texttest

import (
	"bytes"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

// Encode converts text to an encoding, given by its canonical name. It adds no BOM.
func Encode(utf8Text []byte, encoding string) []byte {
	return must.Get(codec(encoding).NewEncoder().Bytes(utf8Text))
}

// NaiveDecode is the slow and plain twin of text.Decode.
func NaiveDecode(content []byte, f text.Format) []byte {
	decoded := slices.Clone(content)
	if f.Encoding != text.UTF8 {
		decoded = must.Get(codec(f.Encoding).NewDecoder().Bytes(content))
	}
	for i, b := range decoded {
		if f.CROnly && b == '\r' && !bytes.HasPrefix(decoded[i:], []byte("\r\n")) {
			decoded[i] = '\n'
		}
	}
	return bytes.TrimPrefix(decoded, []byte("\uFEFF"))
}

func codec(name string) encoding.Encoding {
	switch name { // the IANA index lacks these
	case text.UTF32LE:
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case text.UTF32BE:
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	}
	return must.Get(ianaindex.MIME.Encoding(name))
}
