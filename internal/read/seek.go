package read

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
)

const (
	lastLine = math.MaxInt64
	// stepBytes is a walk's first read, and the step by which it closes in on one newline.
	stepBytes = 4 << 10
)

// A point is an offset in a text, and the number of the line that it lies in.
type point struct{ offset, line int64 }

// Seek returns the start of a line, or the text's size and its number of lines plus one if it has
// no such line. If ctx ends first, what was counted is kept, and the next call goes on from there.
func (p *Pager) Seek(ctx context.Context, t *source.Text, line int64) (lines.Position, error) {
	origin := p.origin(t, line)
	text := lines.WithContext(ctx, t)
	// Near the start, or near a checkpoint of the index, there is nothing worth remembering.
	reach := int64(math.MaxInt64)
	if worthTable(t) {
		reach = origin.offset + int64(tuning.ChunkBytes)
	}
	position, found, err := walk(text, t.Start(), origin, line, reach)
	if found || err != nil {
		return position, err
	}

	table, err := p.tables.open(t, origin)
	if err != nil {
		return lines.Position{}, err
	}
	if end, ok := table.knownEnd(t.Stamp()); ok && line >= end.Number {
		return end, nil
	}
	from, err := table.approach(ctx, t, line)
	if err != nil {
		return lines.Position{}, err
	}
	position, found, err = walk(text, t.Start(), from, line, math.MaxInt64)
	switch {
	case !found:
		table.remember(t.Stamp(), position, false)
	case position.Number < line && t.Damage() == nil:
		table.remember(t.Stamp(), position, true)
	}
	return position, err
}

// origin returns where to start counting towards line: the index's last checkpoint at or before
// it, or else the start of the text.
func (p *Pager) origin(t *source.Text, line int64) point {
	if p.index != nil && line > 1 {
		if checkpoint, ok := p.index.Checkpoint(t, line); ok {
			return point{checkpoint.Offset, checkpoint.Number}
		}
	}
	return point{t.Start(), 1}
}

// worthTable is false for a file that is counted about as fast as a table of it could be checked.
func worthTable(t *source.Text) bool {
	return !t.Piped() && (!t.Format().Plain() || t.Stamp().Size > tuning.SampleBytes)
}

// walk counts newlines from at until it finds the start of line, or the end of the text. If it
// passes the offset reach first, or a read fails, it returns how far it came, and found is false.
// floor is the offset at which the text starts.
func walk(text io.ReaderAt, floor int64, at point, line, reach int64) (_ lines.Position, found bool, _ error) {
	buffer := chunk.NewBuffer()
	defer buffer.Release()
	for step := stepBytes; at.line < line && at.offset < reach; step *= 2 {
		step = min(step, tuning.ChunkBytes)
		n, err := text.ReadAt(buffer.Bytes[:step], at.offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return lines.Position{Offset: at.offset, Number: at.line}, false, err
		}
		at = at.advance(buffer.Bytes[:n], line)
		if err != nil && at.line < line {
			end, err := endOfText(text, floor, at)
			return end, err == nil, err
		}
	}
	return lines.Position{Offset: at.offset, Number: at.line}, at.line >= line, nil
}

// advance moves over b, the text at the point, but no further than the start of line.
func (at point) advance(b []byte, line int64) point {
	for len(b) > 0 {
		part := b[:min(len(b), stepBytes)]
		newlines := int64(scan.CountNewlines(part))
		if at.line+newlines >= line {
			break
		}
		at, b = point{at.offset + int64(len(part)), at.line + newlines}, b[len(part):]
	}
	for len(b) > 0 && at.line < line {
		length := bytes.IndexByte(b, '\n') + 1
		at, b = point{at.offset + int64(length), at.line + 1}, b[length:]
	}
	return at
}

// endOfText counts a last line that has no terminator.
func endOfText(text io.ReaderAt, floor int64, end point) (lines.Position, error) {
	last := []byte{'\n'}
	if end.offset > floor {
		if n, err := text.ReadAt(last, end.offset-1); n == 0 {
			return lines.Position{Offset: end.offset, Number: end.line}, err
		}
	}
	if last[0] != '\n' {
		end.line++
	}
	return lines.Position{Offset: end.offset, Number: end.line}, nil
}
