package pipeline

import (
	"cmp"
	"path/filepath"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/read/cursor"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// setSingle makes t the one file of the scope, which closes it.
func (s *Scope) setSingle(t *source.Text, target workspace.Target) {
	s.path = target.Real
	s.single = &File{settings: s.settings, Text: t, path: s.settings.query.Workspace.Display(target.Real)}
	s.single.fileIndex = s.indexOfSingle(t)
	s.report.AbsPath, s.report.MtimeNS, s.report.Encoding = target.Abs, t.Stamp().MtimeNS, t.Format().Encoding
	s.report.countSelected(1, t.Stamp().Size, coverageOf(s.single.fileIndex))
}

// indexOfSingle returns the file's own index or, for a small file, its part of the index of a tree above it.
func (s *Scope) indexOfSingle(t *source.Text) *segment.FileIndex {
	index := s.settings.caches.Index
	if index == nil {
		return nil
	}
	fileIndex := index.FileIndex(s.settings.ctx, t)
	if fileIndex != nil || t.Stamp().Size >= tuning.LargeFileBytes || s.settings.query.Encoding != "" {
		return fileIndex
	}
	set := index.TreeIndex(filepath.Dir(s.path))
	return set.FileIndex(set.Find(filepath.Base(s.path), t.Stamp()))
}

func (s *Scope) searchSingle(files fileScanner) error {
	if s.AllUnchanged(s.settings.needs.ChangedSince) {
		return nil
	}
	f, at := s.single, &s.checkpoint.At
	if f.Text.Piped() && s.settings.readsEntries() {
		if err := f.awaitTimes(); err != nil {
			return err
		}
	}
	if err := f.readTimes(s.settings.ctx); err != nil {
		return err
	}
	if line := s.settings.query.FromLine; line > 1 {
		start, err := s.settings.caches.Lines.Seek(s.deadline.ctx, f.Text, line)
		if err != nil {
			return err
		}
		*at = Position{Where: Within, Mark: cursor.Mark{Offset: start.Offset}, Line: start.Number}
	}
	_, err := files.scan(f, at)
	s.reportPipedZip()
	if at.Where == Start && s.deadline.caused(err) && s.settings.query.Pipe == nil {
		// Even a cursor that has got nowhere must tell its file from a later one of the same name.
		head, failure := f.PositionAt(lines.Position{}, 0)
		*at, err = Position{Where: Before, Mark: head.Mark}, cmp.Or(failure, err)
	}
	return err
}
