package segment

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math/bits"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/logs/plain"
	"github.com/rapidread/rapidread/internal/query/plan"
)

// maxFillPercent is how full halving may leave a signature. A gram that is absent passes with
// about that probability. It keeps a dense log at full size, a tenth of its text, and gives small
// source files about the same share.
const maxFillPercent = 52

// A Signed is a list of blocks with their signatures, made on any core and then given to a Builder.
type Signed struct {
	blocks []signedBlock
	words  []uint64
	// The signature and the flags of the block in hand, and room for its plain text.
	scratch scan.Signature
	flags   byte
	plain   []byte
	split   entry.SplitLine
}

type signedBlock struct {
	Block // without Start.Number, which only the Builder knows
	class int
	flags byte
}

var signedPool = sync.Pool{New: func() any { return new(Signed) }}

// NewSigned returns an empty list, which should be released.
func NewSigned() *Signed {
	s := signedPool.Get().(*Signed)
	s.blocks, s.words = s.blocks[:0], s.words[:0]
	return s
}

// Release recycles the list.
func (s *Signed) Release() { signedPool.Put(s) }

// Add appends the blocks of c, a chunk of text. times is nil if the text has no timestamps.
func (s *Signed) Add(ctx context.Context, text *source.Text, c chunk.Chunk, times *entry.File) error {
	for body, offset := c.Body, c.Offset; len(body) > 0; {
		n := len(body)
		if parts := (n + tuning.BlockBytes/2) / tuning.BlockBytes; parts > 1 {
			if i := bytes.IndexByte(body[n/parts:], '\n'); i >= 0 {
				n = n/parts + i + 1
			}
		}
		lines := chunk.Chunk{Body: body[:n], Offset: offset}
		s.sign(lines.Body)
		if plain.HasPieces(lines.Body) && (times == nil || !s.signSplitLines(ctx, text, lines, times)) {
			s.flags = unsignedPlain
		}
		block := Block{Length: int64(n), Lines: uint32(lines.Lines()), Hash: xxh3.Hash(lines.Body)}
		if err := s.finish(ctx, block, lines, times); err != nil {
			return err
		}
		body, offset = body[n:], offset+int64(n)
	}
	if c.Long != nil {
		return s.addLongLine(ctx, text, *c.Long, times)
	}
	return nil
}

// sign adds the grams of whole lines, both as they are stored and as plain text.
func (s *Signed) sign(text []byte) {
	s.scratch.Add(plan.FoldText(text))
	s.plain = plain.AppendText(s.plain[:0], text)
	s.scratch.Add(plan.FoldText(s.plain))
	if plain.HasNeedlessEscape(text) || plain.HasNeedlessEscape(s.plain) {
		s.flags = unsignedPlain
	}
}

// signSplitLines adds all the pieces of each split line that starts in c, wherever they lie, since a
// search finds such a line at its first piece. It returns false if one of them may still change.
func (s *Signed) signSplitLines(ctx context.Context, text *source.Text, c chunk.Chunk, log *entry.File) bool {
	r := log.NewReader()
	defer r.Release()
	r.Reset(ctx, c)
	offset := c.Offset
	for line := range bytes.Lines(c.Body) {
		if isPiece(line) && !r.IsLaterPiece(offset) {
			if !r.SplitAt(offset, &s.split) || !isFinished(text, s.split.Stored) {
				return false
			}
			s.sign(s.split.Stored)
			s.split.Joined = append(s.split.Joined, '\n')
			s.sign(s.split.Joined)
		}
		offset += int64(len(line))
	}
	return r.Err() == nil
}

func isPiece(line []byte) bool {
	frame, ok := plain.ParseFrame(bytes.TrimRight(line, "\r\n"))
	return ok && frame.Partial
}

// isFinished reports whether the stored lines of a split line end with its last piece, and that piece
// is not an unterminated last line of text.
func isFinished(text *source.Text, stored []byte) bool {
	last := stored[scan.LastNewline(stored[:len(stored)-1])+1 : len(stored)-1]
	size, known := text.Size()
	if !known || isPiece(last) {
		return false
	}
	tail := make([]byte, len(last))
	n, _ := text.ReadAt(tail, size-int64(len(tail)))
	return n == len(tail) && !bytes.Equal(tail, last)
}

// addLongLine makes one block of a line that does not fit in memory.
func (s *Signed) addLongLine(ctx context.Context, text io.ReaderAt, line lines.Line, times *entry.File) error {
	hash, err := readRange(ctx, text, line.Start, line.Next, func(window []byte) {
		s.scratch.Add(plan.FoldText(window))
		if plain.MayDiffer(window) || plain.MayHaveFrames(window) {
			s.flags = unsignedPlain
		}
	})
	block := Block{Length: line.Next - line.Start, Lines: 1, Hash: hash}
	return cmp.Or(err, s.finish(ctx, block, chunk.Chunk{Offset: line.Start, Long: &line}, times))
}

// readRange returns the hash of the bytes [start, end) of text. It shows them to visit in windows,
// which overlap by the longest text that folds to one gram.
func readRange(ctx context.Context, text io.ReaderAt, start, end int64, visit func(window []byte)) (uint64, error) {
	const overlap = 3 * (2*scan.GramReach + 1)
	buffer := chunk.NewBuffer()
	defer buffer.Release()
	hash := xxh3.New()
	for at := start; at < end && ctx.Err() == nil; {
		from := max(at-overlap, start)
		window := buffer.Bytes[:min(int64(len(buffer.Bytes)), end-from)]
		if n, err := text.ReadAt(window, from); n < len(window) {
			return 0, err
		}
		visit(window)
		_, _ = hash.Write(window[at-from:]) // it cannot fail
		at = from + int64(len(window))
	}
	return hash.Sum64(), ctx.Err()
}

// finish appends a block whose grams are in scratch, and clears that.
func (s *Signed) finish(ctx context.Context, block Block, lines chunk.Chunk, times *entry.File) (err error) {
	signed := signedBlock{Block: block, flags: s.flags}
	signed.Start.Offset = lines.Offset
	if times != nil {
		signed.Span, err = times.SpanOf(ctx, lines)
	}
	words := shrink(s.scratch[:])
	signed.class = bits.TrailingZeros(uint(len(words) / smallestSignature))
	s.blocks, s.words = append(s.blocks, signed), append(s.words, words...)
	clear(s.scratch[:])
	s.flags = 0
	return err
}

// shrink lays a signature's halves over each other for as long as it stays sparse enough.
// Bit b of the full signature is then bit b modulo the new size.
func shrink(words []uint64) []uint64 {
	for len(words) > smallestSignature {
		low, high := words[:len(words)/2], words[len(words)/2:]
		set := 0
		for i := range low {
			set += bits.OnesCount64(low[i] | high[i])
		}
		if set*100 > len(low)*64*maxFillPercent {
			break
		}
		for i := range low {
			low[i] |= high[i]
		}
		words = low
	}
	return words
}

// Matches reports whether text still holds the block's bytes.
func (b Block) Matches(ctx context.Context, text io.ReaderAt) (bool, error) {
	hash, err := readRange(ctx, text, b.Start.Offset, b.End().Offset, func([]byte) {})
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return err == nil && hash == b.Hash, err
}
