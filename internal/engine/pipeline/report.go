package pipeline

import (
	"time"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/store/segment"
)

const (
	// maxExamples is how many paths a report names for each reason to skip.
	maxExamples = 3
	// maxFailures is how many files' errors a notice spells out.
	maxFailures = 2
)

// A reporter builds the Report of one call.
type reporter struct {
	api.Report
	failures int
	// byCoverage counts the selected files by how much of each an index describes.
	byCoverage [fullyIndexed + 1]int
}

type coverage int

const (
	notIndexed coverage = iota
	partlyIndexed
	fullyIndexed
)

func coverageOf(c *segment.FileIndex) coverage {
	switch {
	case c == nil:
		return notIndexed
	case c.Complete:
		return fullyIndexed
	}
	return partlyIndexed
}

func (r *reporter) countSelected(files int, size int64, c coverage) {
	r.Stats.FilesSelected += files
	r.Stats.BytesTotal += size
	r.byCoverage[c] += files
}

// skip records something that was left out. It asks for the path only if that is to be an example.
func (r *reporter) skip(reason api.Reason, path func() string) {
	skip := r.Skipped[reason]
	skip.Count++
	if skip.Count <= maxExamples {
		skip.Examples = append(skip.Examples, path())
	}
	r.Skipped[reason] = skip
}

// fail records why part of the scope was not searched.
func (r *reporter) fail(cause error) {
	r.failures++
	if r.failures <= maxFailures {
		r.Notify("%v.", cause)
	}
}

func (r *reporter) finish(timedOut bool, elapsed time.Duration) api.Report {
	r.Complete = !timedOut && r.failures == 0 && r.Skipped[api.SkipUnreadable].Count == 0
	r.Stats.Elapsed = elapsed
	switch r.Stats.FilesSelected {
	case r.byCoverage[notIndexed]:
		r.Stats.Index = "none"
	case r.byCoverage[fullyIndexed]:
		r.Stats.Index = "full"
	default:
		r.Stats.Index = "partial"
	}
	return r.Report
}
