package redact

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
)

// A table says which columns of a CSV or TSV file are secret. The zero table has none.
type table struct {
	separator byte
	secret    []bool
	bodyAt    int64 // the offset of the line after the header
}

const headerBytes = 4 << 10

var columnName = regexp.MustCompile(`^[\pL\pN_@#(). /-]*$`)

// readHeader takes the first line with a separator for a header, if it holds nothing but names.
func readHeader(text io.ReaderAt) (table, error) {
	head := make([]byte, headerBytes)
	n, err := text.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return table{}, err
	}
	var offset int64
	for line := range bytes.Lines(head[:n]) {
		offset += int64(len(line))
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
		at := bytes.IndexAny(line, ",;\t")
		if at < 0 || len(bytes.Trim(line[at:], ",;\t\r\n")) == 0 || bytes.HasPrefix(line, []byte("sep=")) {
			continue // a title, or an empty row
		}
		t := table{separator: line[at], bodyAt: offset}
		for name := range bytes.SplitSeq(line, line[at:at+1]) {
			name = bytes.Trim(name, "\" \r\n")
			if !columnName.Match(name) || bytes.Count(name, []byte(" ")) > 2 || at == 0 && t.separator == '\t' {
				return table{}, nil
			}
			t.secret = append(t.secret, isSecretName(name))
		}
		if !slices.Contains(t.secret, true) {
			break
		}
		return t, nil
	}
	return table{}, nil
}

// row masks the secret columns of the line after the line end at i.
func (s *scanner) row(i int) {
	if s.columns.secret == nil || s.offset+int64(i+1) < s.columns.bodyAt {
		return
	}
	text := s.ahead(i)
	line := text[:lineEnd.find(text, i+1)]
	start := i + 1
	for _, secret := range s.columns.secret {
		end := start
		for quoted := false; end < len(line) && (quoted || line[end] != s.columns.separator); end++ {
			quoted = quoted != (line[end] == '"')
		}
		if cell := bytes.Trim(line[start:end], `"`); secret {
			from := start + bytes.Index(line[start:end], cell)
			s.mask(from, from+len(cell))
		}
		if end == len(line) {
			return
		}
		start = end + 1
	}
}
