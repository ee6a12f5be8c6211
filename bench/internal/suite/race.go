package suite

import (
	"context"
	"errors"
	"fmt"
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
	// slow makes one of ours keep to the time budget even where each trial asks something new.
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
}

// Limits keep slow contenders from taking hours.
type Limits struct {
	// Budget is the time in one row after which a contender is not run again.
	Budget time.Duration
	// Cap is the time after which a peer is killed. The peer that checks our answers has none.
	Cap time.Duration
}

// leastOwnRuns gives each of ours a true median, whatever the budget.
const leastOwnRuns = 3

// A runner is a contender with its record in this race.
type runner struct {
	contender
	samples   []sample
	spent     time.Duration
	capped    bool
	disagreed int
}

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
	Limits
	runners []*runner
	// judge's answers are the right ones: the first witness or rival, or else the last of ours.
	judge *runner
	want  answer
}

func (r *race) run(ctx context.Context, limits Limits, row *report.Row) error {
	h := &heat{race: r, Limits: limits}
	for _, c := range r.contenders {
		next := &runner{contender: c}
		h.runners = append(h.runners, next)
		if c.role != yardstick && (h.judge == nil || h.judge.role == ours) {
			h.judge = next
		}
	}
	for trial := range r.trials {
		if err := h.trial(ctx, trial); err != nil {
			return err
		}
	}
	h.sumUp(row)
	if r.facts != nil {
		return r.facts(row)
	}
	return nil
}

// due says whether the runner takes part in the next trial.
func (h *heat) due(r *runner) bool {
	switch {
	case r.capped:
		return false
	case r.spent == 0:
		return true
	case r.role == witness:
		return h.distinct
	case r.spent < h.Budget:
		return true
	case h.distinct && r == h.judge:
		return true
	case r.role == ours:
		return !r.slow && (h.distinct || len(r.samples) < leastOwnRuns)
	}
	// The peer to beat is measured as thoroughly as we are.
	return h.distinct && h.judge.role == rival && len(r.samples) > 0 && report.Median(r.times()) < report.Median(h.judge.times())
}

func (h *heat) trial(ctx context.Context, trial int) error {
	if h.before != nil {
		if err := h.before(trial); err != nil {
			return err
		}
	}
	samples := map[*runner]sample{}
	for _, r := range h.runners {
		if !h.due(r) {
			continue
		}
		s, err := h.runOnce(ctx, r, trial)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		if !r.capped {
			samples[r] = s
		}
	}
	if s, ok := samples[h.judge]; ok {
		h.want = s.answer
	}
	for _, r := range h.runners {
		if s, ok := samples[r]; ok {
			if err := h.record(r, s); err != nil {
				return fmt.Errorf("in trial %d, %w", trial+1, err)
			}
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
	if r.role != ours && r != h.judge {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, h.Cap)
		defer cancel()
	}
	s, err := r.run(ctx, trial)
	r.spent += max(s.elapsed, 1)
	if r.capped = errors.Is(err, context.DeadlineExceeded) && r.role != ours && r != h.judge; r.capped {
		return s, nil
	}
	return s, err
}

// record keeps a time only if the answer was right. A wrong one of ours ends the race.
func (h *heat) record(r *runner, s sample) error {
	difference := s.answer.difference(h.want)
	switch {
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
		if m.Capped = r.capped && m.Runs == 0; m.Capped {
			m.Median = h.Cap
		}
		switch r.role {
		case ours:
			row.Ours = append(row.Ours, m)
		case rival, yardstick:
			row.Peers = append(row.Peers, m)
		}
	}
	if h.judge.role == ours && len(row.Ours) > 1 {
		row.Note = "no peer was found, so Rapidread's answers were checked only against each other"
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
