package text

import (
	"io"
	"strings"

	"github.com/rapidread/rapidread/internal/fault"
)

// UTF8 is the canonical name of the encoding of plain text.
const UTF8 = "utf-8"

var codecs = map[string]bool{UTF8: true}

// CheckEncoding returns the canonical form of an encoding's name. It passes "" through.
func CheckEncoding(name string) (string, error) {
	switch strings.ToLower(name) {
	case "":
		return "", nil
	case UTF8, "utf8":
		return UTF8, nil
	}
	return "", fault.New(fault.Encoding, "unknown encoding %q", name)
}

// NewReader returns the text of a stream.
func NewReader(r io.Reader, encoding string) (io.Reader, error) {
	_, err := CheckEncoding(encoding)
	return r, err
}

// DecodeWindow decodes the whole characters that stored begins with.
func DecodeWindow(stored []byte, encoding, errors string, atEnd bool) (content string, used int, err error) {
	return strings.ToValidUTF8(string(stored), "\uFFFD"), len(stored), nil
}
