package follow

import (
	"context"
	"slices"
	"time"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/rotation"
	"github.com/rapidread/rapidread/internal/read/cursor"
)

// A look is one attempt to move on. It works on its own copy of the place and the report.
type look struct {
	*Follower
	ctx          context.Context
	at           place
	report       Report
	collector    Collector
	maxLineBytes int

	live      *liveFile
	set       *rotation.Set
	crossings []loss      // the rotations between the place and the file being read
	passed    cursor.Mark // a landmark in the last file with any text that was left behind
	scanned   int64
	delivered bool
}

func (l *look) run() (err error) {
	defer func() { l.live.close() }()
	unmoved, err := l.openUnmoved()
	switch {
	case err != nil:
		return err
	case unmoved:
		l.at.copied, l.at.announced, l.at.told = false, 0, 0
		err = l.readOn(l.live.Text, l.at.position(), false)
	default:
		err = l.travel()
	}
	if err != nil {
		return err
	}
	return l.live.verify()
}

// openUnmoved opens the live file, and reports whether the place is still in it.
func (l *look) openUnmoved() (unmoved bool, err error) {
	if l.live, err = l.openLive(l.opt); l.live == nil {
		return false, err
	}
	l.report.MtimeNS = l.live.Stamp().MtimeNS
	if l.at.mark.Offset == 0 || !l.live.is(l.at.mark.ID) {
		return false, nil
	}
	return l.at.mark.Holds(l.live.Text)
}

// travel reads the rest of the place's generation, and then each newer one.
func (l *look) travel() error {
	r, err := l.locate()
	if err != nil {
		return err
	}
	for i, file := range r.files {
		later := r.files[i+1:]
		// Text in a newer file shows that the writer has left this one, before it is opened.
		finished := slices.ContainsFunc(later, func(f rotation.File) bool { return f.Stamp.Size > 0 || f.Unreadable })
		left, counts, err := l.visit(file, r.marked, finished)
		if r.marked = nil; err != nil || l.report.HasMore {
			return err
		}
		if counts && len(later) > 0 {
			if err := l.cross(left, later[0]); err != nil {
				return err
			}
		}
		if counts && !finished {
			break
		}
	}
	l.announce()
	l.at.announced = max(l.at.announced, int64(len(l.crossings)))
	return nil
}

// visit reads one generation: from the place if marked, which it takes over, is set. It returns
// what may have been lost in it, and false if it proves to be no generation of its own.
func (l *look) visit(file rotation.File, marked *source.Text, finished bool) (_ loss, counts bool, err error) {
	t := marked
	switch {
	case marked == nil && file.Live:
		t = l.live.Text
	case marked == nil:
		if t, err = l.openRotated(l.set, file); t == nil {
			return unreadableFile, true, err
		}
		fallthrough
	default:
		defer t.Close()
	}

	from := l.at.position()
	if marked == nil {
		if early, err := l.awaitsTruncation(file, t); early || err != nil {
			return 0, false, err
		}
		if from, err = firstLine(l.ctx, t); err != nil {
			return 0, false, err
		}
	}
	if err := l.readOn(t, from, finished); err != nil {
		return 0, false, err
	}
	if file.Live {
		l.at.copied = l.at.copied && !l.live.is(l.at.mark.ID)
		return 0, true, nil
	}
	passed, err := landmark(t)
	if passed.Offset > 0 {
		l.passed = passed
	}
	if t.Damage() != nil {
		return unreadableFile, true, err
	}
	return 0, true, err
}

// awaitsTruncation reports whether t is a copy of lines that the live file still holds.
func (l *look) awaitsTruncation(file rotation.File, t *source.Text) (bool, error) {
	listed, ok := l.set.Live()
	if !l.at.copied || !ok || file.Live || t.Stamp().Size == 0 {
		return false, nil
	}
	live, err := l.set.Open(listed) // afresh, since the copy may be newer than l.live
	if err != nil {
		return false, err
	}
	defer live.Close()
	return beginsWith(live, t.File())
}

// cross notes the rotation that lies before next.
func (l *look) cross(lost loss, next rotation.File) error {
	if l.at.copied {
		lost |= truncated
	}
	if next.AfterGap {
		if l.at.isNews(len(l.crossings), missingFile) && !l.gaps.lasts(next) {
			return errMoving
		}
		lost |= missingFile
	}
	l.crossings = append(l.crossings, lost)
	return nil
}

// announce reports the crossings that no earlier call has.
func (l *look) announce() {
	for i, lost := range l.crossings {
		if l.at.isNews(i, lost) {
			l.report.rotation(lost)
			l.at.told |= lost
		}
	}
}

// moveTo puts the place at a line start in t.
func (l *look) moveTo(t *source.Text, to lines.Position) (err error) {
	l.announce()
	l.at.announced, l.crossings = max(l.at.announced-int64(len(l.crossings)), 0), nil
	if l.at.announced == 0 {
		l.at.told = 0
	}
	if l.passed.Offset > 0 {
		l.at.previous = l.passed
	}
	l.at.line, l.at.encoding = to.Number, t.Format().Encoding
	l.at.mark, err = cursor.MarkAt(t, to.Offset)
	return err
}

// gapPatience is how long a gap in the numbering must last to be more than a rotator between
// two renames.
const gapPatience = 200 * time.Millisecond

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
	return time.Since(w[g]) >= gapPatience
}
