package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"

	"golang.org/x/text/transform"

	"github.com/rapidread/rapidread/internal/base/scan"
)

const utf8BOM = "\uFEFF"

// Decode returns the text, without its BOM, of a stream that has been decompressed already.
func Decode(r io.Reader, f Format) io.Reader {
	if f.Encoding == Raw {
		return r
	}
	if f.Encoding != UTF8 {
		r = transform.NewReader(r, newTransformer(f.Encoding))
	}
	if f.CROnly {
		r = transform.NewReader(r, crToLF{})
	}
	return &bomDropper{r: r}
}

func newTransformer(name string) transform.Transformer {
	general := codecOf(name).NewDecoder()
	switch name {
	case UTF16LE:
		return asciiRuns{Transformer: general, copyRun: narrowRun(0)}
	case UTF16BE:
		return asciiRuns{Transformer: general, copyRun: narrowRun(8)}
	case GB18030, ShiftJIS, Windows1252:
		return asciiRuns{Transformer: general, copyRun: copyRun}
	}
	return general
}

// asciiRuns spares a stateless decoder the ASCII that makes up most of any log.
type asciiRuns struct {
	transform.Transformer
	copyRun func(dst, src []byte) (nDst, nSrc int)
}

// generalBytes is how much the general decoder gets before the next run is looked for.
const generalBytes = 32

func (a asciiRuns) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	for nSrc < len(src) {
		wrote, read := a.copyRun(dst[nDst:], src[nSrc:])
		nDst, nSrc = nDst+wrote, nSrc+read
		end := min(nSrc+generalBytes, len(src))
		wrote, read, err = a.Transformer.Transform(dst[nDst:], src[nSrc:end], atEOF && end == len(src))
		nDst, nSrc = nDst+wrote, nSrc+read
		if err != nil && (end == len(src) || !errors.Is(err, transform.ErrShortSrc)) {
			return nDst, nSrc, err
		}
	}
	return nDst, nSrc, nil
}

func copyRun(dst, src []byte) (nDst, nSrc int) {
	n := copy(dst, src[:scan.ASCIIPrefix(src)])
	return n, n
}

// narrowRun copies ASCII out of UTF-16, four characters at a time. shift is the position of the
// low byte in a unit that is read as little-endian.
func narrowRun(shift int) func(dst, src []byte) (nDst, nSrc int) {
	return func(dst, src []byte) (nDst, nSrc int) {
		for ; nDst+4 <= len(dst) && nSrc+8 <= len(src); nDst, nSrc = nDst+4, nSrc+8 {
			units := bits.RotateLeft64(binary.LittleEndian.Uint64(src[nSrc:]), -shift)
			if units&^0x007f007f007f007f != 0 {
				break
			}
			units |= units >> 8
			binary.LittleEndian.PutUint32(dst[nDst:], uint32(units&0xffff|units>>16&0xffff0000))
		}
		return nDst, nSrc
	}
}

// crToLF turns each \r into \n, unless a \n follows it anyway.
type crToLF struct{ transform.NopResetter }

func (crToLF) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	n := copy(dst, src)
	switch {
	case n < len(src):
		err = transform.ErrShortDst
	case !atEOF && n > 0 && src[n-1] == '\r':
		n, err = n-1, transform.ErrShortSrc
	}
	for at := 0; ; {
		i := bytes.IndexByte(src[at:n], '\r')
		if i < 0 {
			return n, n, err
		}
		at += i + 1
		if at == len(src) || src[at] != '\n' {
			dst[at-1] = '\n'
		}
	}
}

// A bomDropper reads ahead only while the input may still be a BOM.
type bomDropper struct {
	r       io.Reader
	checked bool
	held    []byte
	err     error
}

func (d *bomDropper) Read(p []byte) (int, error) {
	for !d.checked {
		var next [1]byte
		_, d.err = io.ReadFull(d.r, next[:])
		if d.err == nil {
			d.held = append(d.held, next[0])
		}
		d.checked = d.err != nil || string(d.held) != utf8BOM[:len(d.held)]
		if string(d.held) == utf8BOM {
			d.checked, d.held = true, nil
		}
	}
	if len(d.held) > 0 {
		n := copy(p, d.held)
		d.held = d.held[n:]
		return n, nil
	}
	if d.err != nil {
		return 0, d.err
	}
	return d.r.Read(p)
}
