package archive

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"strings"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// memberDevice is the ID.Dev of every member.
const memberDevice = math.MaxUint64

// maxVerifiedBytes is the size up to which a member that a zip stores uncompressed is compared with
// its checksum. That takes reading all of it, at every opening.
const maxVerifiedBytes = 16 << 20

// IsMember reports whether an ID is that of a member of an archive.
func IsMember(id osfile.ID) bool { return id.Dev == memberDevice }

// stampOf returns a member's stamp. Its ID survives a rename of the archive, and no other change.
func stampOf(archive osfile.Stamp, m *member) osfile.Stamp {
	var b [32]byte
	for i, n := range [...]uint64{archive.Dev, archive.Ino, uint64(archive.Size), uint64(archive.MtimeNS)} {
		binary.LittleEndian.PutUint64(b[8*i:], n)
	}
	id := osfile.ID{Dev: memberDevice, Ino: xxh3.HashStringSeed(m.name, xxh3.Hash(b[:]))}
	return osfile.Stamp{ID: id, Size: m.size, MtimeNS: m.mtimeNS, CtimeNS: archive.CtimeNS}
}

// memberContent is an open member. It implements source.Member.
type memberContent struct {
	*member
	archive *container
	path    string
	packed  *source.Text // decompresses a zip's member; nil if it is stored as it is
	length  int64        // less than the member's size if it is known to end early
	badSum  bool
	closed  atomic.Bool
}

// open returns a member as a file, which holds a reference to its archive.
func (c *container) open(m *member, path string) (*osfile.File, error) {
	if m.refusal != "" {
		return nil, fault.New(fault.NotFile, "%s %s", path, m.refusal)
	}
	c.references.Add(1)
	content := &memberContent{member: m, archive: c, path: path, length: m.size}
	stamp := stampOf(c.text.Stamp(), m)
	var err error
	if m.compression == text.None {
		content.length = m.storedBytes
		err = content.verify()
	} else {
		err = content.openPacked(stamp)
	}
	if err != nil {
		return nil, cmp.Or(err, content.Close())
	}
	stamp.Size = content.length
	return osfile.Virtual(c.text.File(), path, stamp, content), nil
}

func (m *memberContent) verify() error {
	if !m.hasChecksum || m.length > maxVerifiedBytes {
		return nil
	}
	sum := crc32.NewIEEE()
	_, err := io.CopyBuffer(sum, io.NewSectionReader(m, 0, m.length), make([]byte, min(m.length+1, 64<<10)))
	m.badSum = sum.Sum32() != m.checksum
	return err
}

// openPacked presents the compressed data as a file of its own. Bare deflate gets a gzip's header
// and trailer, so that its checksum is verified, and an index can keep restart points for it.
func (m *memberContent) openPacked(stamp osfile.Stamp) (err error) {
	data := &packedData{section: io.NewSectionReader(m.archive.text, m.offset, m.storedBytes)}
	if m.compression == text.Gzip {
		data.header = []byte("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff")
		data.trailer = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, m.checksum), uint32(m.size))
	}
	stamp.Ino, stamp.Size = ^stamp.Ino, int64(len(data.header)+len(data.trailer))+m.storedBytes
	opt := m.archive.options
	if m.size < tuning.LargeFileBytes {
		opt.Copies = nil // it has none, and looking costs more than decoding
	}
	data.member = m
	m.packed, err = source.NewRaw(osfile.Virtual(m.archive.text.File(), m.path, stamp, data), m.compression, opt)
	if err != nil {
		return err
	}
	if size, known := m.packed.Size(); known && m.packed.Seekable() {
		m.length = min(m.length, size)
	}
	return nil
}

func (m *memberContent) ReadAt(p []byte, off int64) (n int, err error) {
	want := max(min(int64(len(p)), m.length-off), 0)
	if m.packed != nil {
		n, err = m.packed.ReadAt(p[:want], off)
	} else {
		n, err = m.archive.text.ReadAt(p[:want], m.offset+off)
	}
	switch {
	case int64(n) < want && errors.Is(err, io.EOF):
		return n, m.damaged("is a damaged member, which ends before its stated size")
	case int64(n) < want:
		return n, err
	case m.packed != nil && want > 0 && off+want == m.length:
		// The checksum is only met by a read past the end.
		if _, err := m.packed.ReadAt(make([]byte, 1), m.length); err != nil && !errors.Is(err, io.EOF) {
			return n, err
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (m *memberContent) damaged(how string) error {
	return fault.New(fault.CorruptArchive, "%s %s; only what could be unpacked was read, so get a sound copy for the rest", m.path, how)
}

func (m *memberContent) Damage() error {
	if m.damage != "" {
		return m.damaged(m.damage)
	}
	unsound := m.badSum
	if m.packed != nil {
		size, known := m.packed.Size()
		unsound = known && size != m.size || m.packed.Damage() != nil
	}
	if unsound {
		return m.damaged("is a damaged member, which does not match its checksum")
	}
	return nil
}

func (m *memberContent) Sequential() bool {
	return m.packed != nil && !m.packed.Seekable() || !m.archive.text.Seekable()
}

func (m *memberContent) WillSeek() {
	if m.packed != nil {
		m.packed.WillSeek()
	}
}

func (m *memberContent) CountDecoded(textBytes int64) error {
	return m.archive.quota.count(m.archive.inner+m.name, usage{bytes: textBytes})
}

func (m *memberContent) Close() error {
	if m.closed.Swap(true) {
		return fs.ErrClosed
	}
	if m.packed != nil {
		_ = m.packed.Close() // only read
	}
	m.archive.release()
	return nil
}

// packedData is the compressed data of a zip's member, between a header and a trailer. It too is a
// source.Member, so that data which decodes to more than was stated counts against the limit.
type packedData struct {
	member          *memberContent
	header, trailer []byte
	section         *io.SectionReader
}

func (d *packedData) ReadAt(p []byte, off int64) (n int, err error) {
	header, body := int64(len(d.header)), d.section.Size()
	n = copy(p, d.header[min(off, header):])
	if at := off + int64(n) - header; n < len(p) && at < body {
		got, err := d.section.ReadAt(p[n:], at)
		n += got
		if err != nil && !errors.Is(err, io.EOF) {
			return n, err
		}
	}
	if at := off + int64(n) - header - body; at >= 0 {
		n += copy(p[n:], d.trailer[min(at, int64(len(d.trailer))):])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (d *packedData) CountDecoded(bytes int64) error {
	if m := d.member; bytes > m.size {
		return m.archive.quota.count(m.archive.inner+m.name+"\x00", usage{bytes: bytes - m.size})
	}
	return nil
}

func (*packedData) Sequential() bool { return false }
func (*packedData) WillSeek()        {}
func (*packedData) Damage() error    { return nil }
func (*packedData) Close() error     { return nil }

// archiveSuffixes are the endings of the names that zip and tar files go by.
var archiveSuffixes = []string{
	".zip", ".jar", ".war", ".ear", ".whl", ".nupkg", ".apk",
	".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst",
}

// Named reports whether a file's name is that of an archive, perhaps with a rotation's number after
// it. Below a directory or inside an archive only such files count, since looking into every file
// would cost more than an indexed search does.
func Named(name string) bool {
	name = strings.ToLower(name)
	unrotated := strings.TrimSuffix(strings.TrimRight(name, "0123456789"), ".")
	for _, suffix := range archiveSuffixes {
		if strings.HasSuffix(name, suffix) || strings.HasSuffix(unrotated, suffix) {
			return true
		}
	}
	return false
}
