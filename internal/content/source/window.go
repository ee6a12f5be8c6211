package source

import (
	"slices"
	"sync"
)

// A block is blockBytes of a text, or its last bytes.
type block struct {
	number int64
	data   []byte
}

var blockPool sync.Pool

func newBlock(number, size int64) *block {
	b, ok := blockPool.Get().(*block)
	if !ok || int64(cap(b.data)) < size {
		b = &block{data: make([]byte, size)}
	}
	b.number, b.data = number, b.data[:size]
	return b
}

func (b *block) release() { blockPool.Put(b) }

func (b *block) copyTo(p []byte, within int64) int {
	return copy(p, b.data[min(within, int64(len(b.data))):])
}

// A window holds the blocks of one text that were used last. When the cache is full, the largest
// window gives up a block, so a scan cannot push out what a parked cursor needs.
//
// This is not ristretto, which may drop or delay a Set. A block that is not there right after it was
// decoded costs a decoding from the file's start, and TestPagingDecodesOnceAndSpoolsNothing counts
// those. Eviction must also be exact here, because it hands the block's memory on at once.
type window struct {
	limit  int
	blocks []*block // least recently used first; guarded by cache
}

var cache = struct {
	sync.Mutex
	windows map[*window]struct{} // those with blocks
	blocks  int
}{windows: map[*window]struct{}{}}

func (w *window) widen(limit int) {
	cache.Lock()
	defer cache.Unlock()
	w.limit = max(w.limit, limit)
}

// read copies from a block, if the window has it.
func (w *window) read(number int64, p []byte, within int64) (n int, ok bool) {
	cache.Lock()
	defer cache.Unlock()
	i := w.find(number)
	if i < 0 {
		return 0, false
	}
	b := w.blocks[i]
	w.blocks = append(slices.Delete(w.blocks, i, i+1), b)
	return b.copyTo(p, within), true
}

func (w *window) find(number int64) int {
	return slices.IndexFunc(w.blocks, func(b *block) bool { return b.number == number })
}

// add takes over b.
func (w *window) add(b *block) {
	cache.Lock()
	defer cache.Unlock()
	if i := w.find(b.number); i >= 0 {
		w.remove(i)
	}
	switch {
	case len(w.blocks) >= w.limit:
		w.evict()
	case cache.blocks >= cacheBlocks:
		largest := w
		for other := range cache.windows {
			if len(other.blocks) > len(largest.blocks) {
				largest = other
			}
		}
		largest.evict()
	}
	w.blocks = append(w.blocks, b)
	cache.windows[w] = struct{}{}
	cache.blocks++
}

func (w *window) evict() {
	oldest := 0
	if len(w.blocks) > 2*headBlocks {
		oldest = slices.IndexFunc(w.blocks, func(b *block) bool { return b.number >= headBlocks })
	}
	w.remove(oldest)
}

func (w *window) remove(i int) {
	w.blocks[i].release()
	w.blocks = slices.Delete(w.blocks, i, i+1)
	cache.blocks--
	if len(w.blocks) == 0 {
		delete(cache.windows, w)
	}
}

func (w *window) clear() {
	cache.Lock()
	defer cache.Unlock()
	for len(w.blocks) > 0 {
		w.remove(len(w.blocks) - 1)
	}
}
