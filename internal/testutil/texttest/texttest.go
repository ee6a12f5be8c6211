// Package texttest lists the ordinary ways to save a log, for tests. It panics on text that a form
// cannot hold.
package texttest

import (
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

// A Form is one way to save a log. It keeps the lines, but not always the bytes that end them.
type Form struct {
	Name string
	Save func(utf8Text []byte) []byte
	// Format is the guess for a saved Sample of ten lines or more.
	Format text.Format
}

// Forms returns every form, the plain one first. Go has no writer of bzip2, so that form is there
// only where the bzip2 command is.
func Forms() []Form {
	plain := Form{"plain", slices.Clone[[]byte], text.Format{Compression: text.None, Encoding: text.UTF8}}
	bom := plain.then("BOM", func(b []byte) []byte { return append([]byte("\uFEFF"), b...) })
	crlf := plain.then("CRLF", endingLines("\r\n"))
	cr := plain.then("CR", endingLines("\r"))
	cr.Format.CROnly = true
	windows := bom.then("CRLF", crlf.Save)
	forms := []Form{
		plain, bom, crlf, cr, windows,
		plain.then("mixed line ends", endingLines("\n", "\r\n", "\r\n")),
		plain.then("no final newline", func(b []byte) []byte { return bytes.TrimSuffix(b, []byte("\n")) }),
		windows.in(text.UTF16LE), bom.in(text.UTF16BE), plain.in(text.UTF16LE), crlf.in(text.UTF16BE),
		cr.in(text.UTF16LE), bom.in(text.UTF32LE),
		plain.in(text.GB18030), crlf.in(text.ShiftJIS), crlf.in(text.Windows1252), cr.in(text.Windows1252),
		plain.packed(text.Gzip, Gzip), plain.packed(text.Zstd, Zstd), plain.packed(text.XZ, XZ),
		plain.packed(text.Gzip, inParts(Gzip)).named("gzip members"),
		plain.packed(text.Zstd, inParts(Zstd)).named("zstd frames"),
		windows.packed(text.Gzip, Gzip), windows.in(text.UTF16LE).packed(text.Gzip, Gzip),
		plain.in(text.GB18030).packed(text.Zstd, Zstd), cr.packed(text.Zstd, Zstd),
	}
	if _, err := exec.LookPath("bzip2"); err == nil {
		forms = append(forms, plain.packed(text.Bzip2, bzip2))
	}
	return forms
}

// Detect returns the guess for a stored file.
func Detect(stored []byte, encoding string) text.Guess {
	return must.Get(text.Detect(text.Content{Bytes: stored}, encoding))
}

// Sample returns a log that every form can hold. Every third line has characters beyond ASCII.
func Sample(lines int) []byte {
	messages := [...]string{"INFO request %d was served", "WARN request %d is “slow”… at 25°C", "ERROR request %d failed"}
	var b []byte
	for i := range lines {
		b = fmt.Appendf(b, "2026-03-01T%02d:%02d:%02dZ ", i/3600%24, i/60%60, i%60)
		b = fmt.Appendf(b, messages[i%len(messages)]+"\n", i+1)
	}
	return b
}

func (f Form) named(name string) Form {
	f.Name = name
	return f
}

func (f Form) then(name string, step func([]byte) []byte) Form {
	if f.Name != "plain" {
		name = f.Name + " " + name
	}
	return Form{name, func(b []byte) []byte { return step(f.Save(b)) }, f.Format}
}

func (f Form) in(encoding string) Form {
	f.Format.Encoding = encoding
	return f.then(encoding, func(b []byte) []byte { return Encode(b, encoding) })
}

func (f Form) packed(compression string, pack func([]byte) []byte) Form {
	f.Format.Compression = compression
	return f.then(compression, pack)
}

// endingLines replaces each \n by the next of ends, in rotation.
func endingLines(ends ...string) func([]byte) []byte {
	return func(b []byte) (out []byte) {
		count := 0
		for line := range bytes.Lines(b) {
			line, ended := bytes.CutSuffix(line, []byte("\n"))
			if out = append(out, line...); ended {
				out = append(out, ends[count%len(ends)]...)
			}
			count++
		}
		return out
	}
}

// inParts joins compressed files as cat does. One is empty, and the cuts ignore lines and characters.
func inParts(pack func([]byte) []byte) func([]byte) []byte {
	return func(b []byte) []byte {
		third := len(b) / 3
		return slices.Concat(pack(b[:third]), pack(nil), pack(b[third:2*third]), pack(b[2*third:]))
	}
}

// Gzip compresses b as one member.
func Gzip(b []byte) []byte {
	var out bytes.Buffer
	return written(&out, gzip.NewWriter(&out), b)
}

// Zstd compresses b as one frame.
func Zstd(b []byte) []byte {
	var out bytes.Buffer
	return written(&out, must.Get(zstd.NewWriter(&out, zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(128<<10), zstd.WithZeroFrames(true))), b)
}

// XZ compresses b as one stream, in blocks of 16 KiB.
func XZ(b []byte) []byte {
	var out bytes.Buffer
	return written(&out, must.Get(xz.WriterConfig{DictCap: 64 << 10, BlockSize: 16 << 10}.NewWriter(&out)), b)
}

func bzip2(b []byte) []byte {
	command := exec.Command("bzip2", "-1")
	command.Stdin = bytes.NewReader(b)
	return must.Get(command.Output())
}

func written(out *bytes.Buffer, w io.WriteCloser, b []byte) []byte {
	must.Get(w.Write(b))
	return must.Get(out, w.Close()).Bytes()
}
