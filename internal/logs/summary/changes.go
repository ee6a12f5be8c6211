package summary

import (
	"cmp"
	"math"
	"slices"

	"github.com/rapidread/rapidread/internal/logs"
)

// A Baseline says how the entries of the Earlier side compare with the selected ones.
type Baseline struct {
	// Scale is the length of the selected range of time over that of the baseline's, or 0 if one of
	// them has no known length. It is then taken to be the ratio of a typical template's counts.
	Scale float64
}

// A Change is a template whose count differs from the baseline's. Path and FirstLine are those of
// its first selected entry or, if it is gone, its first in the baseline.
type Change struct {
	Template      string `json:"template"`
	Level         string `json:"level,omitempty"`
	Count         int64  `json:"count"`
	BaselineCount int64  `json:"baseline_count"`
	Path          string `json:"path"`
	FirstLine     int64  `json:"first_line"`
}

// A count has changed if it is minChangeRatio times more or less than the baseline leads one to
// expect, and minChangeScore standard deviations away from that.
const minChangeRatio, minChangeScore = 1.5, 3

// changes returns the templates that are new, gone and changed, those that matter most first.
func (b *Baseline) changes(all []*counted) (added, gone, changed []*counted) {
	var common []*counted
	for _, t := range all {
		switch {
		case t.baselineCount == 0:
			added = append(added, t)
		case t.count == 0:
			gone = append(gone, t)
		default:
			common = append(common, t)
		}
	}
	scale := cmp.Or(b.Scale, typicalRatio(common))
	surprise := func(t *counted) float64 { return math.Abs(float64(t.count) - scale*float64(t.baselineCount)) }
	changed = slices.DeleteFunc(common, func(t *counted) bool {
		ratio := float64(t.count) / (scale * float64(t.baselineCount))
		deviation := math.Sqrt(scale * float64(t.count+t.baselineCount))
		return max(ratio, 1/ratio) < minChangeRatio || surprise(t) < minChangeScore*deviation
	})
	isError := func(t *counted) int { return min(int(t.Level/logs.Error), 1) }
	slices.SortStableFunc(added, func(a, b *counted) int { return cmp.Or(isError(b)-isError(a), cmp.Compare(b.count, a.count)) })
	for _, list := range [][]*counted{gone, changed} {
		slices.SortStableFunc(list, func(a, b *counted) int { return cmp.Compare(surprise(b), surprise(a)) })
	}
	return added, gone, changed
}

// typicalRatio is the median ratio of the templates' counts. The ratio of the totals would make
// every template seem to fall when one of them floods the log.
func typicalRatio(common []*counted) float64 {
	const fewest = 3 // with fewer, the median may be the very template that changed
	if len(common) < fewest {
		return 1
	}
	ratios := make([]float64, len(common))
	for i, t := range common {
		ratios[i] = float64(t.count) / float64(t.baselineCount)
	}
	slices.Sort(ratios)
	low, high := ratios[(len(ratios)-1)/2], ratios[len(ratios)/2]
	return min(max(1, low), high)
}

func (s *Summary) changeRows(templates []*counted) []Change {
	rows := make([]Change, min(len(templates), s.options.MaxPatterns))
	for i := range rows {
		t := templates[i]
		rows[i] = Change{clip(t.String(), maxExampleBytes), t.Level.String(), t.count, t.baselineCount, t.path, t.firstLine}
	}
	return rows
}
