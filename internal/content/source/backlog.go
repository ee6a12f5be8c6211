package source

import (
	"errors"
	"fmt"
	"os"

	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A backlog holds the part of a pipe's text that may still be read: its head, and all from the
// last release on. It keeps pages in memory up to pipeMemoryPages, and the rest in a temporary
// file, which only a very long line or context needs. Freed pages and slots are used again.
type backlog struct {
	size     int64
	head     []page // the first pipeHeadBytes
	pages    []page // those from number first on
	first    int64
	inMemory int
	spare    [][]byte

	file      *os.File
	slots     int64 // the file's size, in pages
	freeSlots []int64
}

// A page is pipePageBytes of text, either in data or in a slot of the file.
type page struct {
	data []byte
	slot int64
}

var errReleased = errors.New("that part of the input is no longer kept")

func headPages() int64 { return (pipeHeadBytes + pipePageBytes - 1) / pipePageBytes }

func (b *backlog) page(number int64) (page, bool) {
	if number < int64(len(b.head)) {
		return b.head[number], true
	}
	if at := number - b.first; at >= 0 && at < int64(len(b.pages)) {
		return b.pages[at], true
	}
	return page{}, false
}

func (b *backlog) append(data []byte) error {
	for len(data) > 0 {
		within := b.size % pipePageBytes
		if within == 0 {
			if err := b.addPage(); err != nil {
				return spillFailed(err)
			}
		}
		last, _ := b.page(b.size / pipePageBytes)
		n := min(int64(len(data)), pipePageBytes-within)
		if last.data != nil {
			copy(last.data[within:], data[:n])
		} else if _, err := b.file.WriteAt(data[:n], last.slot*pipePageBytes+within); err != nil {
			return spillFailed(err)
		}
		b.size, data = b.size+n, data[n:]
	}
	return nil
}

func spillFailed(err error) error {
	return fmt.Errorf("cannot keep a very long line in a temporary file (%v); set TMPDIR to a directory with room", err) //nolint:errorlint // the input's name must not be blamed for it
}

func (b *backlog) addPage() error {
	added, err := b.newPage()
	if err != nil {
		return err
	}
	if int64(len(b.head)) < headPages() {
		b.head = append(b.head, added)
		b.first++
	} else {
		b.pages = append(b.pages, added)
	}
	return nil
}

func (b *backlog) newPage() (page, error) {
	if last := len(b.spare) - 1; last >= 0 {
		data := b.spare[last]
		b.spare = b.spare[:last]
		return page{data: data}, nil
	}
	if b.inMemory < pipeMemoryPages {
		b.inMemory++
		return page{data: make([]byte, pipePageBytes)}, nil
	}
	if last := len(b.freeSlots) - 1; last >= 0 {
		slot := b.freeSlots[last]
		b.freeSlots = b.freeSlots[:last]
		return page{slot: slot}, nil
	}
	if b.file == nil {
		file, err := osfile.CreateUnnamed()
		if err != nil {
			return page{}, err
		}
		b.file = file
	}
	b.slots++
	return page{slot: b.slots - 1}, nil
}

// release frees the pages that end at or before offset.
func (b *backlog) release(offset int64) {
	for len(b.pages) > 0 && b.first < offset/pipePageBytes {
		if freed := b.pages[0]; freed.data != nil {
			b.spare = append(b.spare, freed.data)
		} else {
			b.freeSlots = append(b.freeSlots, freed.slot)
		}
		b.pages, b.first = b.pages[1:], b.first+1
	}
}

// read fills p, which must end at or before size.
func (b *backlog) read(p []byte, off int64) error {
	for len(p) > 0 {
		from, ok := b.page(off / pipePageBytes)
		if !ok {
			return errReleased
		}
		within := off % pipePageBytes
		n := min(int64(len(p)), pipePageBytes-within)
		if from.data != nil {
			copy(p[:n], from.data[within:])
		} else if _, err := b.file.ReadAt(p[:n], from.slot*pipePageBytes+within); err != nil {
			return err
		}
		p, off = p[n:], off+n
	}
	return nil
}

func (b *backlog) close() {
	if b.file != nil {
		_ = b.file.Close() // its content is no longer wanted
	}
	*b = backlog{size: b.size}
}
