// Package segment reads and writes the immutable files that hold block signatures.
//
// A segment describes up to some thousands of blocks: consecutive ones of a large file, or all
// those of many small files. Its signatures are stored transposed, a row for each bit and a column
// for each block, so that asking which blocks hold a gram reads one short row.
//
// Numbers are little-endian, and hashes are XXH3. The file is a sequence of pages:
//
//	file    = page*
//	page    = payload[252] check:u32      the last payload may be shorter
//	check   = the low half of hash(payload) xor (segment id + page number)
//
// The payloads, joined, are:
//
//	content = header class[blocks] entry[entries] block[blocks] matrix*
//	header  = "rrsg" version:u32 blocks:u32 entries:u32 weight:u64 span
//	class   = u8                          the block's signature has 192<<class bits; see unsignedPlain
//	entry   = key[16] first:u32 count:u32 timeFormat:u32 kind:u16 legacy:u16     sorted by key
//	block   = offset:u64 length:u64 line:u64 lines:u32 hash:u64 span
//	matrix  = row[192<<class]             for each class that has blocks, smallest first
//	row     = a bit for each block of the class, in order, padded to a whole byte
//
// In format 1 a signature has 64<<class bits, holds only the stored text, and has other grams: see
// scan.Format1GramBits.
//
// A span is a logs.Span. Every byte is checked each time it is read, and nothing is mapped, so a
// file that is damaged or cut at any moment yields ErrCorrupt and never a wrong row.
package segment

import (
	"cmp"
	"encoding/binary"
	"errors"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/logs"
)

// ErrCorrupt is wrapped by every error about an index file's content.
var ErrCorrupt = errors.New("damaged index file")

const (
	magic = "rrsg"
	// version is the format that is written.
	version = 2

	headerBytes = 24 + logs.SpanBytes
	entryBytes  = 32
	blockBytes  = 36 + logs.SpanBytes

	// classes bounds the number of signature sizes, each of which is twice the one before.
	classes = 11
	// unsignedPlain, in a block's class byte, says that its signature lacks some of its plain text, or
	// of the values of its fields.
	unsignedPlain = 0x80
)

var le = binary.LittleEndian

// A Block is a run of whole lines.
type Block struct {
	Start  lines.Position
	Length int64
	Lines  uint32
	Hash   uint64
	// Span covers the times of its lines, and the time that its first lines inherit.
	Span logs.Span
}

// End returns the position that follows the block.
func (b Block) End() lines.Position {
	return lines.Position{Offset: b.Start.Offset + b.Length, Number: b.Start.Number + int64(b.Lines)}
}

func (b Block) append(dst []byte) []byte {
	dst = le.AppendUint64(dst, uint64(b.Start.Offset))
	dst = le.AppendUint64(dst, uint64(b.Length))
	dst = le.AppendUint64(dst, uint64(b.Start.Number))
	dst = le.AppendUint32(dst, b.Lines)
	return b.Span.Append(le.AppendUint64(dst, b.Hash))
}

func decodeBlock(b []byte) Block {
	return Block{
		Start:  lines.Position{Offset: int64(le.Uint64(b)), Number: int64(le.Uint64(b[16:]))},
		Length: int64(le.Uint64(b[8:])),
		Lines:  le.Uint32(b[24:]),
		Hash:   le.Uint64(b[28:]),
		Span:   logs.DecodeSpan(b[36:]),
	}
}

// A Key is the hash by which a segment finds a small file.
type Key struct{ Hi, Lo uint64 }

func (k Key) compare(to Key) int { return cmp.Or(cmp.Compare(k.Hi, to.Hi), cmp.Compare(k.Lo, to.Lo)) }

// A Kind says what a segment holds of a small file.
type Kind uint16

// The kinds of entry.
const (
	Unknown    Kind = iota // no entry
	Text                   // its blocks are here
	Binary                 // it is not searched
	Standalone             // it is a compressed file that needs an index of its own
)

// An Entry is a small file's place in a segment.
type Entry struct {
	First, Count uint32 // its blocks
	TimeFormat   uint32 // the ID of the logs.Format behind its spans, or 0
	Kind         Kind
	// Legacy is set if its encoding was guessed to be a legacy one. Format 1 never sets it.
	Legacy bool
}

func (e Entry) append(dst []byte, key Key) []byte {
	dst = le.AppendUint64(le.AppendUint64(dst, key.Hi), key.Lo)
	kind := uint32(e.Kind)
	if e.Legacy {
		kind |= 1 << 16
	}
	for _, n := range [...]uint32{e.First, e.Count, e.TimeFormat, kind} {
		dst = le.AppendUint32(dst, n)
	}
	return dst
}

func decodeKey(b []byte) Key { return Key{le.Uint64(b), le.Uint64(b[8:])} }

func decodeEntry(b []byte) Entry {
	return Entry{le.Uint32(b[16:]), le.Uint32(b[20:]), le.Uint32(b[24:]), Kind(le.Uint16(b[28:])), le.Uint16(b[30:]) != 0}
}

func rowBytes(columns int) int { return (columns + 7) / 8 }

// smallestSignature is the number of words in a signature of class 0.
const smallestSignature = 3

// rows returns the number of bits in a signature of that class.
func (s *Segment) rows(class int) int {
	if s.version == 1 {
		return 64 << class
	}
	return 64 * smallestSignature << class
}
