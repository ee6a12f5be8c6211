// Package push sends the entries of log files to VictoriaLogs, each exactly once.
//
// The server has no transactions, stores a repeated request twice, and reports success even where it
// drops entries. So nothing is ever simply retried, and nothing is remembered between runs. Each
// entry has an id that depends on its file's content alone. A pass asks which ids of a file the
// cluster has, sends the others, and waits until their count has arrived. After a failure or a kill
// it first lets that count settle, since a request that seemed lost may still be on its way.
package push

import (
	"context"
	"errors"
	"net/http"
	"os"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine"
	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

// Options say what to send.
type Options struct {
	Paths []string
	// Timezone is the zone of logs that name none; "" is the local one.
	Timezone string
	// Follow keeps sending what is written, until the context ends.
	Follow bool
	// Progress, if set, gets the stored bytes of the files that the first pass has dealt with, and of all.
	Progress func(done, total int64)
	// Warn gets each thing that is left out or tried again, once.
	Warn func(message string)
}

// A Result counts entries.
type Result struct {
	Files         int
	Sent, Present int64 // the latter were there already
	// Failed counts the entries and files that should have been sent, and could not be.
	Failed int
}

// Tests shorten these.
var (
	// settleTime outlasts the 2.5 s or so that a cluster takes to show an entry.
	settleTime = 4 * time.Second
	pollTime   = 100 * time.Millisecond
	// passInterval is the pause between two passes over files that are followed.
	passInterval = time.Second
	firstBackOff = time.Second
)

// maxAttempts is how often a pass is tried in a row, unless the files are followed.
const maxAttempts = 6

type pusher struct {
	Options
	client *vl.Client
	engine *engine.Engine
	host   string
	began  time.Time

	progress map[fileKey]*progress
	// unsettled is set while requests may be on their way that the cluster's count does not show yet.
	unsettled bool
	warned    map[string]bool
	files     map[string]bool // the fingerprints that have been dealt with
	result    Result
}

// Run sends what the cluster lacks, and returns once all of it has arrived.
func Run(ctx context.Context, client *vl.Client, opt Options) (Result, error) {
	e, err := engine.New(engine.Options{})
	if err != nil {
		return Result{}, err
	}
	defer e.Close()
	p := &pusher{Options: opt, client: client, engine: e, began: time.Now(), warned: map[string]bool{}, files: map[string]bool{}}
	p.host, _ = os.Hostname() // it only names a stream
	marker, err := markRun(ctx, client.Name(), func() { p.warn("another push to this server is running; waiting for it") })
	if err != nil {
		return Result{}, err
	}
	p.unsettled = marker.interrupted
	err = p.run(ctx)
	p.result.Files = len(p.files)
	return p.result, errors.Join(err, marker.finish(err == nil))
}

func (p *pusher) run(ctx context.Context) error {
	p.progress = map[fileKey]*progress{}
	for failures := 0; ; {
		pending, err := p.pass(ctx)
		pause := passInterval
		switch {
		case err == nil && !pending && !p.Follow:
			return nil
		case err == nil:
			failures, p.Progress = 0, nil
		case !isTemporary(err) || failures+1 == maxAttempts && !p.Follow:
			return err
		default:
			pause = firstBackOff << min(failures, 5)
			if status, ok := errors.AsType[*vl.StatusError](err); ok {
				pause = max(pause, min(status.RetryAfter, 10*time.Minute))
			}
			p.warn(err.Error())
			failures, p.unsettled, p.progress = failures+1, true, map[fileKey]*progress{}
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func isTemporary(err error) bool {
	if status, ok := errors.AsType[*vl.StatusError](err); ok {
		return status.Code >= 500 || status.Code == http.StatusTooManyRequests || status.Code == http.StatusRequestTimeout
	}
	return fault.HintOf(err) == fault.Unavailable
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// warn reports whether the message is new.
func (p *pusher) warn(message string) bool {
	isNew := !p.warned[message]
	if isNew {
		p.warned[message] = true
		p.Warn(message)
	}
	return isNew
}

func (p *pusher) fail(message string) {
	if p.warn(message) {
		p.result.Failed++
	}
}

// pass sends what has changed since the last one. pending says that a last entry was held back,
// or that a file moved while it was read.
func (p *pusher) pass(ctx context.Context) (pending bool, err error) {
	files, pending, err := p.listFiles(ctx)
	if err != nil {
		return false, err
	}
	tally, err := p.countPresent(ctx, files)
	if err != nil {
		return false, err
	}
	var done, total int64
	for _, f := range files {
		total += f.stamp.Size
	}
	for _, f := range files {
		count := tally.files[f.fingerprint]
		// A rotated file that was not asked for is sent only to finish it.
		if !f.rotated || count.expected > 0 || f.modified().After(p.began) {
			if count.unverified { // a copy of it, perhaps compressed, has just been sent
				err = tally.verify(ctx, p.client)
			}
			if err == nil {
				err = p.send(ctx, f, tally, done, total)
			}
			if err != nil {
				return false, err
			}
			pending = pending || p.progress[f.key()].pending
		}
		done += f.stamp.Size
		if p.Progress != nil {
			p.Progress(done, total)
		}
	}
	return pending, tally.verify(ctx, p.client)
}
