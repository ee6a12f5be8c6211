package pipeline

import (
	"context"
	"errors"
	"time"
)

// firstStepTime is the least time that a call has for its first chunk, whatever its timeout.
// Without it, paging under a very short timeout would never get anywhere.
const firstStepTime = 500 * time.Millisecond

// A deadline ends the scan of one call at its timeout. That is no failure: the call returns what it
// has found, and a cursor.
type deadline struct {
	caller context.Context
	ctx    context.Context // ends with caller, or at the timeout
	cancel context.CancelFunc

	at         time.Time
	timer      *time.Timer // nil without a timeout
	progressed bool
}

func newDeadline(caller context.Context, began time.Time, timeout time.Duration) *deadline {
	d := &deadline{caller: caller, at: began.Add(timeout)}
	d.ctx, d.cancel = context.WithCancel(caller)
	if timeout > 0 {
		d.timer = time.AfterFunc(max(time.Until(d.at), firstStepTime), d.cancel)
	}
	return d
}

// noteProgress makes the timeout hold exactly, now that the call has got somewhere.
func (d *deadline) noteProgress() {
	if d.timer != nil && !d.progressed {
		if left := time.Until(d.at); left > 0 {
			d.timer.Reset(left)
		} else {
			d.cancel()
		}
	}
	d.progressed = true
}

// caused reports whether err is only the timeout.
func (d *deadline) caused(err error) bool {
	return errors.Is(err, context.Canceled) && d.caller.Err() == nil
}

func (d *deadline) close() {
	if d.timer != nil {
		d.timer.Stop()
	}
	d.cancel()
}
