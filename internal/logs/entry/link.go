package entry

import (
	"time"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/logs"
)

// A line either opens an entry or continues its parent, which is the nearest line above of the same
// source. Every rule looks a bounded way back, so that it gives the same answer from any offset.

const (
	// MaxInterleaved is how many lines of other sources may lie between two lines of an entry.
	MaxInterleaved = 128
	// maxUntimed is how far below a line with a time any line without one continues it. Further
	// down, only the shapes of stack traces do.
	maxUntimed = 1000
	// writtenTogether is the most that a runtime's times differ between two lines of one message.
	writtenTogether = 2 * time.Second

	// An entry that is already longEntryBytes long ends at the next multiple of cutBytes in the text.
	longEntryBytes = 1 << 20
	cutBytes       = 4 << 20
	// LookBackBytes is as far as a Reader looks behind its chunk, unless lines are very long.
	LookBackBytes = cutBytes + 2*longEntryBytes
)

// linked returns row i with its continues and parent set, or nil.
func (r *Reader) linked(i int) *row {
	row := r.parsed(i)
	if row != nil && row.done&linked == 0 {
		row.done |= linked
		parent := r.continued(i, row)
		row.parent, row.continues = int32(parent), parent != none && !r.isCut(row, parent)
	}
	return row
}

// continued returns the row that row i continues, or none.
func (r *Reader) continued(i int, row *row) int {
	switch {
	case row.kind == objectRow:
		return r.continuedByObject(i, row)
	case row.kind == commentRow:
		return none
	case row.isFrame():
		if parent := r.previousPiece(i); parent != none {
			return parent
		}
		if r.frameHasLevel(row) {
			return none
		}
		r.own(i)
	}
	if r.opensAtAGlance(row) {
		return none
	}
	isWeak := !row.stamped && r.locate(row)
	if isDetail(row.text) {
		return r.parentOf(i, row)
	}
	if isWeak {
		return r.continuedDespiteTime(i, row)
	}
	isSure := r.surelyOpens(row)
	if isSure && !isLevelLine(row.text) {
		return none
	}
	parent := r.parentOf(i, row)
	if parent == none {
		return none
	}
	above := r.own(r.firstPiece(parent))
	var continues bool
	switch {
	case above.kind == commentRow:
	case isSure:
		continues = r.locate(above) && !above.inField && r.levelOf(above) == 0
	case hasPrefix(row.text, "# User@Host: "): // MySQL leaves out the time if it has not changed
		continues = hasPrefix(above.text, "# Time: ")
	default:
		continues = logs.ContinuesByShape(above.body(), row.text) || r.followsTime(i, row)
	}
	if !continues {
		return none
	}
	return parent
}

// frameHasLevel looks for a level in the usual places of a frame, without decoding it.
func (r *Reader) frameHasLevel(row *row) bool {
	if row.partial || row.done&unframed != 0 || r.file.custom != nil || r.file.untimed {
		return false
	}
	text, quote := row.text[row.timeStart:row.timeEnd], `"`
	if row.kind == dockerRow {
		quote = `\"`
	}
	row.level = usualLevel(text, quote)
	if row.level == 0 {
		row.level = logs.UsualLevel(text)
	}
	if row.level != 0 {
		row.done |= levelled
	}
	return row.level != 0
}

// opensAtAGlance settles most lines of text: those with a level first, or straight after a time at
// their start, and a JSON object in a wrapper.
func (r *Reader) opensAtAGlance(row *row) bool {
	text := row.text
	if row.stamped || row.source != 0 {
		if logs.LeadingLevel(text) != 0 || hasPrefix(text, `{"`) {
			return true
		}
	}
	if !r.locate(row) {
		return false
	}
	after := text[row.timeEnd:]
	if row.timeStart > 1 {
		return !row.stamped && hasPrefix(after, `] "`) // an access log
	}
	return text[0] != ' ' && opensPlainly(after) && (after[1] != '[' || !isDetail(text))
}

// continuedByObject joins a payload that a line of text dumped to that line. Any other object is an entry.
func (r *Reader) continuedByObject(i int, row *row) int {
	if i > 0 && r.parsed(i-1).kind == objectRow || r.locate(row) {
		return none
	}
	above := r.parsed(i - 1)
	if above == nil || above.kind == objectRow || !r.isUnder(i-1, maxUntimed, false) ||
		r.levelOf(row) != 0 || r.objectMessage(row.text).Present() || r.isList(row) {
		return none
	}
	return i - 1
}

// continuedDespiteTime is for a line whose time may be the program's or a runtime's. It continues
// only a line of about the same time, and only if it looks like nothing but a part of a trace.
func (r *Reader) continuedDespiteTime(i int, row *row) int {
	text := row.body()
	if len(text) == len(row.text) || r.levelOf(row) != 0 && !isBlank(text[0]) && !namesException(text) {
		return none
	}
	if len(text) > 0 && text[0] == ' ' {
		// Loggers pad their columns, but seldom after a time in the runtimes' spelling.
		rest := skipBlanks(text)
		isFrame := hasPrefix(rest, "at ") || hasPrefix(rest, `File "`) || hasPrefix(rest, "... ")
		if !isFrame && (!beginsWithISO(row.text[row.timeStart:]) || len(rest) == 0 || isDigit(rest[0]) || rest[0] == '[' || r.levelOf(row) != 0) {
			return none
		}
	}
	parent := r.parentOf(i, row)
	if parent == none {
		return none
	}
	above := r.own(parent)
	if !r.areTogether(above, row) || !logs.ContinuesByShape(above.body(), text) {
		return none
	}
	if may, sure := logs.NamesException(text); may && !sure && !hasPrefix(above.body(), "    raise ") {
		return none
	}
	return parent
}

func namesException(text []byte) bool {
	_, sure := logs.NamesException(text)
	return sure
}

// body returns a row's text after a time at its start and one space, or else all of it.
func (f *facts) body() []byte {
	if f.stamped || !f.located || f.inField || f.timeStart > 1 {
		return f.text
	}
	after := f.text[f.timeEnd:]
	if f.timeStart == 1 && hasPrefix(after, "]") {
		after = after[1:]
	}
	if len(after) < 2 || after[0] != ' ' {
		return f.text
	}
	return after[1:]
}

func (r *Reader) areTogether(above, below *row) bool {
	first, _, ok := r.timeOf(above)
	second, _, _ := r.timeOf(below)
	return ok && second.Sub(first).Abs() <= writtenTogether
}

// surelyOpens reports whether the text in a wrapper begins an entry, whatever is above it.
func (r *Reader) surelyOpens(row *row) bool {
	text := row.text
	if !row.stamped && row.source == 0 || len(text) == 0 || text[0] == '\t' || hasPrefix(text, "   ") {
		return false
	}
	if logs.LeadingLevel(text) != 0 {
		return true
	}
	if text[0] == '{' && r.objectIn(row) != nil || r.locate(row) {
		return !hasPrefix(text, " ") || row.timeStart > 2 && r.levelOf(row) != 0
	}
	if r.levelOf(row) == 0 {
		return false
	}
	if text[0] == ' ' {
		return logs.LeadingLevel(skipBlanks(text)) != 0
	}
	mayBeTrace, _ := logs.NamesException(text)
	return !mayBeTrace
}

// isLevelLine recognises the second line of java.util.logging: "SEVERE: the message".
func isLevelLine(text []byte) bool {
	n := 0
	for n < len(text) && isUpper(text[n]) {
		n++
	}
	return n > 0 && hasPrefix(text[n:], ": ") && !hasPrefix(text[n:], ":  ") && logs.LevelNamed(text[:n]) != 0
}

var colonAndTwoSpaces = func() (p scan.Probes) {
	for slot, offset := range [...]int{0, 2, 1, 1} {
		p.Set(slot, offset, 0, ":  "[offset])
	}
	return p
}()

// isDetail recognises the lines with which PostgreSQL adds to a message. Each has the whole header.
func isDetail(text []byte) bool {
	end := colonAndTwoSpaces.Index(text[:min(len(text), 2*wrapperBytes)])
	if end < 0 {
		return false
	}
	start := end
	for start > 0 && isUpper(text[start-1]) {
		start--
	}
	switch string(text[start:end]) {
	case "DETAIL", "HINT", "STATEMENT", "CONTEXT", "QUERY", "LOCATION", "BACKTRACE":
		return logs.ReadHeader(nil, text[:start], false).Level == 0
	}
	return false
}

// parentOf returns the nearest row above row i that has its source, or none. A row that names no
// source follows any row.
func (r *Reader) parentOf(i int, row *row) int {
	for j := i - 1; j >= i-1-MaxInterleaved; j-- {
		above := r.parsed(j)
		if above == nil {
			break
		}
		if row.source == 0 || above.source == row.source {
			return j
		}
	}
	return none
}

// previousPiece returns the piece that the frame in row i goes on from, or none.
func (r *Reader) previousPiece(i int) int {
	parent := r.parentOf(i, r.row(i))
	if parent == none || !r.row(parent).partial {
		return none
	}
	return parent
}

// firstPiece returns the row at which the line starts that row i is, or is a piece of.
func (r *Reader) firstPiece(i int) int {
	for r.parsed(i).isFrame() && r.previousPiece(i) != none && r.linked(i).continues {
		i = int(r.row(i).parent)
	}
	return i
}

// nextPiece returns the row in which the split line of row i goes on, or none.
func (r *Reader) nextPiece(i int) int {
	row := r.parsed(i)
	for j := i + 1; row.partial && j <= i+1+MaxInterleaved; j++ {
		below := r.parsed(j)
		if below == nil {
			break
		}
		if below.source == row.source {
			if r.linked(j).continues {
				return j
			}
			break
		}
	}
	return none
}

// followsTime reports whether row i, whose text has no time, stands under a text that has one.
func (r *Reader) followsTime(i int, row *row) bool {
	if r.file.untimed {
		return false
	}
	if row.stamped {
		parent := r.parentOf(i, row)
		return r.areTogether(r.row(parent), row) && r.isUnder(i, MaxInterleaved, true)
	}
	return r.isUnder(i, maxUntimed, false)
}

// isUnder looks up the parents of row i, at most limit lines, for the first one that decides whether
// the lines below it continue it. With wrapped, a wrapper's time decides nothing. Each row that it
// passes remembers what it found as its anchor, so a run of rows costs one walk.
func (r *Reader) isUnder(i, limit int, wrapped bool) bool {
	anchor, j := none, i
	for j != none && j >= i-limit {
		row := r.own(r.firstPiece(j))
		if row.stamped != wrapped || r.decides(row) {
			anchor = j
			break
		}
		row = r.row(j)
		if row.done&anchored != 0 {
			anchor = int(row.anchor)
			break
		}
		j = r.parentOf(j, row)
	}
	if row := r.row(i); anchor != i {
		row.anchor = int32(anchor)
		row.done |= anchored
	}
	if anchor == none || anchor < i-limit {
		return false
	}
	row := r.own(r.firstPiece(anchor))
	switch {
	case row.kind == commentRow || r.objectIn(row) != nil && row.kind != textRow:
		return false
	case wrapped:
		return row.stamped && r.locate(row) && !row.inField && r.objectIn(row) == nil
	}
	return row.stamped || r.locate(row) && row.text[0] != '{' || hasPrefix(row.text, "# User@Host: ")
}

// decides reports whether a row is one that isUnder stops at.
func (r *Reader) decides(row *row) bool {
	if row.kind == commentRow {
		return true
	}
	if row.kind == objectRow {
		return r.locate(row) || r.levelOf(row) != 0 || r.objectMessage(row.text).Present() || r.isList(row)
	}
	return r.surelyOpens(row) && !isLevelLine(row.text) || !row.stamped && r.locate(row) || hasPrefix(row.text, "# User@Host: ")
}

// isCut reports whether an overlong entry ends before row. That bounds the memory for an entry, and
// the way back to its start.
func (r *Reader) isCut(row *row, parent int) bool {
	if r.row(parent).start/cutBytes == row.start/cutBytes {
		return false
	}
	for j := parent; ; {
		above := r.linked(j)
		if !above.continues {
			return false
		}
		if above.start < row.start-longEntryBytes {
			return true
		}
		j = int(above.parent)
	}
}

// openerOf returns the first row of the entry that row i belongs to.
func (r *Reader) openerOf(i int) int {
	j := i
	for row := r.linked(j); row.continues; row = r.linked(j) {
		if row.done&rooted != 0 {
			j = int(row.opener)
			break
		}
		j = int(row.parent)
	}
	row := r.row(i)
	row.opener = int32(j)
	row.done |= rooted
	return j
}

// appendMembers appends the rows of the entry that row first opens.
func (r *Reader) appendMembers(members []int32, first int) []int32 {
	members = append(members, int32(first))
	source := r.row(first).source
	last, lastOfSource := first, first
	for j := first + 1; j <= max(last+1, lastOfSource+1+MaxInterleaved); j++ {
		row := r.parsed(j)
		if row == nil {
			break
		}
		mayFollow := row.source == source && source != 0 || row.source == 0 && j == last+1
		if mayFollow && r.linked(j).continues {
			members, last = append(members, int32(j)), j
			if row.source == source {
				lastOfSource = j
			}
		} else if row.source == source || source == 0 {
			break
		}
	}
	return members
}
