package source

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"io"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/rapidread/rapidread/internal/content/text"
)

// CopyOptions say how to write a copy.
type CopyOptions struct {
	// Workers is 1 to keep to one core. Otherwise a second one packs and writes, which is all that
	// can be taken off the decoder.
	Workers int
	// Progress, if set, is called on the caller's goroutine after each block. It may block.
	Progress func(storedBytesDone int64)
}

// WriteCopy writes a copy of t's text. It decodes the file on its own, so it neither disturbs nor
// holds up reads of t. For a damaged file it succeeds, and the copy records the damage. If t
// reads a grown file through its older copy, nothing is decoded again.
func WriteCopy(ctx context.Context, w io.Writer, t *Text, opt CopyOptions) error {
	c := newCopyWriter(w)
	write := c.writeText
	if t.Format().Restartable() {
		write = c.writePoints
	}
	return write(ctx, t, opt)
}

// writeText writes a copy of version 1.
func (c *copyWriter) writeText(ctx context.Context, t *Text, opt CopyOptions) error {
	d := newDecoder(ctx, t.file, t.Format())
	var err error
	if opt.Workers == 1 {
		err = decodeAll(ctx, d, opt.Progress, c.add)
	} else {
		err = decodeAhead(ctx, d, opt.Progress, c.add)
	}
	if err != nil {
		return err
	}
	return c.finish(t, *d.end, blockBytes, textCopyMagic)
}

// writePoints writes a copy of version 2.
func (c *copyWriter) writePoints(ctx context.Context, t *Text, opt CopyOptions) (err error) {
	if t.Copied() && t.decoded.copy.grown() {
		return c.writeExtended(t, t.decoded.copy)
	}
	format := t.Format()
	d := newDecoder(ctx, t.file, format)
	if format.Appendable() {
		d, err = restartDecoder(ctx, t.file, format, nil)
	}
	if err != nil {
		return err
	}
	// With more than one worker, the points are compressed and written on a second goroutine.
	var writing errgroup.Group
	err = makeRecords(ctx, d, spanOf(format), opt.Progress, func(r record) error {
		if err := writing.Wait(); err != nil {
			return err
		}
		if opt.Workers == 1 || format.Appendable() {
			return c.addRecord(r, format)
		}
		writing.Go(func() error { return c.addRecord(r, format) })
		return nil
	})
	if err := cmp.Or(writing.Wait(), err); err != nil {
		return err
	}
	return c.finish(t, *d.end, blockBytes, pointsCopyMagic)
}

// writeExtended writes the records that old has kept, as they are, and then those that it has added.
func (c *copyWriter) writeExtended(t *Text, old *copyReader) error {
	c.table = make([]byte, (old.points.kept+1)*entryBytes)
	if _, err := old.file.ReadAt(c.table, old.table); err != nil {
		return err
	}
	c.written = binary.LittleEndian.Uint64(c.table[len(c.table)-entryBytes:])
	if _, err := io.CopyN(c.out, io.NewSectionReader(old.file, 0, old.table), int64(c.written)); err != nil {
		return err
	}
	for _, r := range old.points.added {
		if err := c.addRecord(r, old.format); err != nil {
			return err
		}
	}
	return c.finish(t, old.ending, old.blockBytes, pointsCopyMagic)
}

// decodeAll hands each block over to consume.
func decodeAll(ctx context.Context, d *decoder, progress func(int64), consume func(*block) error) error {
	for d.end == nil {
		if err := ctx.Err(); err != nil {
			return err
		}
		b, err := d.nextBlock()
		if err != nil {
			return err
		}
		if err := consume(b); err != nil {
			return err
		}
		if progress != nil {
			progress(d.input.offset)
		}
	}
	return nil
}

// decodeAhead is decodeAll with consume on another goroutine.
func decodeAhead(ctx context.Context, d *decoder, progress func(int64), consume func(*block) error) error {
	group, ctx := errgroup.WithContext(ctx)
	blocks := make(chan *block, 16)
	group.Go(func() error {
		for b := range blocks {
			if err := consume(b); err != nil {
				return err
			}
		}
		return nil
	})
	err := decodeAll(ctx, d, progress, func(b *block) error {
		select {
		case blocks <- b:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	close(blocks)
	if consumeErr := group.Wait(); consumeErr != nil {
		return consumeErr
	}
	return err
}

type copyWriter struct {
	out     *bufio.Writer
	written uint64
	table   []byte // 8 MiB for the largest text
}

func newCopyWriter(w io.Writer) *copyWriter {
	return &copyWriter{out: bufio.NewWriterSize(w, 256<<10), table: make([]byte, entryBytes)}
}

func (c *copyWriter) add(b *block) error {
	defer b.release()
	if len(b.data) == 0 {
		return nil
	}
	packed := pack(b)
	defer packedBuffers.Put(packed)
	return c.addEncoded(packed.data)
}

func (c *copyWriter) addRecord(r record, format text.Format) error {
	return c.addEncoded(r.encode(format, int64(len(c.table)/entryBytes-1)))
}

func (c *copyWriter) addEncoded(b []byte) error {
	c.written += uint64(len(b))
	c.table = binary.LittleEndian.AppendUint64(c.table, c.written)
	_, err := c.out.Write(b)
	return err
}

func (c *copyWriter) finish(t *Text, end ending, blockBytes int64, magic string) error {
	format, damage := t.Format().String(), end.damage[:min(len(end.damage), maxDamageBytes)]
	trailer, err := binary.Append([]byte(format+damage), binary.LittleEndian, trailerFields{
		TextBytes: end.size, StoredBytes: t.Stamp().Size, BlockBytes: uint32(blockBytes),
		Binary: t.Binary(), FormatBytes: uint8(len(format)), DamageBytes: uint16(len(damage)),
	})
	if err != nil {
		return err
	}
	trailer = binary.LittleEndian.AppendUint64(trailer, xxh3.Hash(trailer))
	for _, part := range [][]byte{c.table, trailer, []byte(magic)} {
		if _, err := c.out.Write(part); err != nil {
			return err
		}
	}
	return c.out.Flush()
}
