package follow

import (
	"math"
	"slices"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/rotation"
	"github.com/rapidread/rapidread/internal/read/cursor"
)

// A route is the generations still to be read, oldest first. The place is in the first.
type route struct {
	files  []rotation.File
	marked *source.Text // the first, if finding it has opened it
}

// locate finds the place among the log's generations.
func (l *look) locate() (route, error) {
	var err error
	if l.set, err = rotation.List(l.ws, l.name.Abs); err != nil {
		return route{}, err
	}
	if listed, ok := l.set.Live(); ok != (l.live != nil) || ok && !l.live.is(listed.Stamp.ID) {
		return route{}, errMoving
	}
	previous, err := l.findPrevious()
	if err != nil {
		return route{}, err
	}
	if l.at.mark.Offset == 0 {
		return l.locateStart(previous)
	}

	t, file, err := l.at.mark.Find(l.set, l.opt)
	if t == nil && err == nil && l.at.encoding != l.opt.Encoding {
		t, file, err = l.at.mark.Find(l.set, l.asMarked())
	}
	if err != nil {
		return route{}, err
	}
	l.at.copied = l.at.copied || l.live.is(l.at.mark.ID)
	if t != nil && file.Path == previous.Path && file.Stamp.MtimeNS < l.at.mark.MtimeNS {
		_ = t.Close() // an older file that happens to begin alike
		t = nil
	}
	if t == nil {
		return l.locateSuccessors()
	}
	l.orient(previous, file.Stamp.ID)
	return route{append([]rotation.File{file}, l.set.After(file)...), t}, nil
}

// asMarked returns the options that read a file as it was read when the mark was made.
func (l *look) asMarked() source.Options {
	opt := l.opt
	opt.Encoding = l.at.encoding
	return opt
}

// findPrevious returns the generation before the place's, or the zero File.
func (l *look) findPrevious() (rotation.File, error) {
	if l.at.previous.Offset == 0 {
		return rotation.File{}, nil
	}
	t, file, err := l.at.previous.Find(l.set, l.opt)
	if t == nil {
		return rotation.File{}, err
	}
	if file.Live {
		file = rotation.File{}
	}
	return file, t.Close()
}

// orient passes on what the place knows about the order of the files.
func (l *look) orient(previous rotation.File, current osfile.ID) {
	if previous.Stamp.ID == l.at.previous.ID {
		l.set.Orient(previous.Stamp.ID, current)
	}
}

// locateStart finds a place at offset 0: all that was written since is new.
func (l *look) locateStart(previous rotation.File) (route, error) {
	mark := l.at.mark
	l.orient(previous, mark.ID)
	files := l.set.Since(mark.MtimeNS - 1)
	if previous.Path != "" {
		files = notOlder(l.set.After(previous), mark.MtimeNS)
	}
	own, found := l.set.WithID(mark.ID)
	switch {
	case found && own.Live:
		l.at.copied = l.at.copied || len(files) > 1
	case found && !slices.ContainsFunc(files, func(f rotation.File) bool { return f.Path == own.Path }):
		files = append([]rotation.File{own}, l.set.After(own)...)
	case mark.ID == osfile.ID{}, len(files) > 0 && files[0].Stamp.ID == mark.ID:
	case len(files) > 0 && previous.Path != "" && !files[0].Live && !files[0].AfterGap:
		// It has been compressed.
	default:
		return l.restart(files)
	}
	return route{files: files}, nil
}

// locateSuccessors goes on after a marked file that is gone. A copy of it that stops short of the
// mark holds nothing new, but shows where in the order the file stood.
func (l *look) locateSuccessors() (route, error) {
	mark := l.at.mark
	for file := range l.set.Candidates(mark.ID, mark.MtimeNS) {
		if file.Live || file.Stamp.Size == 0 {
			continue
		}
		t, err := l.openRotated(l.set, file)
		if err != nil {
			return route{}, err
		}
		if t == nil {
			continue
		}
		isCopy, err := mark.MayBegin(t)
		_ = t.Close() // only read
		switch {
		case err != nil:
			return route{}, err
		case isCopy:
			return l.restart(notOlder(l.set.After(file), mark.MtimeNS))
		}
	}
	return l.restart(l.set.Since(mark.MtimeNS))
}

func notOlder(files []rotation.File, mtimeNS int64) []rotation.File {
	return slices.DeleteFunc(files, func(f rotation.File) bool { return !f.Live && f.Stamp.MtimeNS < mtimeNS })
}

// restart gives up the place for the start of the first of files, or of the next file to appear.
func (l *look) restart(files []rotation.File) (_ route, err error) {
	l.report.rotation(vanished)
	start := cursor.Mark{MtimeNS: l.at.mark.MtimeNS}
	if len(files) > 0 {
		start = cursor.Mark{ID: files[0].Stamp.ID, MtimeNS: min(files[0].Stamp.MtimeNS, start.MtimeNS)}
	}
	l.at = place{mark: start, line: 1, copied: l.at.copied}
	l.at.previous, err = l.landmarkBefore(l.set, start.ID)
	return route{files: files}, err
}

// landmarkBefore marks the newest rotated file with any text that is older than the file id.
// It returns the zero Mark if there is none.
func (f *Follower) landmarkBefore(set *rotation.Set, id osfile.ID) (cursor.Mark, error) {
	files := set.Since(math.MinInt64)
	if i := slices.IndexFunc(files, func(f rotation.File) bool { return f.Stamp.ID == id }); i >= 0 {
		files = files[:i]
	}
	for _, file := range slices.Backward(files) {
		if file.Live {
			continue
		}
		t, err := f.openRotated(set, file)
		if err != nil {
			return cursor.Mark{}, err
		}
		if t == nil {
			continue
		}
		mark, err := landmark(t)
		_ = t.Close() // only read
		if mark.Offset > 0 || err != nil {
			return mark, err
		}
	}
	return cursor.Mark{}, nil
}

// openRotated returns no text for a file that cannot be read.
func (f *Follower) openRotated(set *rotation.Set, file rotation.File) (*source.Text, error) {
	if file.Unreadable {
		return nil, nil
	}
	stored, err := set.Open(file)
	if err != nil {
		return nil, err
	}
	t, err := source.New(stored, f.opt)
	if fault.HintOf(err) == fault.CorruptArchive {
		return nil, nil
	}
	return t, err
}
