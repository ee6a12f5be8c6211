package suite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rapidread/rapidread/bench/internal/report"
)

type role int

const (
	ours      role = iota
	rival          // a peer that answers the same question
	yardstick      // a peer whose time gives a scale, though it answers another question
	witness        // untimed; it knows the answer that no rival gives
)

// A contender is one way to answer a row's questions.
type contender struct {
	name string
	role role
	// slow makes it keep to the time budget even where each trial asks something new.
	slow bool
	run  func(ctx context.Context, trial int) (sample, error)
}

// A sample is the outcome of one run.
type sample struct {
	elapsed time.Duration
	peak    int64
	scanned *int64
	answer  answer
}

// A race runs contenders in turn, trial after trial, so that a busy spell hits all of them.
type race struct {
	lab        *lab
	contenders []contender // ours first
	trials     int
	// distinct is true if each trial asks another question.
	distinct bool
	// before, if set, changes the corpus ahead of a trial.
	before func(trial int) error
	// facts, if set, adds to the finished row.
	facts func(*report.Row) error
	// base, if set, is the same row on the base's programs.
	base *baseRun
}

const (
	// leastRuns gives a true median. A contender may take that many budgets to reach it.
	leastRuns = 3
	// coldTrials is small because each reads the corpus from disk.
	coldTrials = 3

	// A peer is run no more once its best time is this many times the leading peer's median:
	// after any run, and after leastRuns.
	farBehind, behind = 1.5, 1.15
	// A peer is killed when it has taken hopeless times the leading peer's median, but never
	// before leastPatience. Ripgrep, the unit of the ratios, is always left to finish.
	hopeless      = 2
	leastPatience = 1500 * time.Millisecond
)

// chill shortens the race for a cold cache. No run helps the next there, so one question will do.
func (r *race) chill() {
	r.trials = min(r.trials, coldTrials)
	if r.before != nil {
		return
	}
	r.distinct = false
	for i, c := range r.contenders {
		r.contenders[i].run = func(ctx context.Context, _ int) (sample, error) { return c.run(ctx, 0) }
	}
}

// A runner is a contender with its record in this race.
type runner struct {
	contender
	samples   []sample
	spent     time.Duration
	killedAt  time.Duration // 0 unless it was
	disagreed int
}

func (r *runner) isPeer() bool { return r.role == rival || r.role == yardstick }

func (r *runner) times() []time.Duration {
	var times []time.Duration
	for _, s := range r.samples {
		times = append(times, s.elapsed)
	}
	return times
}

// A heat is a race under way.
type heat struct {
	*race
	budget  time.Duration
	runners []*runner
	// judge's answers are the right ones: the first witness or rival, or else the last of ours.
	judge *runner
	want  answer
}

func (r *race) start(budget time.Duration) *heat {
	h := &heat{race: r, budget: budget}
	for _, c := range r.contenders {
		next := &runner{contender: c}
		h.runners = append(h.runners, next)
		if c.role != yardstick && (h.judge == nil || h.judge.role == ours) {
			h.judge = next
		}
	}
	return h
}

func (r *race) run(ctx context.Context, budget time.Duration, row *report.Row) error {
	h := r.start(budget)
	for trial := range r.trials {
		r.base.trial(ctx, trial)
		if err := h.trial(ctx, trial); err != nil {
			return err
		}
	}
	h.sumUp(row)
	r.base.addTo(row)
	if r.facts != nil {
		return r.facts(row)
	}
	return nil
}

// lead returns the median of the fastest peer that has given a right answer, or 0.
func (h *heat) lead() time.Duration {
	var medians []time.Duration
	for _, r := range h.runners {
		if r.isPeer() && len(r.samples) > 0 {
			medians = append(medians, report.Median(r.times()))
		}
	}
	if medians == nil {
		return 0
	}
	return slices.Min(medians)
}

func (h *heat) beaten(r *runner) bool {
	if !r.isPeer() || len(r.samples) == 0 {
		return false
	}
	lag := float64(slices.Min(r.times())) / float64(h.lead())
	return lag > farBehind || lag > behind && len(r.samples) >= leastRuns
}

// due says whether the runner takes part in the next trial.
func (h *heat) due(r *runner) bool {
	switch {
	case r.spent == 0, h.distinct && r == h.judge:
		return true
	case r.killedAt > 0, r.role == witness, h.beaten(r):
		return false
	case r.spent < h.budget, len(r.samples) < leastRuns && r.spent < leastRuns*h.budget:
		return true
	}
	// We and the peer to beat answer every one of the different questions.
	return h.distinct && !r.slow && len(r.samples) > 0
}

// trial runs ours first, so that nothing stands between a change to the corpus and our search.
func (h *heat) trial(ctx context.Context, trial int) error {
	if h.lab != nil && !h.lab.cold {
		if err := h.lab.warmIndex(); err != nil {
			return err
		}
	}
	if h.before != nil {
		if err := h.before(trial); err != nil {
			return err
		}
	}
	judged := slices.Index(h.runners, h.judge) + 1
	if err := h.runGroup(ctx, trial, h.runners[:judged]); err != nil {
		return err
	}
	for i := judged; i < len(h.runners); i++ {
		if err := h.runGroup(ctx, trial, h.runners[i:i+1]); err != nil {
			return err
		}
	}
	return nil
}

// runGroup runs those that are due, and then checks their answers against the judge's latest.
func (h *heat) runGroup(ctx context.Context, trial int, group []*runner) error {
	group = slices.DeleteFunc(slices.Clone(group), func(r *runner) bool { return !h.due(r) })
	samples := make([]sample, len(group))
	for i, r := range group {
		var err error
		if samples[i], err = h.runOnce(ctx, r, trial); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		if r == h.judge {
			h.want = samples[i].answer
		}
	}
	for i, r := range group {
		if err := h.record(r, samples[i]); err != nil {
			return fmt.Errorf("in trial %d, %w", trial+1, err)
		}
	}
	return nil
}

func (h *heat) runOnce(ctx context.Context, r *runner, trial int) (sample, error) {
	if r.role != witness && h.lab != nil {
		if err := h.lab.chill(); err != nil {
			return sample{}, err
		}
	}
	var patience time.Duration
	if lead := h.lead(); r.isPeer() && r != h.judge && r.name != report.Ripgrep && lead > 0 && len(r.samples) == 0 {
		patience = max(hopeless*lead, leastPatience)
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	s, err := r.run(ctx, trial)
	r.spent += max(s.elapsed, 1)
	if patience > 0 && errors.Is(err, context.DeadlineExceeded) {
		r.killedAt = patience
		return s, nil
	}
	return s, err
}

// record keeps a time only if the answer was right. A wrong one of ours ends the race.
func (h *heat) record(r *runner, s sample) error {
	difference := s.answer.difference(h.want)
	switch {
	case r.killedAt > 0:
	case difference == "" || r.role == yardstick:
		s.answer = answer{}
		r.samples = append(r.samples, s)
	case r.role == ours:
		return fmt.Errorf("%q differs from %s: it gave %s", r.name, h.judge.name, difference)
	default:
		r.disagreed++
	}
	return nil
}

func (h *heat) sumUp(row *report.Row) {
	for _, r := range h.runners {
		m := r.measurement()
		if m.Killed = r.killedAt > 0; m.Killed {
			m.Median = r.killedAt
		}
		switch r.role {
		case ours:
			row.Ours = append(row.Ours, m)
		case rival, yardstick:
			row.Peers = append(row.Peers, m)
		}
	}
	row.Compare()
}

func (r *runner) measurement() report.Measurement {
	times := r.times()
	m := report.Measurement{Name: r.name, Runs: len(times), Median: report.Median(times), P95: report.P95(times), Disagreed: r.disagreed}
	var scanned []int64
	for _, s := range r.samples {
		m.PeakMemory = max(m.PeakMemory, s.peak)
		if s.scanned != nil {
			scanned = append(scanned, *s.scanned)
		}
	}
	if scanned != nil {
		m.Scanned = new(report.Median(scanned))
	}
	return m
}
