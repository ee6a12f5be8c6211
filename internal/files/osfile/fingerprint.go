package osfile

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
)

// Cursors store fingerprints, so these sizes are fixed.
const (
	headBytes = 256
	tailBytes = 4 << 10
)

// A Fingerprint recognises the first bytes of a file, up to some length, by their two ends.
type Fingerprint struct {
	Head uint32 // hashes no more than the first line, so that even a short copy of the file has it
	Tail uint32
}

var buffers = sync.Pool{New: func() any { return new([tailBytes]byte) }}

// FingerprintOf hashes the first length bytes of r. It fails with io.EOF if r is shorter.
func FingerprintOf(r io.ReaderAt, length int64) (Fingerprint, error) {
	head, err := HashHead(r, length)
	if err != nil {
		return Fingerprint{}, err
	}
	buffer := buffers.Get().(*[tailBytes]byte)
	defer buffers.Put(buffer)
	tail := buffer[:min(length, tailBytes)]
	if n, err := r.ReadAt(tail, length-int64(len(tail))); n < len(tail) {
		return Fingerprint{}, err
	}
	return Fingerprint{head, uint32(xxh3.Hash(tail))}, nil
}

// HashHead returns a Fingerprint's Head. It fails with io.EOF if r ends before the head does.
func HashHead(r io.ReaderAt, length int64) (uint32, error) {
	head := make([]byte, min(length, headBytes))
	n, err := r.ReadAt(head, 0)
	if i := bytes.IndexByte(head[:n], '\n'); i >= 0 {
		head = head[:i+1]
	} else if n < len(head) {
		return 0, err
	}
	return uint32(xxh3.Hash(head)), nil
}

// Matches reports whether r begins with the length bytes of which p was taken.
func (p Fingerprint) Matches(r io.ReaderAt, length int64) (bool, error) {
	// The head comes first, since reaching the tail of an archive means decoding all before it.
	head, err := HashHead(r, length)
	matches := err == nil && head == p.Head
	if matches {
		var now Fingerprint
		now, err = FingerprintOf(r, length)
		matches = err == nil && now == p
	}
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return matches, err
}

// A Guard notices that an open file did anything but grow while it was being read. That includes
// being truncated and then regrown past its old size. The zero Guard notices nothing.
type Guard struct {
	file    *File
	print   Fingerprint
	settled bool // any later write changes the stamp
}

// Guard must be called before the reads that it is to cover. It costs two small reads.
func (f *File) Guard() (Guard, error) {
	if f.virtual != nil {
		return f.virtual.host.Guard()
	}
	settled := f.stamp.Unsettled(time.Now()) == 0
	fingerprint, err := FingerprintOf(f, f.stamp.Size)
	return Guard{f, fingerprint, settled}, err
}

// An append sets the mtime a moment before the size, so a new mtime alone is given this long to
// turn into one.
const (
	appendStep  = time.Millisecond
	appendSteps = 50
)

// Check fails with file_changed if what was read so far may mix two versions of the file. It costs
// one system call, and three small reads if the file has been written to. It may be called often,
// and concurrently.
func (g Guard) Check() error {
	if g.file == nil {
		return nil
	}
	was := g.file.stamp
	now, err := g.file.Restat()
	onlyTouched := func() bool { return now.Size == was.Size && now.MtimeNS != was.MtimeNS }
	for step := 0; err == nil && onlyTouched() && step < appendSteps; step++ {
		time.Sleep(appendStep)
		now, err = g.file.Restat()
	}
	if err != nil || now == was && g.settled {
		return err
	}
	if now.Size >= was.Size && !onlyTouched() {
		if intact, err := g.print.Matches(g.file, was.Size); intact || err != nil {
			return err
		}
	}
	return Changed(g.file.path, was, now, "it was truncated or rewritten while being read, so repeat the call")
}
