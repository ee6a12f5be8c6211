// Package follow delivers each complete line of a growing log once, through rotation.
//
// Nothing stays open between calls: a token holds the position, and each poll finds it again by the
// text before it. A rotator may be at work during a poll, so a poll counts only if the live file
// still begins and ends as it did before the directory was listed. Otherwise it is made again.
//
// A Follower serves one call, on one goroutine.
package follow

import (
	"context"
	"errors"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/read/cursor"
)

const (
	// pollInterval is the least pause between polls. A poll of an idle log is a few system calls.
	pollInterval = 20 * time.Millisecond
	// idleRatio stretches the pause after a costly poll, such as one into an archive.
	idleRatio = 10
	// retryTime is how long a call that does not wait keeps trying while files move under it.
	retryTime = time.Second
	// retryInterval lets a rotator get on with its next step.
	retryInterval = 2 * time.Millisecond
)

// errMoving says that a poll met a rotation in progress.
var errMoving = fault.New(fault.FileChanged, "file changed: the log is being rotated, so repeat the call")

// A Collector takes lines in order, and returns false for the first that it has no room for.
type Collector func(lines.Line) bool

// A Follower is a position in a log, and what to deliver from there on.
type Follower struct {
	ws       *workspace.Workspace
	opt      source.Options
	name     cursor.Name
	filter   Filter
	compiled compiledFilter
	at       state
	gaps     gapWatch
}

// New returns a Follower that StartAt must give a position.
func New(ws *workspace.Workspace, opt source.Options, name cursor.Name, filter Filter) (*Follower, error) {
	f := &Follower{ws: ws, opt: opt, name: name, filter: filter, gaps: gapWatch{}}
	var err error
	f.compiled, err = filter.compile()
	return f, err
}

// Name returns the path that is followed.
func (f *Follower) Name() cursor.Name { return f.name }

// Read moves on, and gives the selected lines to a collector. If there are none, it waits up to wait
// for the first. Each poll takes a new collector, and only the last collector's lines count.
func (f *Follower) Read(ctx context.Context, wait time.Duration, maxLineBytes int, newCollector func() Collector) (Report, error) {
	var report Report
	for deadline := time.Now().Add(wait); ; {
		began := time.Now()
		var p *poll
		err := retryWhileMoving(ctx, func() error {
			p = &poll{Follower: f, ctx: ctx, at: f.at, report: report, collector: newCollector(), maxLineBytes: maxLineBytes}
			return p.run()
		})
		switch {
		case errors.Is(err, fault.ErrChanged): // the position is still good, and the next call may have more luck
			newCollector()
			report.HasMore = true
			return report, nil
		case err != nil:
			return Report{}, err
		}
		f.at, report = p.at, p.report
		left := time.Until(deadline)
		if p.delivered || report.HasMore || left <= 0 {
			return report, nil
		}
		if err := sleep(ctx, min(left, max(pollInterval, min(idleRatio*time.Since(began), retryTime)))); err != nil {
			return Report{}, err
		}
	}
}

// retryWhileMoving repeats try while it fails because files are moving.
func retryWhileMoving(ctx context.Context, try func() error) error {
	for began := time.Now(); ; {
		if err := try(); !errors.Is(err, fault.ErrChanged) || time.Since(began) > retryTime {
			return err
		}
		if err := sleep(ctx, retryInterval); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
