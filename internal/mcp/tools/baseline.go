package tools

import "github.com/rapidread/rapidread/internal/engine/api"

// baselineArgs name the entries to compare with.
type baselineArgs struct {
	Baseline      string `arg:"baseline" doc:"Compare with 'previous' (just before since) or the range 1d earlier"`
	BaselineSince string `arg:"baseline_since"`
	BaselineUntil string `arg:"baseline_until"`
	BaselinePath  string `arg:"baseline_path"`
}

func (a baselineArgs) baseline() api.Baseline {
	return api.Baseline{Earlier: a.Baseline, Since: a.BaselineSince, Until: a.BaselineUntil, Path: a.BaselinePath}
}
