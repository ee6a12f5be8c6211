package entry

import (
	"math"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/logs"
)

// MaxLineBytes is how much of a line, or of an element of an array, an Entry holds.
const MaxLineBytes = 16 << 20

// A row is a line and what has been found out about it. Rows are numbered from the line at which the
// Reader started, and those before it have negative numbers.
type row struct {
	start, next int64
	stored      []byte // without its terminator, and clipped to MaxLineBytes
	facts
}

// end returns where the line's text ends. For a line that is clipped, that may take in a \r.
func (r *row) end() int64 {
	if len(r.stored) < MaxLineBytes-utf8.UTFMax {
		return r.start + int64(len(r.stored))
	}
	return r.next - 1
}

// facts are filled in by stages, each when first needed.
type facts struct {
	done stages

	// By parse.
	kind    kind
	stamped bool   // the wrapper has a time
	partial bool   // the line goes on in the next frame of its source
	source  uint32 // 0 if nothing names one
	text    []byte // the program's own, without colour codes; for a frame see Reader.text

	// By the wrapper for a stamped row, and otherwise by locate.
	stamp   logs.Stamp
	written int32 // how far before the end of text the time starts, if its order is open

	// By locate: the time inside text.
	located            bool
	inField            bool
	timeStart, timeEnd int32

	level logs.Level // by header
	// By frameTime. Such a frame stays stamped, so that links don't depend on whether its time has been read.
	damagedTime bool

	// By link.
	continues bool
	parent    int32 // the row that it continues
	opener    int32 // the first row of its entry
	anchor    int32 // see Reader.followsTime
	list      bool
}

// A kind is the syntax of a row.
type kind uint8

const (
	textRow    kind = iota
	objectRow       // a JSON object
	criRow          // text in a CRI frame
	dockerRow       // text in Docker's JSON
	commentRow      // a directive of a W3C log
)

type stages uint16

const (
	parsed stages = 1 << iota
	unframed
	located
	frameTimed
	levelled
	linked
	rooted
	anchored
	listed
)

// begin reports whether a stage is still to be done, and counts it as done.
func (f *facts) begin(s stages) bool {
	was := f.done
	f.done |= s
	return was&s == 0
}

// none stands for a row that does not exist.
const none = math.MinInt32

// A rowList keeps its rows in pages, so that adding one moves no other.
type rowList struct {
	pages []*[pageRows]row
	len   int
}

const pageRows = 128

func (l *rowList) at(i int) *row { return &l.pages[uint(i)/pageRows][uint(i)%pageRows] }

func (l *rowList) add(start, next int64, stored []byte) *row {
	if l.len == len(l.pages)*pageRows {
		l.pages = append(l.pages, new([pageRows]row))
	}
	row := l.at(l.len)
	row.start, row.next, row.stored, row.facts = start, next, stored, facts{}
	l.len++
	return row
}

// row returns row i, or nil if the text has none or cannot be read.
func (r *Reader) row(i int) *row {
	if uint(i) < uint(r.ahead.len) {
		return r.ahead.at(i)
	}
	return r.load(i)
}

func (r *Reader) load(i int) *row {
	if i >= 0 {
		for i >= r.ahead.len {
			if !r.loadAhead() {
				return nil
			}
		}
		return r.ahead.at(i)
	}
	for -i > r.behind.len {
		if i == none || !r.loadBehind() {
			return nil
		}
	}
	return r.behind.at(-i - 1)
}

func trimLineEnd(line []byte) []byte {
	n := len(line)
	if n > 0 && line[n-1] == '\n' {
		n--
		if n > 0 && line[n-1] == '\r' {
			n--
		}
	}
	return line[:n]
}

// loadFromBody adds and returns the row after the last, if that lies in the chunk's Body.
func (r *Reader) loadFromBody() *row {
	body, at := r.chunk.Body, r.aheadEnd-r.chunk.Offset
	if uint64(at) >= uint64(len(body)) {
		return nil
	}
	if r.nextEnd == len(r.lineEnds) && r.ahead.len >= listAfterRows {
		r.lineEnds, r.lineEndsFrom, r.nextEnd = r.newlines.In(body[at:]), at, 0
	}
	var end int64
	if uint(r.nextEnd) < uint(len(r.lineEnds)) {
		end = r.lineEndsFrom + int64(r.lineEnds[r.nextEnd]) + 1
		r.nextEnd++
	} else {
		end = int64(scan.NextLine(body, int(at)))
	}
	start := r.aheadEnd
	r.aheadEnd = r.chunk.Offset + end
	return r.ahead.add(start, r.aheadEnd, trimLineEnd(body[at:end]))
}

// listAfterRows is how many rows in a row show that the next line ends are worth listing together.
const listAfterRows = 8

// loadAhead adds at least one row after the last, if there is one.
func (r *Reader) loadAhead() bool {
	if r.loadFromBody() != nil {
		return true
	}
	if r.err != nil || r.aheadEnd >= r.textEnd {
		return false
	}
	had := r.ahead.len
	for line, err := range lines.Forward(lines.WithContext(r.ctx, r.file.text), lines.Position{Offset: r.aheadEnd, Number: 1}, MaxLineBytes) {
		if r.fail(err) {
			break
		}
		r.ahead.add(line.Start, line.Next, r.keep(line.Text))
		r.aheadEnd = line.Next
		if r.enough(r.ahead.len-had, len(line.Text)) {
			return true
		}
	}
	if r.ahead.len == had && r.err == nil && r.file.awaitMore(r.ctx, r.aheadEnd) {
		return r.loadAhead()
	}
	if r.ahead.len == had {
		r.textEnd = r.aheadEnd
	}
	return r.ahead.len > had
}

// loadBehind adds at least one row before the first, if there is one.
func (r *Reader) loadBehind() bool {
	if r.err != nil || r.behindStart <= r.floor {
		return false
	}
	if at := r.behindStart - r.chunk.Offset; at > 0 && at <= int64(len(r.chunk.Body)) {
		line := r.chunk.Body[scan.LastNewline(r.chunk.Body[:at-1])+1 : at]
		next := r.behindStart
		r.behindStart -= int64(len(line))
		r.behind.add(r.behindStart, next, trimLineEnd(line))
		return true
	}
	had, before := r.behind.len, lines.Position{Offset: r.behindStart, Number: math.MaxInt64}
	for line, err := range lines.Backward(lines.WithContext(r.ctx, r.file.text), r.floor, before, MaxLineBytes) {
		if r.fail(err) {
			break
		}
		r.behind.add(line.Start, line.Next, r.keep(line.Text))
		r.behindStart = line.Start
		if r.enough(r.behind.len-had, len(line.Text)) {
			break
		}
	}
	return r.behind.len > had
}

// enough ends a read outside the chunk. One line mostly settles a question, so the first read takes
// few, and each further one more.
func (r *Reader) enough(count, lastBytes int) bool {
	if count < r.batch && lastBytes < 4<<10 {
		return false
	}
	r.batch = min(8*r.batch, 256)
	return true
}

// keep copies text to where it stays until the next Reset.
func (r *Reader) keep(text []byte) []byte { return append(r.room(len(text)), text...) }

// room returns an empty slice that can grow to n bytes, which stay until the next Reset.
func (r *Reader) room(n int) []byte {
	if cap(r.arena)-len(r.arena) < n {
		r.arena = make([]byte, 0, max(n, min(2*cap(r.arena), pooledBytes), 16<<10))
	}
	at := len(r.arena)
	r.arena = r.arena[:at+n]
	return r.arena[at : at : at+n]
}
