package engine

import (
	"path/filepath"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/read/cursor"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// reopenOnly finds the file of a cursor, wherever rotation has taken it.
func (r *run) reopenOnly() (*source.Text, error) {
	mark := r.at.mark
	if r.at.stage != within {
		mark = r.shown.mark
	}
	t, err := cursor.Relocate(r.Workspace, r.Path, mark, r.sourceOptions())
	if err == nil {
		r.target = workspace.Target{Abs: t.Path(), Real: t.Path()}
	}
	return t, err
}

// searchOnly takes over t.
func (r *run) searchOnly(t *source.Text) error {
	f := &file{run: r, text: t, path: r.Workspace.Display(r.target.Real), cover: r.coverOfOnly(t)}
	r.only = f
	r.report.AbsPath, r.report.MtimeNS, r.report.Encoding = r.target.Abs, t.Stamp().MtimeNS, t.Format().Encoding
	r.countSelected(t.Stamp().Size, coverageOf(f.cover))
	if err := f.readTimes(); err != nil {
		return err
	}
	from := r.at
	if r.FromLine > 1 {
		start, err := r.pager.Seek(r.ctx, t, r.FromLine)
		if err != nil {
			return err
		}
		from = position{stage: within, mark: cursor.Mark{Offset: start.Offset}, line: start.Number}
	}
	_, err := f.search(from)
	return r.interrupted(err)
}

func (r *run) coverOfOnly(t *source.Text) *segment.Cover {
	if r.index == nil {
		return nil
	}
	cover := r.index.Cover(r.ctx, t)
	if cover != nil || t.Stamp().Size >= tuning.LargeFileBytes || r.Encoding != "" {
		return cover
	}
	set := r.index.SetAbove(filepath.Dir(r.target.Real))
	return set.Cover(set.Find(filepath.Base(r.target.Real), t.Stamp()))
}

// nextLine returns the FromLine that goes on after matches.
func (r *run) nextLine(matches []Match) int64 {
	switch {
	case r.timedOut:
		return r.at.line
	case len(matches) > 0:
		return matches[len(matches)-1].Line + 1
	}
	return max(r.FromLine, 1)
}

// firstLine is where a text's lines begin.
func firstLine(t *source.Text) lines.Position { return lines.Position{Offset: t.Start(), Number: 1} }
