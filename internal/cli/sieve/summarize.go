package sieve

import (
	"context"
	"io"

	"github.com/rapidread/rapidread/internal/logs/summary"
)

// Summarize merges the selected lines of r into sum, under the given name.
func Summarize(ctx context.Context, r io.Reader, q Query, name string, sum *summary.Summary) error {
	s, err := start(r, q, true)
	if err != nil {
		return err
	}
	return s.eachBlock(func(b block) error {
		adder := &partAdder{run: s, part: sum.NewPart(s.clock), first: s.number}
		defer sum.Merge(adder.part, name, adder.first)
		return s.siftUntilFull(ctx, b, adder)
	})
}

type partAdder struct {
	discard
	run   *run
	part  *summary.Part
	first int64
}

func (a *partAdder) selected(h hit) error {
	defer h.long.close()
	timing := summary.Untimed
	if h.ownTime {
		timing = summary.OwnTime
	} else if a.run.timed {
		timing = summary.InheritedTime
	}
	a.part.Add(h.text, a.run.number-a.first, a.run.stamp, timing)
	return nil
}
