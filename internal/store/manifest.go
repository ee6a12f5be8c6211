package store

// Each index is a directory: "v2-f-DEVICE-INODE" for a file, so that a rename loses nothing, or
// "v2-t-HASH" for a tree. Format 1 had no prefix. A release writes only to the directories of its
// own format, so two releases can share a state directory.
//
// The manifest names the files that make up the index, all of which are immutable. Replacing the
// manifest is therefore the one step that changes an index.
//
//	manifest = "rrix" version:u32 flags:u32 stamp copy:u64 fingerprint:u64 timeFormat:u32 span
//	           path:string format:string segments:list birth check:u64
//	stamp    = device:u64 inode:u64 size:u64 mtime:u64 ctime:u64
//	birth    = time:u64 generation:u32          not in format 1
//	string   = length:u32 byte[length]
//	list     = count:u32 u64[count]
//	check    = the XXH3 of all before it
//
// Numbers are little-endian. A span is a logs.Span, and format is a text.Format.

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/store/segment"
)

const (
	manifestMagic = "rrix"
	// currentVersion is the format that builds write.
	currentVersion = 2

	manifestName = "manifest"
	lockName     = "lock"
	// pinName marks an index that was asked for, and so is never evicted.
	pinName = "pinned"
)

// prefixes begin the directory names of the formats that can be read, the current one first.
var prefixes = [...]string{"v2-", ""}

// errNewer is the failure to read a manifest that a later release wrote. Its index is left alone.
var errNewer = errors.New("the index is of a newer format; upgrade, or delete it with rr-index --remove")

type flags uint32

const (
	flagTree       flags = 1 << iota
	flagComplete         // the build reached the end of the source
	flagWhole            // the last block ends the text, which was read without damage
	flagUnverified       // it was extended after only a sample of its blocks had been compared
)

var le = binary.LittleEndian

// A manifest describes one index. That of a tree has only flags, a path and segments.
type manifest struct {
	version     uint32
	flags       flags
	source      osfile.Version // as it was when it was indexed
	format      text.Format
	copyID      uint64 // of the decoded copy, or 0
	fingerprint uint64 // of the stored bytes, if they are not the text
	timeFormat  uint32
	lastTime    logs.Span // not used; format 1 has the time that an appended line inherits
	segmentIDs  []uint64
}

// manifestHeader is the part of a manifest that has a fixed size, after the magic.
type manifestHeader struct {
	Version             uint32
	Flags               flags
	Stamp               osfile.Stamp
	CopyID, Fingerprint uint64
	TimeFormat          uint32
	LastTime            [logs.SpanBytes]byte
}

func (m *manifest) is(f flags) bool { return m.flags&f != 0 }

// An index's name is that of its directory, without the format's prefix.
func fileIndexName(id osfile.ID) string { return fmt.Sprintf("f-%x-%x", id.Dev, id.Ino) }
func treeIndexName(root string) string  { return "t-" + hashName(root) }

func segmentName(id uint64) string { return fmt.Sprintf("%016x.seg", id) }
func copyName(id uint64) string    { return fmt.Sprintf("%016x.copy", id) }

// staleName is that of an empty file which says that this version of the index is out of date.
func (m *manifest) staleName() string { return fmt.Sprintf("%016x.doubt", uint64(m.source.CtimeNS)) }

// holds reports whether a file of that name belongs in the index's directory.
func (m *manifest) holds(name string) bool {
	return slices.Contains([]string{manifestName, lockName, pinName, m.staleName(), copyName(m.copyID)}, name) ||
		slices.ContainsFunc(m.segmentIDs, func(id uint64) bool { return name == segmentName(id) })
}

func (m *manifest) encode() []byte {
	header := manifestHeader{m.version, m.flags, m.source.Stamp, m.copyID, m.fingerprint, m.timeFormat, [logs.SpanBytes]byte(m.lastTime.Append(nil))}
	b, _ := binary.Append([]byte(manifestMagic), le, header) // it fails only on types of no fixed size
	format := ""
	if !m.is(flagTree) {
		format = m.format.String()
	}
	b = appendList(appendList(appendList(b, []byte(m.source.Path)), []byte(format)), m.segmentIDs)
	if m.version > 1 {
		b, _ = binary.Append(b, le, m.source.Birth)
	}
	return le.AppendUint64(b, xxh3.Hash(b))
}

func appendList[T byte | uint64](b []byte, list []T) []byte {
	b, _ = binary.Append(le.AppendUint32(b, uint32(len(list))), le, list)
	return b
}

func readList[T byte | uint64](r *bytes.Reader, list *[]T) error {
	var count uint32
	if err := binary.Read(r, le, &count); err != nil || count == 0 {
		return err
	}
	*list = make([]T, min(int64(count), int64(r.Len()+1))) // a count that is too large fails below
	return binary.Read(r, le, *list)
}

func decodeManifest(b []byte) (*manifest, error) {
	// The version comes first, since a later format may have another kind of checksum.
	if len(b) >= 8 && string(b[:4]) == manifestMagic && le.Uint32(b[4:]) > currentVersion {
		return nil, errNewer
	}
	if len(b) < 16 || string(b[:4]) != manifestMagic || le.Uint64(b[len(b)-8:]) != xxh3.Hash(b[:len(b)-8]) {
		return nil, fmt.Errorf("%w: the manifest fails its checksum", segment.ErrCorrupt)
	}
	r := bytes.NewReader(b[4 : len(b)-8])
	var h manifestHeader
	var path, format []byte
	m := new(manifest)
	err := errors.Join(binary.Read(r, le, &h), readList(r, &path), readList(r, &format), readList(r, &m.segmentIDs))
	m.version, m.flags, m.source = h.Version, h.Flags, osfile.Version{Stamp: h.Stamp, Path: string(path)}
	m.copyID, m.fingerprint, m.timeFormat, m.lastTime = h.CopyID, h.Fingerprint, h.TimeFormat, logs.DecodeSpan(h.LastTime[:])
	if err == nil && m.version > 1 {
		err = binary.Read(r, le, &m.source.Birth)
	}
	if err == nil && !m.is(flagTree) {
		m.format, err = text.ParseFormat(string(format))
	}
	if err != nil || m.version == 0 || r.Len() > 0 {
		return nil, fmt.Errorf("%w: the manifest is malformed", segment.ErrCorrupt)
	}
	return m, nil
}
