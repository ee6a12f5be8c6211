package entry

import (
	"bytes"
	"context"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/logs/field"
)

// A W3C log, as IIS and CloudFront write it, names its columns in a #Fields line, and does so again
// whenever they change. Its times are in UTC. Zeek's logs are of the same kind.

func isDirective(line []byte, inW3C bool) bool {
	if inW3C {
		return true
	}
	return hasPrefix(line, "#Software: ") || hasPrefix(line, "#Version: ") || hasPrefix(line, "#Date: ") || hasPrefix(line, "#Fields: ")
}

// w3cColumns returns the names in a #Fields line, or nil for any other.
func w3cColumns(line []byte) []string {
	if !hasPrefix(line, "#Fields:") && !hasPrefix(line, "#fields\t") {
		return nil
	}
	return strings.FieldsFunc(string(line[len("#Fields:"):]), func(r rune) bool { return r == ' ' || r == '\t' || r == '\r' || r == '\n' })
}

// w3cHeaders are the #Fields lines of the text that has been searched so far.
type w3cHeaders struct {
	mu       sync.Mutex
	searched int64
	found    []w3cHeader
}

type w3cHeader struct {
	offset int64
	names  []string
}

// columnsAt returns the columns of the line at offset, or nil.
func (f *File) columnsAt(ctx context.Context, offset int64) ([]string, error) {
	h := &f.headers
	h.mu.Lock()
	defer h.mu.Unlock()
	for h.searched <= offset {
		if err := f.searchHeaders(ctx, max(h.searched, f.text.Start())); err != nil {
			return nil, err
		}
	}
	i := sort.Search(len(h.found), func(i int) bool { return h.found[i].offset > offset })
	if i == 0 {
		return nil, nil
	}
	return h.found[i-1].names, nil
}

// searchHeaders searches the chunk that starts at from.
func (f *File) searchHeaders(ctx context.Context, from int64) error {
	h, buffer := &f.headers, chunk.NewBuffer()
	defer buffer.Release()
	c, err := buffer.ReadText(ctx, f.text, chunk.Range{From: from, To: from + int64(len(buffer.Bytes)/2), Aligned: true})
	if err != nil {
		return err
	}
	for at := 0; ; at++ {
		i := bytes.IndexByte(c.Body[at:], '#')
		if i < 0 {
			break
		}
		at += i
		if at > 0 && c.Body[at-1] != '\n' {
			continue
		}
		line, _, _ := bytes.Cut(c.Body[at:], []byte("\n"))
		if names := w3cColumns(line); names != nil {
			h.found = append(h.found, w3cHeader{c.Offset + int64(at), names})
		}
	}
	h.searched = max(c.Next(), from+1)
	return ctx.Err()
}

// w3cCells returns nil for a line that does not have the header's columns. A dash is an absent value.
func (e *Entry) w3cCells() ([]string, []field.Value) {
	r := e.reader
	names, err := r.file.columnsAt(r.ctx, e.start)
	if r.fail(err) {
		return nil, nil
	}
	line, separator := bytes.TrimRight(e.row.stored, " "), byte(' ')
	if bytes.IndexByte(line, '\t') >= 0 {
		separator = '\t'
	}
	e.cells = e.cells[:0]
	for len(line) > 0 {
		end := bytes.IndexByte(line, separator)
		if line[0] == '"' && separator == ' ' {
			end = quotedSize(line)
		}
		if end < 0 {
			end = len(line)
		}
		value := field.Plain(bytes.Trim(line[:end], `"`))
		if len(value.Raw) == 0 || string(value.Raw) == "-" {
			value = field.Value{}
		}
		e.cells, line = append(e.cells, value), line[min(end+1, len(line)):]
	}
	if len(e.cells) != len(names) {
		return nil, nil
	}
	return names, e.cells
}

// w3cTime returns the text of the time of a row that does not begin with it, or nil.
func (e *Entry) w3cTime() []byte {
	names, cells := e.w3cCells()
	date, clock := slices.Index(names, "date"), slices.Index(names, "time")
	if date < 0 || clock < 0 {
		return nil
	}
	r := e.reader
	r.scratch = append(append(append(append(r.scratch[:0], cells[date].Raw...), ' '), cells[clock].Raw...), 'Z')
	return r.scratch
}
