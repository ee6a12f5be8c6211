package segment

import (
	"bytes"
	"context"
	"fmt"
	"math/bits"
	"os"
	"sort"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/logs"
)

// A Segment is an opened segment file. It is safe for concurrent use. Only its classes and entries
// are in memory: a few bytes for each block, and 32 for each small file.
type Segment struct {
	file    handle
	id      uint64
	version uint32
	size    int64
	weight  int64
	span    logs.Span

	blocks     int
	blocksAt   int64
	entries    []byte
	buckets    []uint32 // the first entry of each bucket, and their number; see bucketOf
	unsigned   BlockSet // those marked unsignedPlain, or nil
	matrices   [classes]matrix
	mayBeSplit atomic.Pointer[BlockSet]    // see addUnsigned
	groups     atomic.Pointer[[]logs.Span] // see groupSpans
}

type matrix struct {
	at      int64
	columns []uint32 // the block in each column
}

// Open checks the header and tables of the segment at path, which was written with that id.
func Open(path string, id uint64) (*Segment, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	s := &Segment{file: handle{path: path}, id: id, size: info.Size()}
	if !info.Mode().IsRegular() {
		return nil, s.corrupt("it is not a regular file")
	}
	if err := s.readTables(); err != nil {
		s.Release()
		return nil, err
	}
	return s, nil
}

func (s *Segment) readTables() error {
	r := &pageReader{segment: s} // not pooled: the entries stay in its buffer
	header, err := r.read(0, headerBytes, 0)
	if err != nil {
		return err
	}
	s.version = le.Uint32(header[4:])
	if !bytes.HasPrefix(header, []byte(magic)) || s.version < 1 || s.version > version {
		return s.corrupt("its format is unknown")
	}
	blocks, entries := int64(le.Uint32(header[8:])), int64(le.Uint32(header[12:]))
	s.weight, s.span = int64(le.Uint64(header[16:])), logs.DecodeSpan(header[24:])
	s.blocks, s.blocksAt = int(blocks), headerBytes+blocks+entries*entryBytes
	at := s.blocksAt + blocks*blockBytes
	if at > s.size {
		return s.corrupt("it is cut short")
	}
	tables, err := r.read(headerBytes, int(s.blocksAt-headerBytes), 0)
	if err != nil {
		return err
	}
	if entries > 0 {
		s.entries = tables[blocks:]
	}
	for block, class := range tables[:blocks] {
		if class&unsignedPlain != 0 {
			if s.unsigned == nil {
				s.unsigned = make(BlockSet, (blocks+63)/64)
			}
			s.unsigned.add(block)
			class &^= unsignedPlain
		}
		if class >= classes {
			return s.corrupt("a signature has an unknown size")
		}
		s.matrices[class].columns = append(s.matrices[class].columns, uint32(block))
	}
	for class := range s.matrices {
		s.matrices[class].at = at
		at += int64(s.rows(class)) * int64(rowBytes(len(s.matrices[class].columns)))
	}
	if fileSize(at) != s.size {
		return s.corrupt("its size is wrong")
	}
	for rest := s.entries; len(rest) > 0; rest = rest[entryBytes:] {
		e := decodeEntry(rest)
		if int64(e.First)+int64(e.Count) > int64(s.blocks) || e.Kind == Unknown || e.Kind > Standalone {
			return s.corrupt("an entry is out of range")
		}
	}
	s.fillBuckets()
	return nil
}

func (s *Segment) corrupt(why string) error {
	return fmt.Errorf("%w %s: %s", ErrCorrupt, s.file.path, why)
}

// ID returns the id that the segment was opened with.
func (s *Segment) ID() uint64 { return s.id }

// Weight returns the cost of indexing the segment's content again, in bytes of text.
func (s *Segment) Weight() int64 { return s.weight }

// Blocks returns the number of blocks.
func (s *Segment) Blocks() int { return s.blocks }

// Release closes the segment's descriptor. Searches that still use the segment reopen it.
func (s *Segment) Release() { s.file.close() }

// Block returns the i-th block.
func (s *Segment) Block(i int) (Block, error) {
	r := s.reader()
	defer r.release()
	return r.block(i, 0)
}

func (r *pageReader) block(i, ahead int) (Block, error) {
	b, err := r.read(r.segment.blocksAt+int64(i)*blockBytes, blockBytes, ahead)
	if err != nil {
		return Block{}, err
	}
	return decodeBlock(b), nil
}

// search returns the first block in [from, to) of which is holds, or to. It must hold of all later ones.
func (r *pageReader) search(from, to int, is func(Block) bool) (int, error) {
	var failure error
	i := sort.Search(to-from, func(i int) bool {
		b, err := r.block(from+i, 0)
		if err != nil {
			failure = err
		}
		return err != nil || is(b)
	})
	return from + i, failure
}

// Find returns the entry of a small file.
func (s *Segment) Find(key Key) (Entry, bool) {
	if len(s.entries) == 0 {
		return Entry{}, false
	}
	bucket := s.bucketOf(key)
	for i := s.buckets[bucket]; i < s.buckets[bucket+1]; i++ {
		if entry := s.entries[int(i)*entryBytes:]; decodeKey(entry) == key {
			return decodeEntry(entry), true
		}
	}
	return Entry{}, false
}

// bucketOf maps keys, which are hashes, evenly and in order onto as many buckets as there are entries.
func (s *Segment) bucketOf(key Key) uint64 {
	bucket, _ := bits.Mul64(key.Hi, uint64(len(s.buckets)-1))
	return bucket
}

// fillBuckets lets Find go straight to an entry. A search of a tree looks up every file, and a
// binary search would miss the processor's cache a dozen times for each.
func (s *Segment) fillBuckets() {
	s.buckets = make([]uint32, len(s.entries)/entryBytes+1)
	for rest := s.entries; len(rest) > 0; rest = rest[entryBytes:] {
		s.buckets[s.bucketOf(decodeKey(rest))+1]++
	}
	for i := 1; i < len(s.buckets); i++ {
		s.buckets[i] += s.buckets[i-1]
	}
}

// Verify checks every page.
func (s *Segment) Verify(ctx context.Context) error {
	r := s.reader()
	defer r.release()
	const step = flushBytes / pageBytes * payloadBytes
	checked := int64(0)
	for ; fileSize(checked) < s.size && ctx.Err() == nil; checked += int64(len(r.content)) {
		if _, err := r.read(checked, 1, step-1); err != nil {
			return err
		}
	}
	return ctx.Err()
}
