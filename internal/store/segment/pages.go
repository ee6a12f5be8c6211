package segment

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
)

const (
	// A read costs as much as the cache lines that it touches, so a page is a small part of a row.
	// Its check adds 1.6% to the file.
	pageBytes    = 256
	checkBytes   = 4
	payloadBytes = pageBytes - checkBytes
	// flushBytes is how much the writer gathers for one system call.
	flushBytes = 512 << 10
)

func pageCheck(payload []byte, id uint64, page int64) uint32 {
	return uint32(xxh3.Hash(payload) ^ (id + uint64(page)))
}

func fileSize(content int64) int64 { return content + (content+payloadBytes-1)/payloadBytes*checkBytes }

// A pageWriter cuts content into pages. Its bufio.Writer keeps the first error for close.
type pageWriter struct {
	w       *bufio.Writer
	id      uint64
	page    int64
	payload []byte // of the open page
}

func newPageWriter(w io.Writer, id uint64) *pageWriter {
	return &pageWriter{w: bufio.NewWriterSize(w, flushBytes), id: id}
}

func (p *pageWriter) write(content []byte) {
	for len(p.payload)+len(content) >= payloadBytes {
		n := payloadBytes - len(p.payload)
		p.payload, content = append(p.payload, content[:n]...), content[n:]
		p.seal()
	}
	p.payload = append(p.payload, content...)
}

func (p *pageWriter) seal() {
	page := le.AppendUint32(p.payload, pageCheck(p.payload, p.id, p.page))
	p.payload, p.page = page[:0], p.page+1
	_, _ = p.w.Write(page)
}

func (p *pageWriter) close() error {
	if len(p.payload) > 0 {
		p.seal()
	}
	return p.w.Flush()
}

// A pageReader reads a segment's content, and keeps the pages it read last.
type pageReader struct {
	segment *Segment
	start   int64 // of content
	content []byte
}

var pageReaders = sync.Pool{New: func() any { return new(pageReader) }}

func (s *Segment) reader() *pageReader {
	r := pageReaders.Get().(*pageReader)
	r.segment, r.content = s, r.content[:0]
	return r
}

func (r *pageReader) release() {
	r.segment = nil
	pageReaders.Put(r)
}

// read returns n checked bytes of content, valid until the next call. If it has to go to the file,
// it also fetches up to ahead bytes after them, or before them if ahead is negative.
func (r *pageReader) read(offset int64, n, ahead int) ([]byte, error) {
	if offset < r.start || offset+int64(n) > r.start+int64(len(r.content)) {
		if err := r.load(max(offset+int64(min(ahead, 0)), 0), offset+int64(n+max(ahead, 0))); err != nil {
			return nil, err
		}
		if offset+int64(n) > r.start+int64(len(r.content)) {
			return nil, r.segment.corrupt("it is cut short")
		}
	}
	return r.content[offset-r.start:][:n], nil
}

func (r *pageReader) load(from, to int64) error {
	first := from / payloadBytes
	size := int((to+payloadBytes-1)/payloadBytes-first) * pageBytes
	r.start, r.content = first*payloadBytes, slices.Grow(r.content[:0], size)
	raw := r.content[:size]
	n, err := r.segment.file.ReadAt(raw, first*pageBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for at := 0; at < n; at += pageBytes {
		page := raw[at:min(at+pageBytes, n)]
		payload := page[:max(len(page)-checkBytes, 0)]
		number := first + int64(at/pageBytes)
		if len(payload) == 0 || le.Uint32(page[len(payload):]) != pageCheck(payload, r.segment.id, number) {
			return r.segment.corrupt(fmt.Sprintf("page %d fails its checksum", number))
		}
		r.content = append(r.content, payload...) // in place: content never overtakes raw
	}
	return nil
}
