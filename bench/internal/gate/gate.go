// Package gate fails a change that makes Rapidread slower, or makes it read or store more.
//
// Counts, such as the bytes that a search reads, are the same on every run. They are compared with
// a committed baseline, and may barely grow. Times differ from machine to machine, so none is
// stored: the baseline names a base commit, whose programs run each row in turn with the change's.
package gate

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"text/tabwriter"
)

// countMargin allows for the length of a path in the index, and little else.
const countMargin = 1.02

// Counts are named figures that are the same on every run. Lower is better for each.
type Counts map[string]float64

// A Baseline is what a change is compared with.
type Baseline struct {
	// Base is a commit. It stays put as the branch moves on, so that small losses add up and are caught.
	Base   string `json:"base"`
	Counts Counts `json:"counts"`
}

// Load reads a baseline.
func Load(path string) (Baseline, error) {
	var b Baseline
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &b)
	}
	if err != nil {
		return b, fmt.Errorf("read the baseline %s: %w; restore it, or make one with --update", path, err)
	}
	return b, nil
}

// Save writes a baseline.
func (b Baseline) Save(path string) error {
	text, err := json.MarshalIndent(b, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

type outcome string

const (
	within     outcome = ""
	better     outcome = "better; --update would keep the gain"
	noBase     outcome = "not compared: the base cannot answer; --update would move the base"
	worse      outcome = "FAILED"
	unknown    outcome = "FAILED: not in the baseline"
	unmeasured outcome = "FAILED: no longer measured"
)

// A Verdict is one line of the gate's report.
type Verdict struct {
	name, base, now, limit string
	outcome                outcome
}

// judge compares a ratio of now to the base with the greatest that may pass.
func judge(ratio, limit float64) outcome {
	switch {
	case ratio*limit < 1:
		return better
	case ratio <= limit:
		return within
	}
	return worse // NaN too
}

// Compare judges each count against the baseline's.
func (b Baseline) Compare(now Counts) []Verdict {
	all := Counts{}
	maps.Copy(all, b.Counts)
	maps.Copy(all, now)
	number := func(v float64) string { return strconv.FormatFloat(v, 'f', 0, 64) }
	var verdicts []Verdict
	for _, name := range slices.Sorted(maps.Keys(all)) {
		before, known := b.Counts[name]
		after, measured := now[name]
		v := Verdict{name: name, base: number(before), now: number(after), limit: number(before * countMargin)}
		switch {
		case !known:
			v.outcome = unknown
		case !measured:
			v.outcome = unmeasured
		case after != before:
			v.outcome = judge(after/before, countMargin)
		}
		verdicts = append(verdicts, v)
	}
	return verdicts
}

// Report prints the verdicts, and fails if any did.
func Report(w io.Writer, verdicts []Verdict) error {
	var failed []string
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Figure\tBase\tNow\tLimit\t")
	for _, v := range verdicts {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", v.name, v.base, v.now, v.limit, v.outcome)
		if v.outcome == worse || v.outcome == unknown || v.outcome == unmeasured {
			failed = append(failed, v.name)
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if failed != nil {
		return fmt.Errorf("the gate failed on %q; if the change is meant, commit it, run the gate with --update, and commit the baseline", failed)
	}
	_, err := fmt.Fprintln(w, "\nThe gate passed.")
	return err
}
