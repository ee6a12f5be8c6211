package gitrepo

// Git's index, as gitformat-index(5) has it. Numbers are big-endian.
//
//	index     = "DIRC" version:4 count:4 entry* extension* checksum
//	entry     = stat:40 object-name flags:2 [more-flags:2] path
//	path      = text NUL{1,8}              versions 2 and 3: the entry is padded to 8 bytes
//	          | strip:varint text NUL      version 4: the last path, less strip bytes, then text
//	extension = name:4 size:4 data
//
// go-git's decoder is not used because it refuses indexes that git writes in everyday settings:
// split, sparse, with SHA-256, or without a checksum (feature.manyFiles).

import (
	"bytes"
	"encoding/binary"
	"strings"
)

const (
	headerBytes  = 12
	statBytes    = 40
	extendedFlag = 0x4000
)

// parseIndex returns the paths in the order stored, and the data of the "link" extension if there
// is one. It returns nothing for a damaged index.
func parseIndex(data []byte, hashBytes int) (paths []string, link []byte) {
	if len(data) < headerBytes || string(data[:4]) != "DIRC" {
		return nil, nil
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 {
		return nil, nil
	}
	data = data[headerBytes:]
	var all strings.Builder // the paths share one allocation
	var ends []int
	var path []byte
	for range count {
		var ok bool
		path, data, ok = parseEntry(data, path, version, hashBytes)
		// Version 4 could otherwise make gigabytes of paths from a small file.
		if !ok || all.Len() > maxIndexBytes {
			return nil, nil
		}
		all.Write(path)
		ends = append(ends, all.Len())
	}
	paths = make([]string, len(ends))
	start := 0
	for i, end := range ends {
		paths[i], start = all.String()[start:end], end
	}
	return paths, extension(data[:max(len(data)-hashBytes, 0)], "link")
}

// parseEntry builds the entry's path in previous, the path before it.
func parseEntry(data, previous []byte, version uint32, hashBytes int) (path, rest []byte, ok bool) {
	at := statBytes + hashBytes + 2
	if len(data) < at+2 {
		return nil, nil, false
	}
	if binary.BigEndian.Uint16(data[at-2:])&extendedFlag != 0 {
		at += 2
	}
	keep := 0
	if version == 4 {
		strip, size := offsetVarint(data[at:])
		keep, at = len(previous)-strip, at+size
		if size == 0 || keep < 0 {
			return nil, nil, false
		}
	}
	length := bytes.IndexByte(data[at:], 0)
	end := at + length + 1
	if version < 4 {
		end = (end + 7) &^ 7
	}
	if length < 0 || end > len(data) {
		return nil, nil, false
	}
	return append(previous[:keep], data[at:at+length]...), data[end:], true
}

// offsetVarint reads git's variable-length number. size is 0 if it is malformed.
func offsetVarint(data []byte) (value, size int) {
	for i, b := range data[:min(len(data), 4)] {
		value = value<<7 | int(b&0x7f)
		if b < 0x80 {
			return value, i + 1
		}
		value++
	}
	return 0, 0
}

func extension(data []byte, name string) []byte {
	for len(data) >= 8 {
		size := binary.BigEndian.Uint32(data[4:])
		if int64(size) > int64(len(data)-8) {
			break
		}
		if string(data[:4]) == name {
			return data[8 : 8+size]
		}
		data = data[8+size:]
	}
	return nil
}

// clearListed empties the paths whose bits are set in an EWAH bitmap. After its counts of bits and
// of words, that is a series of 64-bit markers, each followed by literal words. A marker holds one
// bit, how many whole words of that bit come first (32 bits), and how many literals follow (31 bits).
func clearListed(paths []string, bitmap []byte) {
	if len(bitmap) < 8 {
		return
	}
	words := bitmap[8:min(8+8*int64(binary.BigEndian.Uint32(bitmap[4:])), int64(len(bitmap)))]
	for literals := uint64(0); len(words) >= 8 && len(paths) > 0; words = words[8:] {
		word, covered := binary.BigEndian.Uint64(words), min(64, len(paths))
		if literals > 0 {
			literals--
			for i := range covered {
				if word>>i&1 != 0 {
					paths[i] = ""
				}
			}
		} else {
			literals, covered = word>>33, int(min(64*uint64(uint32(word>>1)), uint64(len(paths))))
			if word&1 != 0 {
				clear(paths[:covered])
			}
		}
		paths = paths[covered:]
	}
}
