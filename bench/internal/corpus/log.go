package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"time"
)

// A Log is one large text file to search.
type Log struct {
	Name string
	Path string // absolute, without symlinks
	Size int64

	modified  time.Time
	reference bool
}

// OpenLog describes the file at path. It recognises the reference log by its first lines.
func OpenLog(path string) (*Log, error) {
	path, err := resolve(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() == 0 {
		return nil, fmt.Errorf("%s is empty or not a regular file; name a log, or use --tree for a directory", path)
	}
	l := &Log{Name: filepath.Base(path), Path: path, Size: info.Size(), modified: info.ModTime()}
	var want bytes.Buffer
	if err := WriteReference(&want, 4<<10, DefaultSeed); err != nil {
		return nil, err
	}
	head, err := l.window(0, want.Len())
	if l.reference = bytes.Equal(head, want.Bytes()); l.reference {
		l.Name = "reference log"
	}
	return l, err
}

// window returns up to n bytes from offset.
func (l *Log) window(offset int64, n int) ([]byte, error) {
	f, err := os.Open(l.Path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.NewSectionReader(f, offset, int64(n)))
}

func (l *Log) read(use func(*bufio.Reader) error) error {
	f, err := os.Open(l.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	return use(bufio.NewReaderSize(f, 1<<20))
}

// A Survey is what a plain pass over every line finds: the truth for answers that no peer gives.
type Survey struct {
	Lines int64
	// Unterminated is true if the last line has no line end, so that wc does not count it.
	Unterminated bool
	// Minutes counts lines by the minute of their ISO 8601 time, such as "2026-03-01T14:05".
	// A line without a time counts for the entry above it.
	Minutes map[string]int64

	path  string
	marks []int64 // the offsets of line 1 and of every markEvery lines after it
}

const markEvery = 1 << 14

// Read returns up to count lines from line first, which must exist.
func (s Survey) Read(first int64, count int) (string, error) {
	f, err := os.Open(s.path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	mark := (first - 1) / markEvery
	r := bufio.NewReader(io.NewSectionReader(f, s.marks[mark], math.MaxInt64-s.marks[mark]))
	var text []byte
	for number := mark*markEvery + 1; number < first+int64(count) && err == nil; number++ {
		var line []byte
		if line, err = r.ReadBytes('\n'); number >= first {
			text = append(text, line...)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return string(text), err
}

// Survey reads the whole log.
func (l *Log) Survey() (Survey, error) {
	s := Survey{Minutes: map[string]int64{}, path: l.Path}
	var minute string
	var run, offset int64
	err := l.read(func(r *bufio.Reader) error {
		for atStart := true; ; {
			piece, err := r.ReadSlice('\n')
			if atStart && len(piece) > 0 {
				if m := minuteOf(piece); m != nil && string(m) != minute {
					s.Minutes[minute] += run
					minute, run = string(m), 0
				}
				if s.Lines%markEvery == 0 {
					s.marks = append(s.marks, offset)
				}
				s.Lines++
				run++
			}
			offset += int64(len(piece))
			if err == io.EOF {
				s.Unterminated = len(piece) > 0 || !atStart
				return nil
			}
			if atStart = err == nil; !atStart && !errors.Is(err, bufio.ErrBufferFull) {
				return err
			}
		}
	})
	s.Minutes[minute] += run
	delete(s.Minutes, "")
	return s, err
}

// minuteOf finds "YYYY-MM-DDThh:mm", with a T or a space, near the start of a line.
func minuteOf(line []byte) []byte {
	const width, lastStart = len("2006-01-02T15:04"), 32
	for i := 0; i <= lastStart && i+width <= len(line); i++ {
		m := line[i : i+width]
		if m[4] == '-' && m[7] == '-' && m[13] == ':' && (m[10] == 'T' || m[10] == ' ') && (m[0] == '1' || m[0] == '2') {
			return m
		}
	}
	return nil
}
