// Package cursor writes and reads the opaque tokens with which a client goes on where it left off,
// and marks places in files so that they can be found again.
//
//	token    = base64url(header field* checksum), without padding
//	header   = one byte: version<<4 | kind
//	field    = uvarint | zigzag varint | uvarint length, then bytes | name | mark
//	name     = absolute path; start of the caller's spelling; uvarint length of the end they share
//	mark     = uvarint device, inode, offset; varint mtime; 4-byte head and tail hashes
//	checksum = the low 4 bytes of the XXH3 of all before it
//
// Fixed-size numbers are little-endian. The checksum catches a miscopied token, not a forged one,
// so whoever reads a token checks its values as it would any argument.
package cursor

import (
	"encoding/base64"
	"encoding/binary"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
)

const (
	version   = 1
	hashBytes = 4
)

// A Kind says which tool a token belongs to.
type Kind byte

// The kinds of token. Their values are stored.
const (
	Bytes Kind = iota + 1
	Follow
	Search
	List
	Files
)

// Remote is the kind of a search on VictoriaLogs. It is the last that a header can hold.
const Remote Kind = 15

var kindTools = map[Kind]string{
	Bytes: "rr.read_next", Follow: "rr.follow", Search: "a search", List: "a directory listing", Files: "rr.files",
	Remote: "a call on VictoriaLogs",
}

var alphabet = base64.RawURLEncoding.Strict()

func hash(b []byte) uint32 { return uint32(xxh3.Hash(b)) }

// A Writer builds a token field by field.
type Writer struct{ b []byte }

// NewWriter starts a token.
func NewWriter(k Kind) *Writer { return &Writer{append(make([]byte, 0, 128), version<<4|byte(k))} }

// Int adds a signed number.
func (w *Writer) Int(v int64) { w.b = binary.AppendVarint(w.b, v) }

// Uint adds an unsigned number.
func (w *Writer) Uint(v uint64) { w.b = binary.AppendUvarint(w.b, v) }

// Bool adds a flag.
func (w *Writer) Bool(v bool) {
	if v {
		w.Uint(1)
	} else {
		w.Uint(0)
	}
}

// String adds a string of any bytes.
func (w *Writer) String(s string) {
	w.Uint(uint64(len(s)))
	w.b = append(w.b, s...)
}

func (w *Writer) hash(h uint32) { w.b = binary.LittleEndian.AppendUint32(w.b, h) }

// Token returns the finished token.
func (w *Writer) Token() string {
	return alphabet.EncodeToString(binary.LittleEndian.AppendUint32(w.b, hash(w.b)))
}

// A Reader returns a token's fields in the order in which they were written. After a bad field it
// returns zeros, and Err fails.
type Reader struct {
	b   []byte
	bad bool
}

// NewReader checks that token is a whole token of kind k.
func NewReader(token string, k Kind) (*Reader, error) {
	if len(token) > limits.RequestBytes {
		return nil, errDamaged()
	}
	b, err := alphabet.DecodeString(strings.TrimSpace(token))
	if err != nil || len(b) <= hashBytes {
		return nil, errDamaged()
	}
	b, sum := b[:len(b)-hashBytes], b[len(b)-hashBytes:]
	switch got := Kind(b[0] & 0xF); {
	case binary.LittleEndian.Uint32(sum) != hash(b):
		return nil, errDamaged()
	case b[0]>>4 != version || kindTools[got] == "":
		return nil, fault.New(fault.CursorDecode, "the cursor was made by another version of Rapidread; start again without it")
	case got != k:
		return nil, fault.New(fault.CursorDecode, "the cursor is for %s, not for %s; pass it to the tool that goes with it",
			kindTools[got], kindTools[k])
	}
	return &Reader{b: b[1:]}, nil
}

func errDamaged() error {
	return fault.New(fault.CursorDecode, "the cursor is damaged or incomplete; pass it exactly as it was returned, or start again without it")
}

// Require makes Err fail unless ok, for a value that no Writer would have been given.
func (r *Reader) Require(ok bool) {
	if !ok {
		r.b, r.bad = nil, true
	}
}

// Err fails with cursor_decode if a field was missing or malformed.
func (r *Reader) Err() error {
	if r.bad {
		return errDamaged()
	}
	return nil
}

// More reports whether a field is left, for those that older tokens lack.
func (r *Reader) More() bool { return len(r.b) > 0 }

// Uint reads an unsigned number.
func (r *Reader) Uint() uint64 {
	v, n := binary.Uvarint(r.b)
	if r.Require(n > 0); r.bad {
		return 0
	}
	r.b = r.b[n:]
	return v
}

// Int reads a signed number.
func (r *Reader) Int() int64 {
	zigzag := r.Uint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// Count reads an offset, size or line number that was written with Uint. It is never negative,
// and leaves room to be added to.
func (r *Reader) Count() int64 {
	v := r.Uint()
	if r.Require(v < 1<<62); r.bad {
		return 0
	}
	return int64(v)
}

// Bool reads a flag.
func (r *Reader) Bool() bool {
	v := r.Uint()
	r.Require(v <= 1)
	return v == 1
}

// String reads a string.
func (r *Reader) String() string { return string(r.take(r.Uint())) }

func (r *Reader) hash() uint32 {
	if b := r.take(hashBytes); !r.bad {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

func (r *Reader) take(n uint64) (b []byte) {
	if r.Require(n <= uint64(len(r.b))); !r.bad {
		b, r.b = r.b[:n], r.b[n:]
	}
	return b
}
