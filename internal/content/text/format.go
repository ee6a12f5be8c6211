// Package text works out how a file was saved, and turns it back into UTF-8 with \n line ends.
//
// A stored file is undone in three steps, each optional: decompression, transcoding, and
// turning CR-only line ends into \n. UTF-8 is never rewritten, so its invalid bytes survive.
package text

import (
	"fmt"
	"slices"
	"strings"
)

// The values of Format.Compression.
const (
	None  = "none"
	Gzip  = "gzip"
	Zstd  = "zstd"
	Bzip2 = "bzip2"
	XZ    = "xz"
)

// Raw is the Format.Encoding of content that is wanted as it is, and not as text: that of an
// archive's member, which is then read like any file.
const Raw = "raw"

// A Format says how a file's text was stored.
type Format struct {
	Compression string
	Encoding    string // a canonical name
	CROnly      bool   // lines end with a lone \r
}

// Plain reports whether the stored bytes are the text.
func (f Format) Plain() bool {
	return f.Compression == None && f.Encoding == UTF8 && !f.CROnly
}

const crOnlySuffix = "/cr"

// String returns a form such as "gzip/utf-16le" or "none/utf-8/cr". Indexes store it.
func (f Format) String() string {
	if f.CROnly {
		return f.Compression + "/" + f.Encoding + crOnlySuffix
	}
	return f.Compression + "/" + f.Encoding
}

// ParseFormat is the inverse of Format.String.
func ParseFormat(s string) (Format, error) {
	var f Format
	rest, crOnly := strings.CutSuffix(s, crOnlySuffix)
	f.Compression, f.Encoding, _ = strings.Cut(rest, "/")
	f.CROnly = crOnly
	if f.Encoding != Raw && codecOf(f.Encoding) == nil || !slices.Contains([]string{None, Gzip, Zstd, Bzip2, XZ}, f.Compression) {
		return Format{}, fmt.Errorf("unknown text format %q", s)
	}
	return f, nil
}
