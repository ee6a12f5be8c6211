package suite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/proc"
	"github.com/rapidread/rapidread/bench/internal/report"
)

// indexRace builds the index of a corpus of that size from nothing, beside the peers.
func (l *lab) indexRace(size int64, peers []contender) *race {
	builder := contender{name: "rr-index", role: ours, run: func(ctx context.Context, _ int) (sample, error) {
		return l.rebuild(ctx)
	}}
	r := &race{lab: l, contenders: append([]contender{builder}, peers...), trials: l.Runs}
	r.facts = func(row *report.Row) error {
		inScans(row)
		return l.addIndexSize(row, size)
	}
	return r
}

func (l *lab) addIndexSize(row *report.Row, textBytes int64) error {
	n, err := l.withIndex.IndexBytes()
	row.Facts = append(row.Facts, report.Fact{Value: 100 * float64(n) / float64(textBytes), Unit: "% of the text's size on disk"})
	return err
}

func (l *logLab) buildRace(context.Context) (*race, error) {
	return l.indexRace(l.log.Size, l.ripgrepScan()), nil
}

// growingCopy returns the lab of an indexed copy of the log, with no server to index it unasked.
func (l *logLab) growingCopy(ctx context.Context) (*lab, error) {
	if l.growing == nil {
		path := filepath.Join(l.scratch, "copy", filepath.Base(l.path))
		if err := errors.Join(corpus.CopyFile(path, l.path), proc.Flush(l.scratch)); err != nil {
			return nil, err
		}
		lab, err := l.newLab(path, false)
		if err != nil {
			return nil, err
		}
		if _, err := lab.rebuild(ctx); err != nil {
			return nil, err
		}
		l.growing = lab
	}
	return l.growing, l.growing.stopServers()
}

// fresh returns an identifier that no corpus holds yet.
func (s *session) fresh(trial int) string {
	r := rand.New(rand.NewPCG(s.rowSeed, uint64(trial)))
	return fmt.Sprintf("%08x-%04x-4%03x-b%03x-%012x", r.Uint32(), r.IntN(1<<16), r.IntN(1<<12), r.IntN(1<<12), r.Uint64()>>16)
}

func (l *lab) appendMiB(trial int) error { return l.appendLines(trial, 1<<20) }

// appendLines adds log lines, the last of which holds the trial's fresh identifier.
func (l *lab) appendLines(trial int, size int64) error {
	var b bytes.Buffer
	if err := corpus.WriteReference(&b, size, l.rowSeed+uint64(trial)); err != nil {
		return err
	}
	fmt.Fprintf(&b, "2026-03-01T00:01:00.000Z INFO [bench] req=%s appended\n", l.fresh(trial))
	return corpus.Append(l.path, b.Bytes())
}

// changeRace searches for what change has only just written.
func (l *lab) changeRace(shape shape, trials int, change func(trial int) error) *race {
	var ids []string
	for trial := range trials {
		ids = append(ids, l.fresh(trial))
	}
	r := l.searchRace(l.askEach(shape, false, ids)...)
	r.trials, r.distinct, r.before = trials, true, change
	slow(r.contenders[1:]...) // the edit is no news to those that scan
	return r
}

func (l *logLab) appendSearchRace(ctx context.Context) (*race, error) {
	lab, err := l.growingCopy(ctx)
	if err != nil {
		return nil, err
	}
	return lab.changeRace(lookup, l.Runs, lab.appendMiB), nil
}
