package entry

import (
	"sync"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/logs"
)

// A line has its entry's time, and finding the entry takes a walk up to its first line. In an entry of
// megabytes, every chunk and every page would repeat that walk. So a walk notes its result at the
// entry's first line in each block that it crosses, and a later walk stops there.

// longEntries has the written time and the start of the entry that a line belongs to, by the line's offset.
type longEntries struct {
	mu     sync.Mutex
	byLine map[int64]*pastStamp
}

const maxNotedLines = 4096

func (l *longEntries) of(line int64) *pastStamp {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byLine[line]
}

func (l *longEntries) note(lines []int64, entry *pastStamp) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byLine == nil || len(l.byLine) > maxNotedLines {
		l.byLine = map[int64]*pastStamp{}
	}
	for _, line := range lines {
		l.byLine[line] = entry
	}
}

// A deepLine is the last line that a Reader found to lie in a long entry.
type deepLine struct {
	start int64
	entry *pastStamp
}

// DeepStamp is a shortcut to the Stamp of the entry that holds the chunk's line at start. It applies
// to a line far into a long entry. If deep is false, ask At.
func (r *Reader) DeepStamp(start int64) (s logs.Stamp, timed, deep bool) {
	if r.elements.mode == documentElements {
		return logs.Stamp{}, false, false
	}
	entry := r.longEntryOf(r.rowAt(start))
	if entry == nil || r.err != nil {
		return logs.Stamp{}, false, false
	}
	r.deep = deepLine{start, entry}
	s, timed = r.completed(*entry)
	if !timed {
		s, timed = r.StampBefore(entry.offset)
	}
	return s, timed, true
}

// longEntryOf returns nil unless row i lies far into its entry.
func (r *Reader) longEntryOf(i int) (entry *pastStamp) {
	if r.row(i) == nil {
		return nil
	}
	start, block, known := r.row(i).start, int64(tuning.BlockBytes), &r.file.times.long
	var crossed []int64
	for entry == nil {
		switch row := r.linked(i); {
		case row.start == r.deep.start && r.deep.entry != nil:
			entry = r.deep.entry
		case row.done&rooted != 0: // At has been here, and will stop here too
			return nil
		case row.continues:
			i = int(row.parent)
			if r.row(i).start/block != row.start/block {
				entry, crossed = known.of(row.start), append(crossed, row.start)
			}
		case start-row.start < block || r.isList(row) || r.isBlank(i):
			return nil
		default:
			written := r.entry.setRows(i, row).pastStamp()
			entry = &written
		}
	}
	if len(crossed) > 0 && r.err == nil {
		known.note(crossed, entry)
	}
	return entry
}
