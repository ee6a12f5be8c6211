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

// A route is the generations still to be read, oldest first. The position is in the first.
type route struct {
	files  []rotation.File
	marked *source.Text // the first, if finding it has opened it
}

// locate finds the position among the log's generations.
func (p *poll) locate() (route, error) {
	var err error
	p.set, err = rotation.List(p.ws, p.path)
	if err != nil {
		return route{}, err
	}
	if listed, ok := p.set.Live(); ok != (p.live != nil) || ok && !p.live.is(listed.Stamp.ID) {
		return route{}, errMoving
	}
	previous, err := p.findPrevious()
	if err != nil {
		return route{}, err
	}
	if p.at.mark.Offset == 0 {
		return p.locateStart(previous)
	}

	t, file, err := p.at.mark.Find(p.set, p.opt)
	if t == nil && err == nil && p.at.encoding != p.opt.Encoding {
		t, file, err = p.at.mark.Find(p.set, p.asMarked())
	}
	if err != nil {
		return route{}, err
	}
	p.at.copied = p.at.copied || p.live.is(p.at.mark.ID)
	if t != nil && file.Path == previous.Path && file.Stamp.MtimeNS < p.at.mark.MtimeNS {
		_ = t.Close() // an older file that happens to begin alike
		t = nil
	}
	if t == nil {
		return p.locateSuccessors()
	}
	p.orient(previous, file.Stamp.ID)
	return route{append([]rotation.File{file}, p.set.After(file)...), t}, nil
}

// asMarked returns the options that read a file as it was read when the mark was made.
func (p *poll) asMarked() source.Options {
	opt := p.opt
	opt.Encoding = p.at.encoding
	return opt
}

// findPrevious returns the generation before the position's, or the zero File.
func (p *poll) findPrevious() (rotation.File, error) {
	if p.at.previous.Offset == 0 {
		return rotation.File{}, nil
	}
	t, file, err := p.at.previous.Find(p.set, p.opt)
	if t == nil {
		return rotation.File{}, err
	}
	if file.Live {
		file = rotation.File{}
	}
	return file, t.Close()
}

// orient tells the set that previous came before current, which shows which way its numbers run.
func (p *poll) orient(previous rotation.File, current osfile.ID) {
	if previous.Stamp.ID == p.at.previous.ID {
		p.set.Orient(previous.Stamp.ID, current)
	}
}

// locateStart finds a position at offset 0: all that was written since is new.
func (p *poll) locateStart(previous rotation.File) (route, error) {
	mark := p.at.mark
	p.orient(previous, mark.ID)
	files := p.set.Since(mark.MtimeNS - 1)
	if previous.Path != "" {
		files = notOlder(p.set.After(previous), mark.MtimeNS)
	}
	own, found := p.set.WithID(mark.ID)
	switch {
	case found && own.Live:
		p.at.copied = p.at.copied || len(files) > 1
	case found && !slices.ContainsFunc(files, func(f rotation.File) bool { return f.Path == own.Path }):
		files = append([]rotation.File{own}, p.set.After(own)...)
	case mark.ID == osfile.ID{}, len(files) > 0 && files[0].Stamp.ID == mark.ID:
	case len(files) > 0 && previous.Path != "" && !files[0].Live && !files[0].AfterGap:
		// It has been compressed.
	default:
		return p.restart(files)
	}
	return route{files: files}, nil
}

// locateSuccessors goes on after a marked file that is gone. A copy of it that stops short of the
// mark holds nothing new, but shows where in the order the file stood.
func (p *poll) locateSuccessors() (route, error) {
	mark := p.at.mark
	for file := range p.set.Candidates(mark.ID, mark.MtimeNS) {
		if file.Live || file.Stamp.Size == 0 {
			continue
		}
		t, err := p.openRotated(p.set, file)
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
			return p.restart(notOlder(p.set.After(file), mark.MtimeNS))
		}
	}
	return p.restart(p.set.Since(mark.MtimeNS))
}

func notOlder(files []rotation.File, mtimeNS int64) []rotation.File {
	return slices.DeleteFunc(files, func(f rotation.File) bool { return !f.Live && f.Stamp.MtimeNS < mtimeNS })
}

// restart gives up the position for the start of the first of files, or of the next file to appear.
func (p *poll) restart(files []rotation.File) (_ route, err error) {
	p.report.rotation(vanished)
	start := cursor.Mark{MtimeNS: p.at.mark.MtimeNS}
	if len(files) > 0 {
		start = cursor.Mark{ID: files[0].Stamp.ID, MtimeNS: min(files[0].Stamp.MtimeNS, start.MtimeNS)}
	}
	p.at = state{mark: start, line: 1, copied: p.at.copied, real: p.at.real}
	p.at.previous, err = p.headMarkBefore(p.set, start.ID)
	return route{files: files}, err
}

// headMarkBefore marks the newest rotated file with any text that is older than the file id.
// It returns the zero Mark if there is none.
func (f *Follower) headMarkBefore(set *rotation.Set, id osfile.ID) (cursor.Mark, error) {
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
		mark, err := headMark(t)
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
