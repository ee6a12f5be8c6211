package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/tree"
)

// zipMethods are the compression methods that can be read, by their numbers in the zip specification.
var zipMethods = map[uint16]string{zip.Store: text.None, zip.Deflate: text.Gzip, 12: text.Bzip2, 93: text.Zstd, 95: text.XZ}

const (
	zipEncrypted = 1 // a flag
	// maxDirectoryBytes bounds a zip's central directory.
	maxDirectoryBytes = 64 << 20
)

func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06")) // a member, or the end
}

// BeginsAsZip is for input that is no file. It reads only the first bytes.
func BeginsAsZip(r io.ReaderAt) bool {
	head := make([]byte, 16)
	n, _ := r.ReadAt(head, 0) // what cannot be read is no zip
	return isZip(head[:n]) && bytes.IndexByte(head[:n], 0) >= 0
}

func (l *listing) readZip(ctx context.Context, r io.ReaderAt, size int64) error {
	input := &zipInput{archive: watchedReader{ctx: ctx, r: r}, path: l.path, inDirectory: true}
	directory, err := zip.NewReader(input, size)
	if input.archive.failure != nil {
		return input.archive.failure
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // cleanName deals with those
		return fault.New(fault.CorruptArchive, "%s is a zip whose list of members is missing or damaged, as when it is cut off or still being written; get a sound copy, or repair it with zip -FF", l.path)
	}
	input.inDirectory = false
	for _, f := range directory.File {
		if strings.HasSuffix(f.Name, `\`) || f.Mode().IsDir() && f.UncompressedSize64 == 0 {
			continue
		}
		if err := cmp.Or(l.add(zipMember(f, size)), input.archive.failure); err != nil {
			return err
		}
	}
	return nil
}

func zipMember(f *zip.File, archiveBytes int64) member {
	m := member{
		name: f.Name, size: int64(f.UncompressedSize64), mtimeNS: f.Modified.UnixNano(),
		storedBytes: int64(f.CompressedSize64), checksum: f.CRC32, hasChecksum: true,
	}
	// What zip reads from standard input has a pipe's mode, so no other mode makes a member special.
	if f.Mode()&fs.ModeSymlink != 0 {
		m.kind = tree.Symlink
	}
	offset, err := f.DataOffset()
	compression, known := zipMethods[f.Method]
	m.offset, m.compression = offset, compression
	switch {
	case f.Flags&zipEncrypted != 0:
		m.refusal = "is encrypted; extract it with its password first"
	case err != nil || offset < 0 || m.storedBytes < 0 || m.storedBytes > archiveBytes-offset || compression == text.None && m.storedBytes != m.size:
		m.offset, m.storedBytes, m.compression = 0, 0, text.None
		m.damage = "is a damaged member, whose data cannot be found"
	case !known:
		m.refusal = fmt.Sprintf("is compressed by zip's method %d, which is not supported; extract it first", f.Method)
	}
	return m
}

// A zipInput stops the library, which would load a central directory of any size, at the limits.
// The counts in a zip's own trailer may lie, so it counts the headers that pass.
type zipInput struct {
	archive        watchedReader
	path           string
	inDirectory    bool
	bytes, headers int
}

func (z *zipInput) ReadAt(p []byte, off int64) (int, error) {
	n, err := z.archive.ReadAt(p, off)
	if z.inDirectory {
		z.bytes, z.headers = z.bytes+n, z.headers+bytes.Count(p[:n], []byte("PK\x01\x02"))
		if z.bytes > maxDirectoryBytes || z.headers > 2*limits.ArchiveMembers { // directories have headers too
			z.archive.failure = errTooMany(z.path)
			return 0, z.archive.failure
		}
	}
	return n, err
}

// A watchedReader tells a failure to read an archive from damage in it.
type watchedReader struct {
	ctx     context.Context
	r       io.ReaderAt
	failure error
}

func (w *watchedReader) ReadAt(p []byte, off int64) (int, error) {
	if err := w.ctx.Err(); err != nil {
		w.failure = err
		return 0, err
	}
	if off < 0 {
		return 0, io.ErrUnexpectedEOF
	}
	n, err := w.r.ReadAt(p, off)
	if err != nil && !errors.Is(err, io.EOF) {
		w.failure = err
	}
	return n, err
}
