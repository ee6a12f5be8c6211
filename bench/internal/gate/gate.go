// Package gate compares a few figures with a committed baseline, so that speed is not lost unnoticed.
//
// Counts, such as the bytes that a search reads, are the same on every run and may barely grow.
// Costs are times divided by that of a calibration loop in the same run. Noise only ever adds to a
// time, so each is the best of several, and one that is over its margin is measured again: a real
// regression fails every round.
package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"text/tabwriter"

	"golang.org/x/sys/cpu"
)

const (
	// countMargin allows for the length of a path in the index, and little else.
	countMargin = 1.02
	// costMargin allows for another processor of the same family.
	costMargin = 2.5
	// rounds is how often a cost may be measured before it is believed.
	rounds = 4
)

// Figures are named measurements. Lower is better for each.
type Figures struct{ Counts, Costs map[string]float64 }

// A Measure takes one round of measurements.
type Measure func() (Figures, error)

type baseline struct {
	Counts map[string]float64 `json:"counts"`
	// Costs has a set for each family of processors.
	Costs map[string]map[string]float64 `json:"costs"`
}

// family goes by what the processor can do, not by what Rapidread makes of it.
func family() string {
	if cpu.X86.HasAVX2 {
		return runtime.GOOS + "/" + runtime.GOARCH + " with AVX2"
	}
	return runtime.GOOS + "/" + runtime.GOARCH
}

func load(path string) (baseline, error) {
	b := baseline{Costs: map[string]map[string]float64{}}
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &b)
	}
	if err != nil {
		return b, fmt.Errorf("read the baseline %s: %w; restore it, or make one with --update", path, err)
	}
	return b, nil
}

// Check prints each figure beside the baseline's, and fails if any is over its margin.
func Check(w io.Writer, path string, measure Measure) error {
	base, err := load(path)
	if err != nil {
		return err
	}
	costs, judged := base.Costs[family()]
	now, err := best(measure, func(f Figures) bool { return !judged || failures(compare(f.Costs, costs, costMargin)) == nil })
	if err != nil {
		return err
	}
	verdicts := compare(now.Counts, base.Counts, countMargin)
	if judged {
		verdicts = append(verdicts, compare(now.Costs, costs, costMargin)...)
	} else {
		fmt.Fprintf(w, "The baseline has no costs for %s, so only counts are checked; --update adds them.\n\n", family())
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Figure\tBaseline\tNow\tLimit\t")
	for _, v := range verdicts {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", v.name, number(v.base), number(v.now), number(v.limit), v.outcome)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if failed := failures(verdicts); failed != nil {
		return fmt.Errorf("the gate failed on %q; if the change is meant, run it with --update and commit the baseline", failed)
	}
	_, err = fmt.Fprintln(w, "\nThe gate passed.")
	return err
}

// Update rewrites the counts and this family's costs.
func Update(w io.Writer, path string, measure Measure) error {
	base, err := load(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	now, err := best(measure, func(Figures) bool { return false })
	if err != nil {
		return err
	}
	for name, cost := range now.Costs {
		now.Costs[name], _ = strconv.ParseFloat(strconv.FormatFloat(cost, 'g', 3, 64), 64)
	}
	base.Counts, base.Costs[family()] = now.Counts, now.Costs
	text, err := json.MarshalIndent(base, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(path, append(text, '\n'), 0o644); err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, "Wrote", path)
	return err
}

// best measures until the figures are good enough or the rounds are over, and keeps each lowest cost.
func best(measure Measure, enough func(Figures) bool) (Figures, error) {
	kept, err := measure()
	for round := 1; err == nil && round < rounds && !enough(kept); round++ {
		var next Figures
		next, err = measure()
		for name, cost := range next.Costs {
			kept.Costs[name] = min(kept.Costs[name], cost)
		}
	}
	return kept, err
}

type outcome string

const (
	within     outcome = ""
	better     outcome = "better; --update would keep the gain"
	worse      outcome = "FAILED"
	unknown    outcome = "FAILED: not in the baseline"
	unmeasured outcome = "FAILED: no longer measured"
)

type verdict struct {
	name             string
	base, now, limit float64
	outcome          outcome
}

func compare(now, base map[string]float64, margin float64) []verdict {
	all := map[string]float64{}
	maps.Copy(all, base)
	maps.Copy(all, now)
	var verdicts []verdict
	for _, name := range slices.Sorted(maps.Keys(all)) {
		v := verdict{name: name, base: base[name], now: now[name], limit: base[name] * margin, outcome: within}
		_, known := base[name]
		switch _, measured := now[name]; {
		case !known:
			v.outcome = unknown
		case !measured:
			v.outcome = unmeasured
		case v.now*margin < v.base:
			v.outcome = better
		case !(v.now <= v.limit): // NaN too
			v.outcome = worse
		}
		verdicts = append(verdicts, v)
	}
	return verdicts
}

func failures(verdicts []verdict) []string {
	var names []string
	for _, v := range verdicts {
		if v.outcome != within && v.outcome != better {
			names = append(names, v.name)
		}
	}
	return names
}

func number(v float64) string {
	if v >= 1000 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}
