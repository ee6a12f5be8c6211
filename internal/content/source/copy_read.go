package source

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A copy lets a file's decoded text be read block by block. Version 1 holds the text itself, and is
// still written for formats that cannot be restarted. Version 2 is described in copy_points.go.
//
//	copy    = block* table trailer
//	block   = S2 block of the text, checksum
//	table   = u64*                 where each block starts, and then the table
//	trailer = format damage fields checksum magic
//	format  = text.Format.String()
//	damage  = what was wrong with the file, or nothing
//	fields  = textBytes:u64 storedBytes:u64 blockBytes:u32 binary:u8 len(format):u8 len(damage):u16
//	magic   = "rrcopy" version:u16
//
// Numbers are little-endian. Every block but the last holds blockBytes of text, and none is empty.
// A checksum is the 64-bit XXH3 of what precedes it in its block or trailer. A block's is seeded
// with its number, so it also vouches for the two entries of the table that led to it. Opening a
// copy takes one read, and a block two, whatever the size.
const (
	textCopyMagic   = "rrcopy\x01\x00"
	pointsCopyMagic = "rrcopy\x02\x00"

	entryBytes        = 8
	maxDamageBytes    = 512
	maxTrailerBytes   = 1 << 10
	maxCopyBlockBytes = 1 << 20
)

type trailerFields struct {
	TextBytes, StoredBytes int64
	BlockBytes             uint32
	Binary                 bool
	FormatBytes            uint8
	DamageBytes            uint16
}

var (
	errBadCopy    = errors.New("unusable copy") // wraps every cause
	errBadTrailer = errors.New("it is cut off, damaged or of another version")
	errOtherFile  = errors.New("it is of another file")
	errOutdated   = errors.New("it records as damage what can now be read")
)

func badCopy(path string, cause error) error {
	// The cause is only quoted: it must not pass for a failure of the user's file.
	return fmt.Errorf("%w %s: %s", errBadCopy, path, cause.Error())
}

// A Copy names a stored copy.
type Copy struct {
	Path   string
	Format text.Format
	// OnFailure, if set, is told at most once for each Text that the copy is unusable. The Text
	// then decodes the file itself.
	OnFailure func(error)
}

// A CopyFinder knows the stored copies. It is asked about every file that is not plain, and
// vouches that the copy is of this version of f (or, in an appendable format, of an earlier one that
// has since grown), under this override: "" or a canonical name.
type CopyFinder interface {
	FindCopy(f *osfile.File, encoding string) (Copy, bool)
}

type copyReader struct {
	ending
	format      text.Format
	binary      bool
	storedBytes int64
	blockBytes  int64
	table       int64   // where it starts
	points      *points // nil in version 1

	file      *osfile.File
	window    window
	onFailure func(error)
	failed    atomic.Bool
}

// findCopy returns nil unless there is a usable copy. For a compressed file, guessed lacks the encoding.
func findCopy(ctx context.Context, finder CopyFinder, f *osfile.File, override string, guessed text.Format) *copyReader {
	if finder == nil {
		return nil
	}
	found, ok := finder.FindCopy(f, override)
	if !ok || found.Format.Compression != guessed.Compression || guessed.Encoding != "" && found.Format != guessed {
		return nil
	}
	c, err := openCopy(found.Path)
	if err == nil {
		ok, err = c.attach(ctx, f, found)
		if ok {
			return c
		}
		c.close()
	}
	if errors.Is(err, errBadCopy) && found.OnFailure != nil {
		found.OnFailure(err)
	}
	return nil
}

// attach makes the copy serve f, and reports whether it can.
func (c *copyReader) attach(ctx context.Context, f *osfile.File, found Copy) (bool, error) {
	c.onFailure = found.OnFailure
	if c.points != nil {
		c.points.source = f
	}
	grown := c.format.Appendable() && c.storedBytes < f.Stamp().Size
	switch {
	case c.format != found.Format || c.storedBytes != f.Stamp().Size && !grown:
		return false, badCopy(found.Path, errOtherFile)
	case c.outdated():
		return false, badCopy(found.Path, errOutdated)
	case grown && c.points != nil:
		return c.extend(ctx)
	}
	return !grown, nil
}

// outdated recognises the copies that earlier releases made of an xz with a filter, and of a bzip2
// with padding.
func (c *copyReader) outdated() bool {
	return strings.Contains(c.damage, "filter other than LZMA2") || strings.Contains(c.damage, "continuation file")
}

func openCopy(path string) (*copyReader, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, badCopy(path, err)
	}
	file, err := osfile.Open(absolute)
	if err != nil {
		return nil, badCopy(path, err)
	}
	c := &copyReader{file: file, window: window{limit: copyWindowBlocks}}
	if err := c.readTrailer(); err != nil {
		c.close()
		return nil, badCopy(path, err)
	}
	return c, nil
}

func (c *copyReader) readTrailer() error {
	fileBytes := c.file.Stamp().Size
	tail := make([]byte, min(fileBytes, maxTrailerBytes))
	if _, err := c.file.ReadAt(tail, fileBytes-int64(len(tail))); err != nil {
		return err
	}
	var fields trailerFields
	rest, ok := bytes.CutSuffix(tail, []byte(textCopyMagic))
	if !ok {
		rest, ok = bytes.CutSuffix(tail, []byte(pointsCopyMagic))
		c.points = new(points)
	}
	sumAt := len(rest) - checksumBytes
	fieldsAt := sumAt - binary.Size(fields)
	if !ok || fieldsAt < 0 {
		return errBadTrailer
	}
	if _, err := binary.Decode(rest[fieldsAt:], binary.LittleEndian, &fields); err != nil {
		return err
	}
	damageAt := fieldsAt - int(fields.DamageBytes)
	start := damageAt - int(fields.FormatBytes)
	if start < 0 || xxh3.Hash(rest[start:sumAt]) != binary.LittleEndian.Uint64(rest[sumAt:]) {
		return errBadTrailer
	}
	c.ending = ending{size: fields.TextBytes, damage: string(rest[damageAt:fieldsAt])}
	c.binary, c.storedBytes, c.blockBytes = fields.Binary, fields.StoredBytes, int64(fields.BlockBytes)
	if c.size < 0 || c.size > limits.DecodedBytes || c.blockBytes == 0 || c.blockBytes > maxCopyBlockBytes {
		return errBadTrailer
	}
	format, err := text.ParseFormat(string(rest[start:damageAt]))
	c.format = format
	c.table = fileBytes - int64(len(tail)-start) - (c.entries()+1)*entryBytes
	if c.table < 0 {
		return errBadTrailer
	}
	return err
}

func (c *copyReader) blocks() int64 { return (c.size + c.blockBytes - 1) / c.blockBytes }

// entries returns the number of packed blocks or of records.
func (c *copyReader) entries() int64 {
	if c.points == nil {
		return c.blocks()
	}
	return (c.blocks() + spanOf(c.format) - 1) / spanOf(c.format)
}

// extent returns where a packed block or a record lies.
func (c *copyReader) extent(number int64) (from, to int64, err error) {
	var entries [2 * entryBytes]byte
	_, err = c.file.ReadAt(entries[:], c.table+number*entryBytes)
	return int64(binary.LittleEndian.Uint64(entries[:])), int64(binary.LittleEndian.Uint64(entries[entryBytes:])), err
}

// grown reports whether the copy has been extended over an append.
func (c *copyReader) grown() bool { return c.points != nil && c.points.added != nil }

// read reads no further than the end of the block that off lies in, which must exist.
func (c *copyReader) read(p []byte, off int64) (int, error) {
	number, within := off/c.blockBytes, off%c.blockBytes
	if n, ok := c.window.read(number, p, within); ok {
		return n, nil
	}
	length := min(c.blockBytes, c.size-number*c.blockBytes)
	if within == 0 && int64(len(p)) >= length {
		return int(length), c.readBlock(number, p[:length])
	}
	b := newBlock(number, length)
	if err := c.readBlock(number, b.data); err != nil {
		b.release()
		return 0, err
	}
	defer c.window.add(b)
	return b.copyTo(p, within), nil
}

// readBlock fills text, which has the block's length.
func (c *copyReader) readBlock(number int64, text []byte) error {
	if c.points != nil {
		return c.decodeBlock(number, text)
	}
	from, to, err := c.extent(number)
	if err != nil {
		return err
	}
	n, err := unpack(c.file, from, to, number, text)
	if err == nil && n != len(text) || errors.Is(err, io.EOF) {
		return errBadBlock
	}
	return err
}

func (c *copyReader) fail(cause error) {
	if !c.failed.Swap(true) && c.onFailure != nil {
		c.onFailure(badCopy(c.file.Path(), cause))
	}
}

func (c *copyReader) close() {
	if c.points != nil {
		c.points.close()
	}
	c.window.clear()
	_ = c.file.Close() // it was only read
}

// VerifyCopy reads all of a copy. It fails if the copy is unusable, or with the error of ctx.
func VerifyCopy(ctx context.Context, path string) error {
	c, err := openCopy(path)
	if err != nil {
		return err
	}
	defer c.close()
	text := make([]byte, c.blockBytes)
	for number := range c.entries() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if c.points != nil {
			_, err = c.record(number)
		} else {
			err = c.readBlock(number, text[:min(c.blockBytes, c.size-number*c.blockBytes)])
		}
		if err != nil {
			return badCopy(path, err)
		}
	}
	return nil
}
