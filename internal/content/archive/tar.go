package archive

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/files/tree"
)

const (
	tarBlockBytes = 512
	tarMagicAt    = 257
	endless       = 1 << 62
)

func isTar(head []byte) bool {
	return len(head) >= tarBlockBytes && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar"))
}

// readTar reads to the very end of r. So it finds the members behind a damaged header or in a
// second tar that was appended, and a compressed tar's checksum is verified.
func (l *listing) readTar(ctx context.Context, r io.ReaderAt) error {
	input := &watchedReader{ctx: ctx, r: r}
	headers := 0
	for at, found := int64(0), true; found; {
		end, err := l.readTarMembers(input, at, &headers)
		if err != nil {
			return err
		}
		at, found = l.nextTarHeader(input, end)
		if input.failure != nil {
			return input.failure
		}
	}
	return nil
}

func (l *listing) tarDamaged(how string) {
	if l.damage == nil {
		l.damage = fault.New(fault.CorruptArchive, "%s is a tar that %s; only the members that could be found were read, so get a sound copy for the rest", l.path, how)
	}
}

// readTarMembers reads headers from start on, and returns the offset at which they stop.
func (l *listing) readTarMembers(input *watchedReader, start int64, headers *int) (int64, error) {
	section := io.NewSectionReader(input, start, endless)
	for members := tar.NewReader(section); ; {
		header, err := members.Next()
		read, _ := section.Seek(0, io.SeekCurrent) // cannot fail
		at := start + read
		*headers++
		switch {
		case input.failure != nil:
			return 0, input.failure
		case *headers > 2*limits.ArchiveMembers+1: // directories have headers too
			return 0, errTooMany(l.path)
		case errors.Is(err, io.EOF):
			if !endsWithNULs(input, at) {
				l.tarDamaged("is cut off or still being written")
			}
			return at, nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			l.tarDamaged("is cut off or still being written")
			return at, nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath): // cleanName deals with those
			l.tarDamaged("has a damaged header")
			return at, nil
		case header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader:
			continue
		}
		if err := l.add(tarMember(header, at)); err != nil {
			return 0, err
		}
	}
}

// endsWithNULs reports whether the block before end is the one of NULs that closes a tar.
func endsWithNULs(input io.ReaderAt, end int64) bool {
	var block [tarBlockBytes]byte
	n, _ := input.ReadAt(block[:], end-tarBlockBytes) // a failure shows as a short block
	return n == tarBlockBytes && block == [tarBlockBytes]byte{}
}

func tarMember(h *tar.Header, offset int64) member {
	m := member{name: h.Name, mtimeNS: h.ModTime.UnixNano(), offset: offset}
	sparse := h.Typeflag == tar.TypeGNUSparse
	for key := range h.PAXRecords {
		sparse = sparse || strings.HasPrefix(key, "GNU.sparse.")
	}
	switch {
	case sparse:
		m.refusal = "is stored as a sparse file, which is not supported; extract it first"
	case h.Typeflag == tar.TypeSymlink || h.Typeflag == tar.TypeLink:
		m.kind = tree.Symlink
	case h.Typeflag == tar.TypeChar || h.Typeflag == tar.TypeBlock || h.Typeflag == tar.TypeFifo:
		m.kind = tree.Special
	default:
		m.size, m.storedBytes = h.Size, h.Size
	}
	return m
}

// nextTarHeader looks for a header in the blocks from an offset on.
func (l *listing) nextTarHeader(input io.ReaderAt, from int64) (at int64, found bool) {
	buffer := make([]byte, 16*tarBlockBytes)
	for at = (from + tarBlockBytes - 1) &^ (tarBlockBytes - 1); ; {
		n, err := input.ReadAt(buffer, at)
		for rest := buffer[:n]; len(rest) >= tarBlockBytes; rest, at = rest[tarBlockBytes:], at+tarBlockBytes {
			if isTar(rest) {
				return at, true
			}
			if [tarBlockBytes]byte(rest) != [tarBlockBytes]byte{} {
				l.tarDamaged("holds data that belongs to no member")
			}
		}
		if err != nil {
			return 0, false
		}
	}
}

// clip shortens the members that run past the end of a tar that is cut off.
func (l *listing) clip(archiveBytes int64) {
	for i := range l.members {
		if m := &l.members[i]; m.size > 0 && m.offset+m.size > archiveBytes {
			m.size = max(archiveBytes-m.offset, 0)
			m.storedBytes, m.damage = m.size, "is cut off, as its archive is"
		}
	}
}
