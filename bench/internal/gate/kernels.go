package gate

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/query/match"
)

const (
	// pieceBytes fits a core's own cache, and is done with so soon that most runs meet no interruption.
	pieceBytes = 128 << 10
	kernelRuns = 300
)

// A unit is a calibration loop that leans on the same part of the processor as the work that it measures.
type unit struct {
	name string
	run  func(text []byte) int
}

var (
	// vectorLoop is the standard library's own vector code.
	vectorLoop = unit{"vector loops", func(text []byte) int { return bytes.Count(text, []byte{'\n'}) }}
	// tableLoop waits for one load from a table for each byte, as an automaton does.
	tableLoop = unit{"table loops", func(text []byte) int {
		var state byte
		for _, c := range text {
			state = transitions[state^c]
		}
		return int(state)
	}}
	transitions [256]byte
)

type kernel struct {
	name string
	unit unit
	run  func(text []byte) int
}

func kernels(ctx context.Context) ([]kernel, error) {
	signature := new(scan.Signature)
	all := []kernel{
		{"count newlines", vectorLoop, scan.CountNewlines},
		{"sign a block", tableLoop, func(text []byte) int { signature.Add(text); return 0 }},
	}
	for _, q := range []struct {
		name string
		unit unit
		spec match.Spec
	}{
		{"match a literal", vectorLoop, match.Spec{Terms: []string{corpus.AbsentID}}},
		{"match 20 literals", vectorLoop, match.Spec{Terms: corpus.AlarmWords}},
		{"match a regexp", tableLoop, match.Spec{Terms: []string{corpus.HardRegexp}, Regex: true, CaseSensitive: true}},
	} {
		pattern, err := match.Compile(q.spec)
		if err != nil {
			return nil, err
		}
		matcher := pattern.Matcher()
		all = append(all, kernel{q.name, q.unit, func(text []byte) int { return matcher.Count(ctx, text) }})
	}
	return all, nil
}

// addKernels measures the inner loops in this process.
func (f Figures) addKernels(ctx context.Context, text []byte) error {
	all, err := kernels(ctx)
	for _, k := range all {
		f.Counts["allocations to "+k.name] = testing.AllocsPerRun(10, func() { k.run(text) })
		least := fastest(text, k.run, k.unit.run)
		f.Costs[fmt.Sprintf("%s, in %s", k.name, k.unit.name)] = float64(least[0]) / float64(least[1])
	}
	return err
}

// fastest runs the loops in turn, again and again, and returns the least time of each.
func fastest(text []byte, loops ...func([]byte) int) []time.Duration {
	least := make([]time.Duration, len(loops))
	for i := range least {
		least[i] = math.MaxInt64
	}
	for range kernelRuns {
		for i, loop := range loops {
			start := time.Now()
			loop(text)
			least[i] = min(least[i], max(time.Since(start), 1))
		}
	}
	return least
}
