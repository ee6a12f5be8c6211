package follow

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/rotation"
	"github.com/rapidread/rapidread/internal/read/cursor"
)

// A poll is one attempt to move on. It works on its own copy of the position and the report.
type poll struct {
	*Follower
	ctx          context.Context
	at           state
	report       Report
	collector    Collector
	maxLineBytes int

	path       string // the log that is being read: the followed one, or where its links led before
	superseded bool   // the links now lead elsewhere, to a log that has text
	live       *liveFile
	set        *rotation.Set
	rotations  []loss      // the rotations between the position and the file being read
	passed     cursor.Mark // a head mark in the last file with any text that was left behind
	scanned    int64
	delivered  bool
}

func (p *poll) run() error {
	live, err := p.openLive(p.name.Abs)
	if err != nil {
		return err
	}
	defer live.close()
	// Rotation stays within a directory. If the log is in another one now, a link was repointed.
	if p.at.real != "" && (live == nil || filepath.Dir(live.Path()) != filepath.Dir(p.at.real)) {
		if done, err := p.finishOldTarget(live); !done {
			return err
		}
	}
	if live != nil {
		p.at.real = live.Path()
	}
	return p.readLog(p.name.Abs, live)
}

// finishOldTarget reads the rest of the log to which the path led before it led to live. It reports
// whether the position has moved on to live, which waits until that has text, as with any rotation.
func (p *poll) finishOldTarget(live *liveFile) (done bool, err error) {
	if moved, err := p.isMarked(live); moved || err != nil { // the directory was renamed
		return moved, err
	}
	p.superseded = live != nil && live.Stamp().Size > 0
	old, err := p.openLive(p.at.real)
	if err == nil {
		defer old.close()
		err = p.readLog(p.at.real, old)
	}
	var lost loss
	if live != nil && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)) {
		lost, err = vanished, nil
	}
	if err != nil || p.report.HasMore || !p.superseded {
		return false, err
	}
	p.report.rotation(lost)
	p.at = state{mark: cursor.Mark{MtimeNS: p.at.mark.MtimeNS + 1}, line: 1}
	p.superseded, p.rotations, p.passed = false, nil, cursor.Mark{}
	return true, nil
}

// readLog reads on in the log at path, whose live file is nil if it is missing.
func (p *poll) readLog(path string, live *liveFile) error {
	p.path, p.live = path, live
	if live != nil {
		p.report.MtimeNS = live.Stamp().MtimeNS
	}
	if archive.IsMember(p.at.mark.ID) {
		return p.readMember(live)
	}
	unmoved, err := p.isMarked(live)
	if unmoved {
		p.at.copied, p.at.reportedRotations, p.at.reportedLosses = false, 0, 0
		err = p.readLines(live.Text, p.at.position(), p.superseded)
	} else if err == nil {
		err = p.readGenerations()
	}
	if err != nil {
		return err
	}
	return live.verify()
}

// isMarked reports whether the position is in live.
func (p *poll) isMarked(live *liveFile) (bool, error) {
	if p.at.mark.Offset == 0 || !live.is(p.at.mark.ID) {
		return false, nil
	}
	return p.at.mark.Holds(live.Text)
}

// readGenerations reads the rest of the position's generation, and then each newer one.
func (p *poll) readGenerations() error {
	r, err := p.locate()
	if err != nil {
		return err
	}
	for i, file := range r.files {
		later := r.files[i+1:]
		// Text in a newer file shows that the writer has left this one, before it is opened.
		finished := p.superseded || slices.ContainsFunc(later, func(f rotation.File) bool { return f.Stamp.Size > 0 || f.Unreadable })
		left, counts, err := p.readGeneration(file, r.marked, finished)
		r.marked = nil
		if err != nil || p.report.HasMore {
			return err
		}
		if counts && len(later) > 0 {
			if err := p.noteRotation(left, later[0]); err != nil {
				return err
			}
		}
		if counts && !finished {
			break
		}
	}
	p.reportRotations()
	p.at.reportedRotations = max(p.at.reportedRotations, int64(len(p.rotations)))
	return nil
}

// readGeneration reads one generation. If marked is set, it is that generation's text, to be read
// from the position and then closed. The result is what may have been lost, and false if the file
// proves to be only a copy of lines that the live file still holds.
func (p *poll) readGeneration(file rotation.File, marked *source.Text, finished bool) (_ loss, counts bool, err error) {
	t := marked
	switch {
	case marked == nil && file.Live:
		t = p.live.Text
	case marked == nil:
		t, err = p.openRotated(p.set, file)
		if t == nil {
			return unreadableFile, true, err
		}
		fallthrough
	default:
		defer t.Close()
	}

	from := p.at.position()
	if marked == nil {
		if early, err := p.awaitsTruncation(file, t); early || err != nil {
			return 0, false, err
		}
		if from, err = firstLine(p.ctx, t); err != nil {
			return 0, false, err
		}
	}
	if err := p.readLines(t, from, finished); err != nil {
		return 0, false, err
	}
	if file.Live {
		p.at.copied = p.at.copied && !p.live.is(p.at.mark.ID)
		return 0, true, nil
	}
	passed, err := headMark(t)
	if passed.Offset > 0 {
		p.passed = passed
	}
	if t.Damage() != nil {
		return unreadableFile, true, err
	}
	return 0, true, err
}

// awaitsTruncation reports whether t is a copy of lines that the live file still holds.
func (p *poll) awaitsTruncation(file rotation.File, t *source.Text) (bool, error) {
	listed, ok := p.set.Live()
	if !p.at.copied || !ok || file.Live || t.Stamp().Size == 0 {
		return false, nil
	}
	live, err := p.set.Open(listed) // afresh, since the copy may be newer than p.live
	if err != nil {
		return false, err
	}
	defer live.Close()
	return beginsWith(live, t.File())
}

// noteRotation notes the rotation that lies before next.
func (p *poll) noteRotation(lost loss, next rotation.File) error {
	if p.at.copied {
		lost |= truncated
	}
	if next.AfterGap {
		if p.at.isUnreported(len(p.rotations), missingFile) && !p.gaps.lasts(next) {
			return errMoving
		}
		lost |= missingFile
	}
	p.rotations = append(p.rotations, lost)
	return nil
}

// reportRotations reports the rotations that no earlier call has.
func (p *poll) reportRotations() {
	for i, lost := range p.rotations {
		if p.at.isUnreported(i, lost) {
			p.report.rotation(lost)
			p.at.reportedLosses |= lost
		}
	}
}

// moveTo puts the position at a line start in t.
func (p *poll) moveTo(t *source.Text, to lines.Position) (err error) {
	p.reportRotations()
	p.at.reportedRotations, p.rotations = max(p.at.reportedRotations-int64(len(p.rotations)), 0), nil
	if p.at.reportedRotations == 0 {
		p.at.reportedLosses = 0
	}
	if p.passed.Offset > 0 {
		p.at.previous = p.passed
	}
	p.at.line, p.at.encoding = to.Number, t.Format().Encoding
	p.at.mark, err = cursor.MarkAt(t, to.Offset)
	return err
}

// gapTime is how long a gap in the numbering must last to be more than a rotator between
// two renames.
const gapTime = 200 * time.Millisecond

type gap struct {
	before string
	id     osfile.ID
}

// A gapWatch holds when each gap was first seen.
type gapWatch map[gap]time.Time

func (w gapWatch) lasts(after rotation.File) bool {
	g := gap{before: after.Path, id: after.Stamp.ID}
	if w[g].IsZero() {
		w[g] = time.Now()
	}
	return time.Since(w[g]) >= gapTime
}
