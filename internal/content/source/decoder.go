package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// An ending is what is known of a text once it has been decoded to its end.
type ending struct {
	size   int64
	damage string
}

// A decoder turns a stored file into blocks, from the first on. After an error it is useless.
type decoder struct {
	input   storedReader
	content *text.Decompressor // nil if it was restarted
	text    io.Reader
	// appendPoint appends a restart point for the next block, if the format has those.
	appendPoint func(dst []byte) []byte
	// ahead is what completeGuess has decompressed and no block has taken yet, or nil. Until then,
	// the decompressor is past the next block, and its points are not for that.
	ahead *bytes.Buffer

	blockBytes int64
	next       int64   // the number of the next block
	end        *ending // set with the last block
}

// decodedBlocks counts the work of all decoders, for tests and benchmarks.
var decodedBlocks atomic.Int64

func newDecoder(ctx context.Context, f *osfile.File, format text.Format) *decoder {
	d := &decoder{input: storedReader{ctx: ctx, file: f}, blockBytes: blockBytes}
	d.content = text.Decompress(&d.input, format.Compression)
	d.appendPoint = d.content.AppendPoint
	if format.Encoding != "" {
		d.text = text.Decode(d.content, format)
	}
	return d
}

// restartDecoder is newDecoder for a file in an appendable format, from a restart point on.
func restartDecoder(ctx context.Context, f *osfile.File, format text.Format, point []byte) (*decoder, error) {
	d := &decoder{input: storedReader{ctx: ctx, file: f}, blockBytes: blockBytes}
	restarter, err := text.Restart(&d.input, format, point)
	if err != nil {
		return nil, err
	}
	d.text, d.appendPoint = restarter, restarter.AppendPoint
	return d, nil
}

// completeGuess looks into a compressed file whose encoding is not known yet. It precedes any block.
func (d *decoder) completeGuess(guess text.Guess, override string) (text.Guess, error) {
	head := new(bytes.Buffer)
	d.ahead = head
	if _, err := head.ReadFrom(io.LimitReader(d.content, text.HeadBytes)); err != nil {
		return guess, err
	}
	guess, err := text.Detect(text.Content{Bytes: head.Bytes(), Outer: &guess}, override)
	d.text = text.Decode(io.MultiReader(head, d.content), guess.Format)
	return guess, err
}

// nextBlock returns a block that the caller must release. The last may be empty.
func (d *decoder) nextBlock() (*block, error) {
	b := newBlock(d.next, d.blockBytes)
	d.input.sinceBlock = 0
	n, err := io.ReadFull(d.text, b.data)
	b.data = b.data[:n]
	if d.ahead != nil && d.ahead.Len() == 0 {
		d.ahead = nil
	}
	size := d.next*d.blockBytes + int64(n)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		d.end, err = &ending{size: size}, nil
		if d.content != nil {
			d.end.damage = d.content.Damage()
		}
	}
	if err == nil {
		err = text.CheckSize(d.input.file.Path(), d.input.file.Stamp().Size, size)
	}
	if m := memberOf(d.input.file); m != nil && err == nil {
		err = m.CountDecoded(size)
	}
	if err != nil {
		b.release()
		return nil, err
	}
	d.next++
	decodedBlocks.Add(1)
	return b, nil
}

// maxInputBytes is the input after which a block is given up if its context has ended. Callers
// stop between blocks, where no work is lost, but gigabytes of a compressed file may
// decode to nothing.
const maxInputBytes = 4 << 20

// A storedReader reads through whichever handle the decoder's present user has open.
type storedReader struct {
	ctx        context.Context
	file       *osfile.File
	offset     int64
	sinceBlock int
}

func (r *storedReader) Read(p []byte) (int, error) { return r.ReadAt(p, r.offset) }

func (r *storedReader) ReadAt(p []byte, off int64) (int, error) {
	if r.sinceBlock > maxInputBytes && r.ctx.Err() != nil {
		return 0, r.ctx.Err()
	}
	n, err := r.file.ReadAt(p, off)
	r.offset, r.sinceBlock = off+int64(n), r.sinceBlock+n
	return n, err
}
