package follow

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
)

const (
	// scanChunks bounds the text, 256 MiB, that one call passes over for a query that selects little.
	scanChunks = 1024
	// matchBytes is the longest line that is matched in memory rather than as a stream.
	matchBytes = 64 << 10
)

// readLines offers the lines of t to the collector, and moves the position past those that it is done with.
// An unterminated line waits for its end, unless the file is finished.
func (p *poll) readLines(t *source.Text, from lines.Position, finished bool) error {
	text := lines.WithContext(p.ctx, t)
	var judge *lineJudge
	held := p.maxLineBytes
	if !p.compiled.selectsAll() {
		judge, held = p.compiled.judge(p.ctx, t, p.name.Spelling), max(held, matchBytes)
		defer judge.release()
	}
	at := from
	for line, err := range lines.Forward(text, from, held) {
		if err != nil {
			return err
		}
		if !finished && (!line.Terminated() || judge != nil && judge.mustWait(line)) {
			break
		}
		p.report.HasMore = p.scanned >= scanChunks*int64(tuning.ChunkBytes)
		if p.report.HasMore {
			break
		}
		selected := true
		if judge != nil {
			line, selected, err = p.match(judge, text, line)
			if err != nil {
				return err
			}
			p.scanned += line.Next - line.Start
		}
		p.report.HasMore = selected && !p.collector(line)
		if p.report.HasMore {
			break
		}
		p.delivered = p.delivered || selected
		at = lines.Position{Offset: line.Next, Number: line.Number + 1}
	}
	if judge != nil && judge.judged && judge.level != 0 {
		p.report.levelAsked, p.report.levelled = true, p.report.levelled || judge.levelled
	}
	if err := p.ctx.Err(); err != nil || at == from { // a cancelled matcher selects nothing
		return err
	}
	return p.moveTo(t, at)
}

// match clips a selected line to a window around its match.
func (p *poll) match(judge *lineJudge, text io.ReaderAt, line lines.Line) (lines.Line, bool, error) {
	start, end, selected, err := judge.selects(line)
	if selected && err == nil {
		line, err = lines.Window(text, line, start, end, p.maxLineBytes)
	}
	return line, selected, err
}

// firstLine returns the start of line 1, past the hole of NULs that truncation leaves when the
// writer keeps its offset.
func firstLine(ctx context.Context, t *source.Text) (lines.Position, error) {
	buffer := chunk.NewBuffer()
	defer buffer.Release()
	text, at := lines.WithContext(ctx, t), lines.Position{Offset: t.Start(), Number: 1}
	for step := 1; ; step = min(2*step, len(buffer.Bytes)) {
		n, err := text.ReadAt(buffer.Bytes[:step], at.Offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return at, err
		}
		rest := buffer.Bytes[:n]
		if bytes.Count(rest, []byte{0}) == n {
			rest = nil
		}
		rest = bytes.TrimLeft(rest, "\x00")
		at.Offset += int64(n - len(rest))
		if len(rest) > 0 || err != nil {
			return at, nil
		}
	}
}
