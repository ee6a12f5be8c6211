package pipeline

import (
	"maps"
	"path"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
)

// A PastRun records which version of each file a complete run has seen, so that a later run of the
// same query can leave out those that have not changed.
type PastRun struct {
	top    *tree.Dir    // of a tree
	stamp  osfile.Stamp // of a single file
	report reporter
}

// AsPastRun returns the record of the run that has just ended, or nil if that left something out.
func (s *Scope) AsPastRun() *PastRun {
	if !s.FinalReport().Complete {
		return nil
	}
	past := &PastRun{report: s.report}
	past.report.Skipped = maps.Clone(s.report.Skipped)
	if s.tree != nil {
		past.top = s.tree.files.Dir
	} else {
		past.stamp = s.single.Text.Stamp()
	}
	return past
}

// AllUnchanged reports whether the whole scope is as a past run saw it.
func (s *Scope) AllUnchanged(past *PastRun) bool {
	if s.tree != nil {
		// A snapshot is the same value until something in it changes.
		return past != nil && s.tree.files != nil && past.top == s.tree.files.Dir && !past.top.HasUnverified
	}
	return past != nil && past.stamp == s.single.Text.Stamp()
}

// Unchanged reports whether the file rel is as a past run saw it.
func (s *Scope) Unchanged(past *PastRun, rel string) bool {
	if s.tree == nil {
		return s.AllUnchanged(past)
	}
	was, now := entryNamed(siblings(past.top, rel), path.Base(rel)), entryNamed(siblings(s.tree.files.Dir, rel), path.Base(rel))
	return was != nil && now != nil && *was == *now && !now.Unverified
}

// inheritReport adds to the report what the past run found out about the files that this one leaves out.
func (s *Scope) inheritReport(past *PastRun) {
	if s.AllUnchanged(past) {
		s.report.Stats, s.report.byCoverage, s.report.Unselected = past.report.Stats, past.report.byCoverage, past.report.Unselected
		s.report.Stats.BytesScanned = 0
	}
	for reason, skip := range past.report.Skipped {
		onlyByOpening := reason == api.SkipBinary || reason == api.SkipArchive || reason == api.SkipNoTimestamps
		if s.AllUnchanged(past) || onlyByOpening && skip.Count > s.report.Skipped[reason].Count {
			s.report.Skipped[reason] = skip
		}
	}
}
