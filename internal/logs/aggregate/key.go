package aggregate

import (
	"encoding/binary"
	"fmt"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/logs/field"
)

// A group's key holds its values, and a bucket's key adds the bucket's start:
//
//	key    = value... [start:8]
//	value  = 0:2 | length+1:2 text

const (
	// MaxValueBytes is the longest value that a key holds whole. A longer one is cut, and ends in
	// a hash of all of it, so that it is still a group of its own.
	MaxValueBytes = 2000

	startBytes = 8
)

func appendValue(key, text []byte) []byte {
	if len(text) > MaxValueBytes {
		end := MaxValueBytes
		for end > MaxValueBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
		text = fmt.Appendf(nil, "%s… #%016x", text[:end], xxh3.Hash(text))
	}
	return appendText(key, text)
}

func appendText(key, text []byte) []byte {
	return append(binary.LittleEndian.AppendUint16(key, uint16(len(text)+1)), text...)
}

// shortBytes are copied in one go, wanted or not, which saves the call that a copy of any length is.
const shortBytes = 32

func fitsShort(key, text []byte) bool {
	return len(text) <= shortBytes && cap(text) >= shortBytes && cap(key)-len(key) >= 2+shortBytes
}

// appendShort is appendText for a text that fitsShort.
func appendShort(key, text []byte) []byte {
	room := (*[2 + shortBytes]byte)(key[len(key):cap(key)])
	binary.LittleEndian.PutUint16(room[:], uint16(len(text)+1))
	copied := [shortBytes]byte(text[:shortBytes])
	*(*[shortBytes]byte)(room[2:]) = copied
	return key[:len(key)+2+len(text)]
}

// appendValues is the reverse of readValues.
func appendValues(key []byte, values []field.Value) []byte {
	for _, v := range values {
		if v.Present() {
			key = appendText(key, v.Raw)
		} else {
			key = appendNull(key)
		}
	}
	return key
}

func appendNull(key []byte) []byte { return append(key, 0, 0) }

// readValues fills values from the start of a key, and returns the rest.
func readValues(key []byte, values []field.Value) []byte {
	for i := range values {
		length := int(binary.LittleEndian.Uint16(key))
		values[i], key = field.Value{}, key[2:]
		if length > 0 {
			values[i], key = field.Plain(key[:length-1]), key[length-1:]
		}
	}
	return key
}

func appendStart(key []byte, start int64) []byte {
	return binary.LittleEndian.AppendUint64(key, uint64(start))
}

// cutStart splits a bucket's key.
func cutStart(key []byte) (group []byte, start int64) {
	n := len(key) - startBytes
	return key[:n], int64(binary.LittleEndian.Uint64(key[n:]))
}
