package entry

import (
	"context"
	"sort"
	"sync"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/logs/field"
)

// A Reader finds entries in one chunk at a time. It has a single Entry, which each call reuses.
type Reader struct {
	file  *File
	ctx   context.Context
	chunk chunk.Chunk
	end   int64 // of the chunk's lines
	err   error

	// The rows from the origin on, and those before it, nearest first.
	ahead, behind         rowList
	aheadEnd, behindStart int64
	origin                int64
	lookBack              int64 // what the last jump had to read, which a further one has to save
	originIndex           int   // the origin's place among the chunk's lines
	floor, textEnd        int64 // where rows begin and, once that is known, end
	batch                 int   // how many rows the next read outside the chunk takes
	arena                 []byte
	nextRow               int
	notBefore             int64 // Next has passed the entries that start before it

	// From nextEnd on, these are the line ends that follow aheadEnd, counted from lineEndsFrom in the Body.
	lineEnds     []uint16
	nextEnd      int
	lineEndsFrom int64
	// Where the Body is known to have no colour code, no square bracket, and no equals sign or backslash.
	noCode, noBracket, noPairOrEscape stretch

	elements elementScan
	entry    Entry
	past     pastTimes
	deep     deepLine
	// Finders for the fields that overrides name, and room for a decoded value.
	timeFinder, levelFinder *field.Finder
	scratch                 []byte

	newlines scan.Newlines
}

var readers = sync.Pool{New: func() any { return new(Reader) }}

// pooledBytes is the largest buffer that a released Reader keeps.
const pooledBytes = 1 << 20

// NewReader returns a Reader, which should be released.
func (f *File) NewReader() *Reader {
	r := readers.Get().(*Reader)
	r.file, r.entry.reader, r.timeFinder, r.levelFinder = f, r, nil, nil
	if f.TimeField != "" {
		r.timeFinder = field.NewFinder(f.TimeField)
	}
	if f.LevelField != "" {
		r.levelFinder = field.NewFinder(f.LevelField)
	}
	return r
}

// Release recycles the Reader and its Entry.
func (r *Reader) Release() {
	r.past.release()
	if max(cap(r.arena), cap(r.elements.window), cap(r.entry.joined), cap(r.entry.plain), (len(r.ahead.pages)+len(r.behind.pages))*pageRows*16) > pooledBytes {
		return
	}
	r.file, r.ctx, r.chunk = nil, nil, chunk.Chunk{}
	readers.Put(r)
}

// Reset starts on a chunk, whose Body must stay as it is until the next Reset.
func (r *Reader) Reset(ctx context.Context, c chunk.Chunk) {
	r.ctx, r.chunk, r.end, r.err = ctx, c, c.Next(), ctx.Err()
	r.floor, r.textEnd, r.batch, r.arena = r.file.text.Start(), chunk.Endless, 2, r.arena[:0]
	r.notBefore, r.origin, r.originIndex, r.lookBack = c.Offset, c.Offset, 0, int64(min(skipBytes, tuning.BlockBytes))
	r.noCode, r.noBracket, r.noPairOrEscape = stretch{}, stretch{}, stretch{}
	r.setOrigin(c.Offset)
	r.elements.reset(r.file.document != nil)
	r.deep = deepLine{}
	r.past.release()
}

func (r *Reader) setOrigin(offset int64) {
	r.ahead.len, r.behind.len, r.nextRow, r.nextEnd = 0, 0, 0, len(r.lineEnds)
	inBody := func(offset int64) int64 { return min(max(offset-r.chunk.Offset, 0), int64(len(r.chunk.Body))) }
	if offset < r.origin {
		r.origin, r.originIndex = r.chunk.Offset, 0
	}
	r.originIndex += scan.CountNewlines(r.chunk.Body[inBody(r.origin):inBody(offset)])
	if r.chunk.Long != nil && r.origin < r.end && offset >= r.end {
		r.originIndex++
	}
	r.origin, r.aheadEnd, r.behindStart = offset, offset, offset
}

// Err returns the first failure since Reset. After one, the Reader finds no more entries, and what
// the latest Entry said may be incomplete.
func (r *Reader) Err() error { return r.err }

func (r *Reader) fail(err error) bool {
	if r.err == nil {
		r.err = err
	}
	return err != nil
}

// Next returns the next entry that starts in the chunk, or nil.
func (r *Reader) Next() *Entry {
	if i := r.nextRow; i == r.ahead.len && r.elements.mode == noElements && r.err == nil && r.aheadEnd >= r.notBefore {
		if row := r.loadFromBody(); row != nil && r.isUsual(i, row) {
			r.nextRow, r.notBefore = i+1, row.next
			return r.entry.setRows(i, row)
		}
	}
	return r.next()
}

func (r *Reader) next() *Entry {
	if r.chunk.Empty() {
		return nil
	}
	for r.err == nil {
		if r.elements.mode != noElements {
			if e := r.nextElement(r.end); e != nil || r.elements.mode != noElements {
				return e
			}
		}
		i := r.nextRow
		if i == r.ahead.len && r.aheadEnd >= r.end {
			return nil
		}
		row := r.row(i)
		if row == nil || row.start >= r.end {
			return nil
		}
		r.nextRow++
		if i >= 0 && row.done == 0 && row.next > r.notBefore && r.isUsual(i, row) {
			r.notBefore = row.next
			return r.entry.setRows(i, row)
		}
		if row.next <= r.notBefore || r.linked(i).continues || row.kind == commentRow || r.err != nil {
			continue
		}
		r.notBefore = row.next
		if r.isList(row) {
			r.elements.enterLine(row, r.originIndex+i)
		} else if !r.isBlank(i) {
			return r.entry.setRows(i, row)
		}
	}
	return nil
}

// isBlank reports whether row i is an empty line that no other continues, and so is no entry.
func (r *Reader) isBlank(i int) bool {
	if text := r.row(i).text; len(text) > 0 && text[0] > ' ' || len(skipBlanks(text)) > 0 || r.row(i).stamped {
		return false
	}
	r.entry.members = r.appendMembers(r.entry.members[:0], i)
	for _, j := range r.entry.members {
		if len(skipBlanks(r.row(int(j)).text)) > 0 {
			return false
		}
	}
	return true
}

// skipBytes is how far ahead a line has to be for a jump to cost less than reading the rows before it.
const skipBytes = 4 << 10

// SkipTo lets Next pass over the entries that lie wholly before offset, which is the start of one of
// the chunk's lines, a place in its Long line, or their end. Next may yield some of them all the same.
func (r *Reader) SkipTo(offset int64) {
	if long := r.chunk.Long; long != nil && offset < long.Next && r.elements.mode != documentElements {
		offset = min(offset, long.Start) // only a document can be entered in the middle of a line
	}
	switch s := &r.elements; {
	case s.mode == documentElements:
		if !s.placed || r.file.document.checkpointBefore(offset).offset > s.at.offset {
			r.placeAt(offset)
		}
	case s.mode == noElements && offset > r.aheadEnd+r.lookBack:
		r.setOrigin(offset)
		r.nextRow = -r.originIndex
		if long := r.longEntryOf(0); long == nil || long.offset > r.chunk.Offset {
			r.nextRow = max(r.firstOpenRow(), r.nextRow)
		}
		r.lookBack = max(offset-r.behindStart, r.aheadEnd-offset, skipBytes)
	}
}

// firstOpenRow returns the first row of the earliest entry that has a line at or after the origin.
func (r *Reader) firstOpenRow() int {
	if r.row(0) == nil {
		return 0
	}
	first, wrapped := r.openerOf(0), false
	for j := -1; j >= -1-MaxInterleaved && !wrapped && r.row(j) != nil; j-- {
		wrapped = r.parsed(j).source != 0
	}
	for j := 1; wrapped && j <= MaxInterleaved && r.row(j) != nil; j++ {
		first = min(first, r.openerOf(j))
	}
	return first
}

// OpenBefore returns where the earliest entry starts that has a line at or after the chunk's start:
// the start of its first line, and how many lines before the chunk that is.
func (r *Reader) OpenBefore() (offset int64, linesBefore int) {
	if r.elements.mode == documentElements {
		e := r.elementAt(r.chunk.Offset, r.chunk.Offset)
		if e != nil && e.Offset() < r.chunk.Offset {
			r.setOrigin(r.chunk.Offset)
			if row := r.row(e.Index()); row != nil {
				return row.start, -e.Index()
			}
		}
		if r.elements.mode == documentElements {
			return r.chunk.Offset, 0
		}
	}
	first := r.firstOpenRow()
	if first >= 0 {
		return r.chunk.Offset, 0
	}
	return r.row(first).start, -first
}

// At returns the entry that holds the chunk's line from start to next, or nil if it belongs to none.
// If the line holds several, AlsoAt returns the others. Next cannot be used after At.
func (r *Reader) At(start, next int64) *Entry {
	if r.elements.mode == lineElements {
		r.elements.mode = noElements
	}
	if r.elements.mode == documentElements {
		if e := r.elementAt(start, next); e != nil || r.elements.mode == documentElements {
			return e
		}
	}
	i := r.rowAt(start)
	if i == none || r.row(i).kind == commentRow {
		return nil
	}
	first := r.openerOf(i)
	row := r.row(first)
	switch {
	case r.err != nil:
		return nil
	case !r.isList(row):
		if r.isBlank(first) {
			return nil
		}
		return r.entry.setRows(first, row)
	case first != i:
		return nil
	}
	r.elements.enterLine(row, r.originIndex+i)
	return r.nextElement(next)
}

// AlsoAt returns a further entry on the line that At was given, which ends at next, or nil.
func (r *Reader) AlsoAt(next int64) *Entry {
	if r.elements.mode == noElements {
		return nil
	}
	return r.nextElement(next)
}

// rowAt returns the parsed row that starts at offset, or none.
func (r *Reader) rowAt(offset int64) int {
	if offset < r.floor {
		return none
	}
	if offset < r.behindStart || offset > r.aheadEnd+max(r.lookBack/8, r.origin-r.behindStart) {
		r.setOrigin(offset)
	}
	for r.aheadEnd <= offset {
		if !r.loadAhead() {
			return none
		}
	}
	i := r.ahead.len - 1
	if i < 0 || r.row(i).start != offset {
		i = sort.Search(r.behind.len+r.ahead.len, func(k int) bool { return r.row(k-r.behind.len).start >= offset }) - r.behind.len
	}
	if r.parsed(i) == nil {
		return none
	}
	return i
}

// A SplitLine is a line that a container runtime stored in pieces.
type SplitLine struct {
	Stored []byte // the pieces' lines
	Joined []byte // one frame that holds all the pieces
	// Unfinished says that the text ends where a further piece may yet come.
	Unfinished bool
}

// IsLaterPiece reports whether the chunk's line at offset is a piece of a split line, and not its first.
func (r *Reader) IsLaterPiece(offset int64) bool {
	i := r.rowAt(offset)
	return i != none && r.isLaterPiece(i)
}

func (r *Reader) isLaterPiece(i int) bool {
	return r.parsed(i).isFrame() && r.previousPiece(i) != none && r.linked(i).continues
}

// SplitAt fills in the split line whose first piece is the chunk's line at offset, and reports
// whether there is one.
func (r *Reader) SplitAt(offset int64, line *SplitLine) bool {
	i := r.rowAt(offset)
	if i == none || !r.row(i).partial {
		return false
	}
	line.Stored, line.Joined = line.Stored[:0], r.appendPieces(line.Joined[:0], i, true)
	for ; i != none; i = r.nextPiece(i) {
		line.Stored = append(append(line.Stored, r.row(i).stored...), '\n')
		line.Unfinished = r.row(i).partial && r.nextPiece(i) == none && r.row(i+1+MaxInterleaved) == nil
	}
	return true
}

// StartingAt returns the entry that starts at offset, or nil. It needs no Reset, and the entry's
// first line has Index 0.
func (r *Reader) StartingAt(ctx context.Context, offset int64) *Entry {
	r.Reset(ctx, chunk.Chunk{Offset: offset})
	if r.elements.mode == documentElements {
		if e := r.elementAt(offset, offset+1); e != nil || r.elements.mode == documentElements {
			return e
		}
	}
	if offset == r.floor || hasPrefix(r.view(offset-1, 1), "\n") {
		return r.At(offset, offset+1)
	}
	r.elements.mode, r.elements.lineEnd = lineElements, offset
	text, _ := r.measure(offset, jsonSize)
	if !hasPrefix(text, "{") {
		return nil
	}
	return r.entry.setElement(offset, withinLine(text), 0)
}
