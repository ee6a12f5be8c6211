package store

// Each index is a directory in a place: "f-DEVICE-INODE" for a file, so that a rename loses
// nothing, or "t-HASH" for a tree. Its manifest names the files that make it up, all of which are
// immutable. Replacing the manifest is therefore the one step that changes an index.
//
//	manifest = "rrix" version:u32 flags:u32 stamp copy:u64 fingerprint:u64 timeFormat:u32 span
//	           path:string format:string count:u32 segment:u64[count] check:u64
//	stamp    = device:u64 inode:u64 size:u64 mtime:u64 ctime:u64
//	string   = length:u32 byte[length]
//	check    = the XXH3 of all before it
//
// Numbers are little-endian. A span is a logs.Span, and format is a text.Format.

import (
	"encoding/binary"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/store/segment"
)

const (
	manifestMagic   = "rrix"
	manifestVersion = 1

	manifestName = "manifest"
	lockName     = "lock"
	// pinName marks an index that was asked for, and so is never evicted.
	pinName = "pinned"
)

type flags uint32

const (
	flagTree     flags = 1 << iota
	flagComplete       // the build reached the end of the source
	flagWhole          // the last block ends the text, which was read without damage
)

var le = binary.LittleEndian

// A version is a file as it was seen at one moment.
type version struct {
	path  string
	stamp osfile.Stamp
}

// A manifest describes one index. That of a tree has only flags, a path and segments.
type manifest struct {
	flags flags
	version
	format      text.Format
	copyID      uint64 // of the decoded copy, or 0
	fingerprint uint64 // of the stored bytes, if they are not the text
	timeFormat  uint32
	lastTime    logs.Span // what an appended line inherits
	segmentIDs  []uint64
}

func (m *manifest) is(f flags) bool { return m.flags&f != 0 }

func fileIndexName(id osfile.ID) string { return fmt.Sprintf("f-%x-%x", id.Dev, id.Ino) }
func treeIndexName(root string) string  { return "t-" + hashName(root) }
func segmentName(id uint64) string      { return fmt.Sprintf("%016x.seg", id) }
func copyName(id uint64) string         { return fmt.Sprintf("%016x.copy", id) }

// doubtName is that of an empty file which marks this version of the index as distrusted.
func (m *manifest) doubtName() string { return fmt.Sprintf("%016x.doubt", uint64(m.stamp.CtimeNS)) }

// fileNames returns all that belongs in the index's directory.
func (m *manifest) fileNames() []string {
	names := []string{manifestName, lockName, pinName, m.doubtName(), copyName(m.copyID)}
	for _, id := range m.segmentIDs {
		names = append(names, segmentName(id))
	}
	return names
}

func (m *manifest) encode() []byte {
	b := le.AppendUint32(le.AppendUint32([]byte(manifestMagic), manifestVersion), uint32(m.flags))
	s := m.stamp
	for _, n := range [...]uint64{s.Dev, s.Ino, uint64(s.Size), uint64(s.MtimeNS), uint64(s.CtimeNS), m.copyID, m.fingerprint} {
		b = le.AppendUint64(b, n)
	}
	b = m.lastTime.Append(le.AppendUint32(b, m.timeFormat))
	format := ""
	if !m.is(flagTree) {
		format = m.format.String()
	}
	for _, s := range [...]string{m.path, format} {
		b = append(le.AppendUint32(b, uint32(len(s))), s...)
	}
	b = le.AppendUint32(b, uint32(len(m.segmentIDs)))
	for _, id := range m.segmentIDs {
		b = le.AppendUint64(b, id)
	}
	return le.AppendUint64(b, xxh3.Hash(b))
}

func decodeManifest(b []byte) (*manifest, error) {
	body := b[:max(len(b)-8, 0)]
	if len(body) == 0 || le.Uint64(b[len(body):]) != xxh3.Hash(body) {
		return nil, fmt.Errorf("%w: the manifest fails its checksum", segment.ErrCorrupt)
	}
	f := fields{rest: body}
	if string(f.bytes(len(manifestMagic))) != manifestMagic || f.u32() != manifestVersion {
		return nil, fmt.Errorf("%w: the manifest's format is unknown", segment.ErrCorrupt)
	}
	m := &manifest{flags: flags(f.u32())}
	m.stamp = osfile.Stamp{ID: osfile.ID{Dev: f.u64(), Ino: f.u64()}, Size: int64(f.u64()), MtimeNS: int64(f.u64()), CtimeNS: int64(f.u64())}
	m.copyID, m.fingerprint, m.timeFormat = f.u64(), f.u64(), f.u32()
	m.lastTime, m.path = logs.DecodeSpan(f.bytes(logs.SpanBytes)), f.string()
	format := f.string()
	for count := f.u32(); count > 0 && !f.short; count-- {
		m.segmentIDs = append(m.segmentIDs, f.u64())
	}
	var err error
	if !m.is(flagTree) {
		m.format, err = text.ParseFormat(format)
	}
	if err != nil || f.short || len(f.rest) > 0 {
		return nil, fmt.Errorf("%w: the manifest is malformed", segment.ErrCorrupt)
	}
	return m, nil
}

// fields takes values off the front of a record. Past its end they are zero.
type fields struct {
	rest  []byte
	short bool
}

func (f *fields) bytes(n int) []byte {
	if n > len(f.rest) {
		f.short = true
		return make([]byte, n)
	}
	b := f.rest[:n]
	f.rest = f.rest[n:]
	return b
}

func (f *fields) u32() uint32 { return le.Uint32(f.bytes(4)) }
func (f *fields) u64() uint64 { return le.Uint64(f.bytes(8)) }

func (f *fields) string() string {
	return string(f.bytes(int(min(int64(f.u32()), int64(len(f.rest)+1)))))
}
