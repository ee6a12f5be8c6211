package segment

import (
	"context"
	"io"
	"slices"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/logs"
)

// slabWords is the unit in which a Builder takes memory for signatures: 1 MiB.
const slabWords = 128 << 10

// A Builder gathers one segment after another in the same memory.
type Builder struct {
	blocks  []Block
	classes []byte
	columns [classes][][]uint64
	entries []keyedEntry
	span    logs.Span
	weight  int64

	slabs [][]uint64
	slab  int // the one being filled
	words int64
}

type keyedEntry struct {
	Entry
	key Key
}

// A Progress is how far the blocks of one file have come.
type Progress struct {
	Line int64 // the number of the next line
}

// Add appends blocks that continue a file from at, and advances that.
func (b *Builder) Add(s *Signed, at *Progress) {
	words := s.words
	for _, signed := range s.blocks {
		block := signed.Block
		block.Start.Number = at.Line
		at.Line += int64(block.Lines)
		b.span.Merge(block.Span)
		b.weight += block.Length
		b.blocks, b.classes = append(b.blocks, block), append(b.classes, byte(signed.class)|signed.flags)
		b.columns[signed.class] = append(b.columns[signed.class], b.keep(words[:smallestSignature<<signed.class]))
		words = words[smallestSignature<<signed.class:]
	}
}

// FileWeight is the cost of indexing a small file, in bytes of text: opening it counts too.
func FileWeight(size int64) int64 { return size + int64(tuning.BlockBytes/32) }

// AddFile appends a whole small file of the given stored size, and gives e its blocks. s is nil
// unless the kind is Text.
func (b *Builder) AddFile(key Key, size int64, e Entry, s *Signed) {
	first, weight := len(b.blocks), b.weight
	if s != nil {
		b.Add(s, &Progress{Line: 1})
	}
	b.weight = weight + FileWeight(size)
	e.First, e.Count = uint32(first), uint32(len(b.blocks)-first)
	b.entries = append(b.entries, keyedEntry{e, key})
}

func (b *Builder) keep(words []uint64) []uint64 {
	if b.slab < len(b.slabs) && len(b.slabs[b.slab])+len(words) > slabWords {
		b.slab++
	}
	if b.slab == len(b.slabs) {
		b.slabs = append(b.slabs, make([]uint64, 0, slabWords))
	}
	start := len(b.slabs[b.slab])
	b.slabs[b.slab] = append(b.slabs[b.slab], words...)
	b.words += int64(len(words))
	return b.slabs[b.slab][start:]
}

// Empty reports whether there is nothing to write.
func (b *Builder) Empty() bool { return len(b.blocks) == 0 && len(b.entries) == 0 }

// Full reports whether the segment should be written before more is added.
func (b *Builder) Full() bool {
	return b.weight >= tuning.SegmentBytes || b.words >= max(tuning.SegmentBytes/64, slabWords)
}

// Flush writes the segment under a new, random id and empties the builder. workers is as for a
// parallel.Job.
func (b *Builder) Flush(ctx context.Context, w io.Writer, id uint64, workers int) error {
	defer b.Reset()
	pages := newPageWriter(w, id)
	record := le.AppendUint32(append(make([]byte, 0, blockBytes), magic...), version)
	record = le.AppendUint32(le.AppendUint32(record, uint32(len(b.blocks))), uint32(len(b.entries)))
	record = b.span.Append(le.AppendUint64(record, uint64(b.weight)))
	pages.write(record)
	pages.write(b.classes)
	slices.SortFunc(b.entries, func(x, y keyedEntry) int { return x.key.compare(y.key) })
	for _, e := range b.entries {
		pages.write(e.append(record[:0], e.key))
	}
	for _, block := range b.blocks {
		pages.write(block.append(record[:0]))
	}
	for _, columns := range b.columns {
		if err := writeMatrix(ctx, pages, columns, workers); err != nil {
			return err
		}
	}
	return pages.close()
}

// Reset empties the builder.
func (b *Builder) Reset() {
	for i := range b.slabs {
		b.slabs[i] = b.slabs[i][:0]
	}
	*b = Builder{blocks: b.blocks[:0], classes: b.classes[:0], entries: b.entries[:0], slabs: b.slabs}
}
