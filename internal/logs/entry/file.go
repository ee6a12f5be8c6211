// Package entry finds the entries of a log: what a logger wrote as one event, with its time, level,
// message and fields.
//
// A File is what is known of a text as a whole, and is safe for concurrent use. A Reader belongs to
// one goroutine. It yields the entries that start in a chunk, or the one that holds a line, and
// reads the text around the chunk when it has to. How a line is read therefore never depends on
// where chunks are cut. Nothing is parsed until it is asked for, and nothing allocated for an entry.
//
// Most texts are read as lines: parse.go takes a line's wrapper off, and link.go decides which
// earlier line it continues. A document, which is a JSON array or a table, has entries that need
// not follow its lines; document.go finds those.
package entry

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/plain"
)

// Overrides replace what would be detected. TimeFormat is in strftime's notation.
type Overrides struct{ TimeField, LevelField, TimeFormat string }

// Check fails if the overrides cannot be used on any file.
func (o Overrides) Check() error {
	_, err := o.timeFormat()
	return err
}

func (o Overrides) timeFormat() (*logs.TimeFormat, error) {
	if o.TimeFormat == "" {
		return nil, nil
	}
	return logs.ParseTimeFormat(o.TimeFormat)
}

func (o Overrides) changeTimes() bool { return o.TimeField != "" || o.TimeFormat != "" }

// Options are what a call brings to a file.
type Options struct {
	Range logs.Range // supplies the zone, and the bounds of the Clock
	Overrides
	// NeedTimes makes a date that cannot be read a failure. It also makes an entry inherit a time
	// even in a text whose head has none, at the cost of looking all the way back.
	NeedTimes bool
}

// A File is a text, read as a log.
type File struct {
	*layout
	text       *source.Text
	clock      *logs.Clock
	inherits   bool
	needsTimes bool
	usedClock  atomic.Bool
}

// A layout is what depends only on the text and the overrides.
type layout struct {
	Overrides
	custom *logs.TimeFormat
	format logs.Format

	sourceCode bool
	headTimed  bool // the head is a log's
	untimed    bool // the text is not a log, so that dates in it are examples or data
	labelled   bool // the head vouches for labels that could as well be text
	unsplit    bool // its frames are Docker's, but were written without their line ends
	w3c        bool
	studied    bool      // all of the above is known
	document   *document // nil for a text that is read as lines

	// What is worked out when first needed, because it may take a pass over the text.
	times   timeContext
	headers w3cHeaders
}

// Open reads the head of t, which must stay open while the File is in use.
func Open(ctx context.Context, t *source.Text, opt Options) (*File, error) {
	f := &File{text: t, needsTimes: opt.NeedTimes, clock: opt.Range.Clock(time.Unix(0, t.Stamp().MtimeNS))}
	key := layoutKey{t.Stamp(), t.Format(), IsSourceCode(t.Path()), opt.Overrides}
	slot := &layouts[key.stamp.Ino%uint64(len(layouts))]
	if known := slot.Load(); known != nil && known.key == key {
		f.layout = known.layout
	} else {
		remember := key.stamp.Size >= rememberedBytes && key.stamp.Unsettled(time.Now()) == 0
		if err := f.study(ctx, key); err != nil {
			return nil, err
		}
		if remember {
			slot.Store(&rememberedLayout{key, f.layout})
		}
	}
	f.inherits = !f.untimed && (f.headTimed || opt.NeedTimes || opt.changeTimes())
	return f, nil
}

// Clock supplies the zone and the year that the file's stamps leave out.
func (f *File) Clock() *logs.Clock { return f.clock }

// The layouts of large files are remembered, so that paging through one repeats no pass over it.
// There is one slot for each inode number, modulo their number.
var layouts [251]atomic.Pointer[rememberedLayout]

const rememberedBytes = 256 << 10

type layoutKey struct {
	stamp      osfile.Stamp
	format     text.Format
	sourceCode bool
	overrides  Overrides
}

type rememberedLayout struct {
	key    layoutKey
	layout *layout
}

var heads = sync.Pool{New: func() any { return new([logs.SampleBytes]byte) }}

// study makes the file's layout.
func (f *File) study(ctx context.Context, key layoutKey) error {
	custom, err := key.overrides.timeFormat()
	if err != nil {
		return err
	}
	f.layout = &layout{Overrides: key.overrides, custom: custom, sourceCode: key.sourceCode}
	buf := heads.Get().(*[logs.SampleBytes]byte)
	defer heads.Put(buf)
	head, err := f.readHead(buf[:])
	if err != nil {
		return err
	}
	// An unclear order of day and month is looked for further on, when a date needs it.
	f.format, err = logs.Detect(head.Body)
	f.headTimed = !errors.Is(err, logs.ErrNoTimes)
	if !f.sourceCode {
		f.studyLines(head.Body)
		if err := f.findDocument(ctx, head); err != nil {
			return err
		}
		f.headTimed = f.headTimed || f.w3c || f.document != nil || f.hasWrappedTimes(ctx, head)
	}
	f.untimed = !f.headTimed && !f.changeTimes() && (f.sourceCode || head.AtEnd && f.hasEnded(ctx))
	f.studied = true
	return nil
}

// hasEnded is false for a pipe that may yet bring more.
func (f *File) hasEnded(ctx context.Context) bool {
	if !f.text.Piped() {
		return true
	}
	_, ended, _ := f.text.AwaitSample(ctx, 0, 0) // the scan meets any failure again
	return ended
}

func (f *File) readHead(buf []byte) (chunk.Chunk, error) {
	start := f.text.Start()
	n, err := f.text.ReadAt(buf, start)
	if n > 0 && buf[0] == 0 {
		start = holeEnd(f.text)
		n, err = f.text.ReadAt(buf, start)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return chunk.Chunk{}, err
	}
	return chunk.Chunk{Body: buf[:n], Offset: start, AtEnd: n < len(buf)}, nil
}

// holeEnd returns where the NULs end that copytruncate leaves at the start of a log.
func holeEnd(text io.ReaderAt) int64 {
	var b [1]byte
	past := func(at int) bool {
		n, _ := text.ReadAt(b[:], int64(at)) // the caller's own read meets any failure again
		return n == 0 || b[0] != 0
	}
	limit := 1
	for !past(limit) {
		limit *= 2
	}
	return int64(sort.Search(limit, past))
}

// studiedLines is how many lines of the head show what its lines are wrapped in.
const studiedLines = 48

func (f *File) studyLines(head []byte) {
	var count, labels, frames, shortPieces int
	var buf []byte
	for line := range bytes.Lines(head) {
		if count == studiedLines {
			break
		}
		count++
		line = bytes.TrimRight(line, "\r\n")
		if plain.HasCodes(line) {
			buf = plain.AppendUncoloured(buf[:0], line)
			line = buf
		}
		if _, n, _ := matchLabel(line); n > 0 {
			labels++
		}
		if frame, ok := plain.ParseFrame(line); ok && frame.Docker {
			frames++
			if frame.Partial && len(line) < dockerPieceBytes {
				shortPieces++
			}
		}
		f.w3c = f.w3c || w3cColumns(line) != nil
	}
	f.labelled = labels*2 >= count
	f.unsplit = frames > 2 && shortPieces == frames && (count == studiedLines || len(head) < logs.SampleBytes)
}

// dockerPieceBytes is the length at which Docker cuts a line.
const dockerPieceBytes = 16 << 10

// hasWrappedTimes reports whether the head is a log's by the times that Detect does not see: those
// behind a wordy label, or in the lists of JSON lines.
func (f *File) hasWrappedTimes(ctx context.Context, head chunk.Chunk) bool {
	r := f.NewReader()
	defer r.Release()
	r.Reset(ctx, chunk.Chunk{Body: head.Body[:bytes.LastIndexByte(head.Body, '\n')+1], Offset: head.Offset})
	count, timed := 0, 0
	for ; count < studiedLines && (count == 0 || r.row(count) != nil && r.row(count).start < r.end); count++ {
		row := r.parsed(count)
		if row != nil && (row.source != 0 && row.stamped || r.isList(row)) {
			timed++
		}
	}
	return timed*4 >= count
}

// IsSourceCode reports whether a file's name says that it holds a program, in which JSON and dates
// are only quoted.
func IsSourceCode(path string) bool { return sourceExtensions[strings.ToLower(filepath.Ext(path))] }

var sourceExtensions = func() map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(`c h cc cpp cxx hh hpp hxx m mm cs go rs java kt kts scala groovy gradle swift dart zig
		py pyi rb php pl pm lua r jl ex exs erl hs ml clj js jsx mjs cjs ts tsx mts cts vue svelte sh bash zsh ps1 sql tf proto`) {
		set["."+name] = true
	}
	return set
}()

// Each visits the entries that start on the lines from one offset to another, until visit returns false.
func (f *File) Each(ctx context.Context, lines chunk.Range, visit func(*Entry) bool) error {
	r, buffer := f.NewReader(), chunk.NewBuffer()
	defer r.Release()
	defer buffer.Release()
	// Most callers stop early, so the first reads are short.
	step := min(4<<10, len(buffer.Bytes)/2)
	for at := lines; at.From < lines.To; step = min(4*step, len(buffer.Bytes)/2) {
		at.To = min(at.From+int64(step), lines.To)
		c, err := buffer.ReadText(ctx, f.text, at)
		if err != nil {
			return err
		}
		r.Reset(ctx, c)
		for e := r.Next(); e != nil; e = r.Next() {
			if !visit(e) {
				return r.Err()
			}
		}
		if r.Err() != nil || c.AtEnd {
			return r.Err()
		}
		at = chunk.Range{From: max(at.To, c.Next()), Aligned: !c.Empty()}
	}
	return nil
}

// Any reports whether some entry of the file passes test.
func (f *File) Any(ctx context.Context, test func(*Entry) bool) (found bool, err error) {
	err = f.Each(ctx, f.allLines(), func(e *Entry) bool {
		found = test(e)
		return !found
	})
	return found, err
}

func (f *File) allLines() chunk.Range {
	return chunk.Range{From: f.text.Start(), To: chunk.Endless, Aligned: true}
}

// LooksLikeLog reports whether the text's head has times.
func (f *File) LooksLikeLog() bool { return f.headTimed }

// awaitMore gives a pipe whose text ends at offset a moment to go on, since the rest of an entry may
// be on its way. It reports whether there is more.
func (f *File) awaitMore(ctx context.Context, offset int64) bool {
	const patience = 500 * time.Millisecond
	if !f.text.Piped() || !f.studied {
		return false
	}
	available, _, _ := f.text.AwaitSample(ctx, offset+1, patience) // the scan meets any failure again
	return available > offset
}
