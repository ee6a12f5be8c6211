package source

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A copy of version 2 holds no text, but restart points into the user's own file. It is laid out
// as one of version 1, with a record for each span of blocks in place of each block:
//
//	record = textSum:u64[span] point checksum
//	point  = nothing in the first record; else a text.Restarter's point, for gzip as a zstd frame
//
// A span is gzipSpan blocks for gzip, and one block otherwise. A textSum is the XXH3 of one block's
// text, or 0 past the end, so a file that changed unnoticed cannot give wrong text.
const (
	// gzipSpan trades size against speed. A point holds 32 KiB of text, which makes a copy about 4%
	// of a log, and a lookup inflates at most one span.
	gzipSpan = 3

	maxPointBytes  = 40 << 10
	maxRecordBytes = 64 << 10

	// sampledBlocks is how many blocks of a grown file are compared before its copy is used.
	sampledBlocks = 16
	// maxPausedRuns is about the number of tasks that read neighbouring ranges at once.
	maxPausedRuns = 4
)

func spanOf(format text.Format) int64 {
	if format.Compression == text.Gzip {
		return gzipSpan
	}
	return 1
}

// Valid options cannot fail.
var (
	pointEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(64<<10), zstd.WithEncoderCRC(false))
		return encoder
	})
	pointDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(2*maxPointBytes))
		return decoder
	})
)

// A record describes one span of blocks.
type record struct {
	textSums [gzipSpan]uint64
	point    []byte
}

func (r record) encode(format text.Format, number int64) (b []byte) {
	for _, sum := range r.textSums[:spanOf(format)] {
		b = binary.LittleEndian.AppendUint64(b, sum)
	}
	if format.Compression == text.Gzip && len(r.point) > 0 {
		b = pointEncoder().EncodeAll(r.point, b)
	} else {
		b = append(b, r.point...)
	}
	return binary.LittleEndian.AppendUint64(b, xxh3.HashSeed(b, uint64(number)))
}

func decodeRecord(b []byte, format text.Format, number int64) (r record, err error) {
	span, sumAt := int(spanOf(format)), len(b)-checksumBytes
	if sumAt < 8*span || xxh3.HashSeed(b[:sumAt], uint64(number)) != binary.LittleEndian.Uint64(b[sumAt:]) {
		return r, errBadBlock
	}
	for i := range span {
		r.textSums[i] = binary.LittleEndian.Uint64(b[8*i:])
	}
	r.point = b[8*span : sumAt]
	if format.Compression == text.Gzip && len(r.point) > 0 {
		r.point, err = pointDecoder().DecodeAll(r.point, nil)
	}
	return r, err
}

// points is what a copyReader of version 2 has beside the rest.
type points struct {
	source *osfile.File // the user's; nil while a copy is only verified

	// Of a file that has grown since the copy was made, the records from number kept on are in added.
	kept  int64
	added []record

	mu     sync.Mutex
	paused []*run
}

// A run decodes the blocks of one span in order. It is paused between them, so that reading a span
// block by block does not restart for each.
type run struct {
	text.Restarter
	textSums [gzipSpan]uint64
	next     int64 // the number of the next block
}

func (c *copyReader) record(number int64) (record, error) {
	if p := c.points; p.added != nil && number >= p.kept {
		return p.added[number-p.kept], nil
	}
	from, to, err := c.extent(number)
	if err != nil {
		return record{}, err
	}
	if from < 0 || to < from || to-from > maxRecordBytes {
		return record{}, errBadBlock
	}
	b := make([]byte, to-from)
	if _, err := c.file.ReadAt(b, from); err != nil {
		return record{}, errBadBlock
	}
	return decodeRecord(b, c.format, number)
}

// decodeBlock fills into, which has the block's length.
func (c *copyReader) decodeBlock(number int64, into []byte) error {
	r, err := c.runBefore(number)
	for err == nil && r.next < number {
		passed := newBlock(r.next, c.blockBytes)
		err = r.read(passed.data, spanOf(c.format))
		if err == nil {
			c.window.add(passed)
		}
	}
	if err == nil {
		err = r.read(into, spanOf(c.format))
	}
	if err == nil {
		c.pause(r)
	}
	return err
}

func (r *run) read(into []byte, span int64) error {
	if _, err := io.ReadFull(r, into); err != nil {
		return err
	}
	if xxh3.Hash(into) != r.textSums[r.next%span] {
		return errBadBlock
	}
	r.next++
	return nil
}

// runBefore returns a run in a block's span that has not passed the block.
func (c *copyReader) runBefore(number int64) (*run, error) {
	span, p := spanOf(c.format), c.points
	first := number - number%span
	if r := p.takePaused(first, number); r != nil {
		return r, nil
	}
	found, err := c.record(number / span)
	if err != nil {
		return nil, err
	}
	restarter, err := text.Restart(p.source, c.format, found.point)
	return &run{restarter, found.textSums, first}, err
}

func (p *points) takePaused(first, last int64) *run {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, r := range slices.Backward(p.paused) {
		if first <= r.next && r.next <= last {
			p.paused = slices.Delete(p.paused, i, i+1)
			return r
		}
	}
	return nil
}

func (c *copyReader) pause(r *run) {
	if r.next%spanOf(c.format) == 0 {
		r.Release()
		return
	}
	p := c.points
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.paused) == maxPausedRuns {
		p.paused[0].Release()
		p.paused = slices.Delete(p.paused, 0, 1)
	}
	p.paused = append(p.paused, r)
}

func (p *points) close() {
	for _, r := range p.paused {
		r.Release()
	}
	p.paused = nil
}

// extend makes the copy serve a file that has been appended to, by decoding the new part. It reports
// false if a sample shows that the old part has changed.
func (c *copyReader) extend(ctx context.Context) (bool, error) {
	p := c.points
	kept := max(c.size-text.UnsettledBytes, 0) / c.blockBytes
	b := newBlock(0, c.blockBytes)
	defer b.release()
	for i, samples := int64(0), min(kept, sampledBlocks); i < samples; i++ {
		if c.decodeBlock(i*(kept-1)/max(samples-1, 1), b.data) != nil {
			return false, nil
		}
	}
	var from record
	if kept > 0 {
		var err error
		from, err = c.record(kept)
		if err != nil {
			return false, badCopy(c.file.Path(), err)
		}
	}
	d, err := restartDecoder(ctx, p.source, c.format, from.point)
	if err != nil {
		return false, err
	}
	d.next, d.blockBytes = kept, c.blockBytes
	added := []record{}
	err = makeRecords(ctx, d, 1, nil, func(r record) error {
		added = append(added, r)
		return nil
	})
	if err != nil {
		return false, err
	}
	p.kept, p.added, c.ending, c.storedBytes = kept, added, *d.end, p.source.Stamp().Size
	return true, nil
}

// makeRecords decodes the rest of a text from the start of a span, and hands on each span's record.
func makeRecords(ctx context.Context, d *decoder, span int64, progress func(int64), consume func(record) error) error {
	var r record
	pending := false
	flush := func() error {
		if !pending {
			return nil
		}
		full := r
		r, pending = record{}, false
		return consume(full)
	}
	if d.next > 0 {
		r.point = d.appendPoint(nil)
	}
	err := decodeAll(ctx, d, progress, func(b *block) error {
		defer b.release()
		if len(b.data) > 0 {
			r.textSums[b.number%span], pending = xxh3.Hash(b.data), true
		}
		if d.end != nil || d.next%span != 0 {
			return nil
		}
		err := flush()
		r.point = d.appendPoint(nil)
		return err
	})
	return errors.Join(err, flush())
}
