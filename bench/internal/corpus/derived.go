package corpus

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"unicode/utf16"
)

// copyLines copies size bytes of r and the rest of their last line, or all that r has left.
func copyLines(w io.Writer, r *bufio.Reader, size int64) error {
	_, err := io.CopyN(w, r, size)
	if err == nil {
		var rest []byte
		rest, err = r.ReadBytes('\n')
		_, writeErr := w.Write(rest)
		err = errors.Join(writeErr, err)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Split cuts the log into files of about size bytes in dir, and returns their number.
func (l *Log) Split(dir string, size int64) (files int, err error) {
	err = l.read(func(r *bufio.Reader) error {
		for ; ; files++ {
			if _, err := r.Peek(1); err != nil {
				return nil // a failure other than the end shows in the count
			}
			err := create(filepath.Join(dir, fmt.Sprintf("part-%05d.log", files)), func(w io.Writer) error { return copyLines(w, r, size) })
			if err != nil {
				return err
			}
		}
	})
	return files, err
}

// UTF16 returns text as little-endian UTF-16.
func UTF16(text string) []byte {
	encoded, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(text))) // the size of a uint16 is fixed
	return encoded
}

// WriteUTF16 saves about size bytes from the start of the log at path, as UTF-16 with a BOM.
func (l *Log) WriteUTF16(path string, size int64) error {
	return create(path, func(w io.Writer) error {
		out := bufio.NewWriter(w)
		_, _ = out.Write(UTF16("\uFEFF")) // Flush reports any failure
		return l.read(func(r *bufio.Reader) error {
			for size > 0 {
				line, err := r.ReadString('\n')
				if err != nil {
					break
				}
				_, _ = out.Write(UTF16(line))
				size -= int64(len(line))
			}
			return out.Flush()
		})
	})
}

// WriteHead saves about size bytes from the start of the log at path.
func (l *Log) WriteHead(path string, size int64) error {
	return create(path, func(w io.Writer) error {
		return l.read(func(r *bufio.Reader) error { return copyLines(w, r, size) })
	})
}
