package source

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"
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
// holds up reads of t. For a damaged file it succeeds, and the copy records the damage.
func WriteCopy(ctx context.Context, w io.Writer, t *Text, opt CopyOptions) error {
	c := copyWriter{out: bufio.NewWriterSize(w, 256<<10), table: make([]byte, entryBytes)}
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
	return c.finish(t, *d.end)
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

func (c *copyWriter) add(b *block) error {
	defer b.release()
	if len(b.data) == 0 {
		return nil
	}
	packed := pack(b)
	defer packedBuffers.Put(packed)
	c.written += uint64(len(packed.data))
	c.table = binary.LittleEndian.AppendUint64(c.table, c.written)
	_, err := c.out.Write(packed.data)
	return err
}

func (c *copyWriter) finish(t *Text, end ending) error {
	format, damage := t.Format().String(), end.damage[:min(len(end.damage), maxDamageBytes)]
	trailer, err := binary.Append([]byte(format+damage), binary.LittleEndian, trailerFields{
		TextBytes: end.size, StoredBytes: t.Stamp().Size, BlockBytes: uint32(blockBytes),
		Binary: t.Binary(), FormatBytes: uint8(len(format)), DamageBytes: uint16(len(damage)),
	})
	if err != nil {
		return err
	}
	trailer = binary.LittleEndian.AppendUint64(trailer, xxh3.Hash(trailer))
	for _, part := range [][]byte{c.table, trailer, []byte(copyMagic)} {
		if _, err := c.out.Write(part); err != nil {
			return err
		}
	}
	return c.out.Flush()
}
