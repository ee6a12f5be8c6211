package source

import (
	"os"
	"sync"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A spool keeps a text's first blocks in a temporary file that has no name, so that it vanishes
// with the process at the latest. It only saves time: without room or a writable directory it
// stops growing, and a block that it cannot read back is decoded again.
type spool struct {
	mu      sync.RWMutex
	file    *os.File
	offsets []int64 // of each block, and of their end
	full    bool
}

// spooledBytes is the size of all spools.
var spooledBytes atomic.Int64

// start makes add take blocks, from block 0 on.
func (s *spool) start() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		if file, err := osfile.CreateUnnamed(); err == nil {
			s.file, s.offsets = file, []int64{0}
		}
	}
	s.full = false
}

func (s *spool) growing() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.file != nil && !s.full && spooledBytes.Load()+maxPackedBytes(blockBytes) <= spoolBudget
}

// blocks returns how many blocks the spool holds.
func (s *spool) blocks() int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return int64(max(len(s.offsets)-1, 0))
}

// add stores b if it is the next block.
func (s *spool) add(b *block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.full || b.number != int64(len(s.offsets)-1) {
		return
	}
	packed := pack(b)
	defer packedBuffers.Put(packed)
	end, size := s.offsets[b.number], int64(len(packed.data))
	if spooledBytes.Add(size) <= spoolBudget {
		if _, err := s.file.WriteAt(packed.data, end); err == nil {
			s.offsets = append(s.offsets, end+size)
			return
		}
	}
	spooledBytes.Add(-size)
	s.full = true
}

// read returns nil unless it has the block.
func (s *spool) read(number int64) *block {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if number+1 >= int64(len(s.offsets)) {
		return nil
	}
	b := newBlock(number, blockBytes)
	n, err := unpack(s.file, s.offsets[number], s.offsets[number+1], number, b.data)
	if err != nil {
		b.release()
		return nil
	}
	b.data = b.data[:n]
	return b
}

func (s *spool) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		_ = s.file.Close() // its content is no longer wanted
		spooledBytes.Add(-s.offsets[len(s.offsets)-1])
		s.file, s.offsets = nil, nil
	}
}
