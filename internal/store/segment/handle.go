package segment

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/files/osfile"
)

// maxOpenFiles bounds the descriptors that all segments hold, however many indexes are in use.
const maxOpenFiles = 128

// A handle reads a file through a descriptor that may be closed at any time and is reopened on
// demand. That is safe because a segment's name is never reused for other content.
type handle struct {
	path string
	file atomic.Pointer[os.File]
}

// openFiles is a ring: each opening closes the one that came maxOpenFiles before it.
var openFiles struct {
	sync.Mutex
	ring [maxOpenFiles]*os.File
	next int
}

func (h *handle) ReadAt(p []byte, off int64) (int, error) {
	for {
		f := h.file.Load()
		if f != nil {
			if n, err := f.ReadAt(p, off); !errors.Is(err, os.ErrClosed) {
				return n, err
			}
		}
		if err := h.reopen(f); err != nil {
			return 0, err
		}
	}
}

func (h *handle) reopen(closed *os.File) error {
	openFiles.Lock()
	defer openFiles.Unlock()
	if h.file.Load() != closed {
		return nil
	}
	f, err := osfile.OpenStream(h.path)
	if err != nil {
		return err
	}
	slot := &openFiles.ring[openFiles.next%maxOpenFiles]
	if *slot != nil {
		(*slot).Close()
	}
	*slot = f
	openFiles.next++
	h.file.Store(f)
	return nil
}

// CloseFiles closes the descriptors of all segments, also of those that were read again after their
// release. On some file systems a directory cannot be deleted while a file in it is open.
func CloseFiles() {
	openFiles.Lock()
	defer openFiles.Unlock()
	for i, f := range openFiles.ring {
		if f != nil {
			f.Close()
			openFiles.ring[i] = nil
		}
	}
}

func (h *handle) close() {
	if f := h.file.Load(); f != nil {
		f.Close()
	}
}
