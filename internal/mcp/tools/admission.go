package tools

// A result exists several times over on its way out: as lines, as JSON, and escaped again inside
// the protocol's JSON. So each call first sets aside the size that its result could reach, and
// keeps it until the result is sent. Calls queue in lanes, so that a small one never waits behind
// large ones, nor a read behind scans.

import "golang.org/x/sync/semaphore"

const (
	// laneBytes admits four results of the default greatest size.
	laneBytes = 8 << 20
	// smallBytes is above what a search or a byte window can return by default.
	smallBytes = 128 << 10
	// leastShare stands for a call's read buffers, and so bounds the calls that run in a lane.
	leastShare = 64 << 10
	// summaryBytes stands for a summary's tables, which outweigh its result.
	summaryBytes = 2 << 20
	// rowBytes is what a line's number or a match's fields add to its text.
	rowBytes = 64
)

// A workload is a kind of call that has lanes of its own.
type workload int

const (
	reading workload = iota
	scanning
	summarizing
	workloads
)

type lanes [workloads]struct{ small, large *semaphore.Weighted }

func newLanes() (l lanes) {
	for i := range l {
		l[i].small, l[i].large = semaphore.NewWeighted(laneBytes), semaphore.NewWeighted(laneBytes)
	}
	return l
}

// A ticket is a call's share of a lane. The zero ticket holds nothing.
type ticket struct {
	lane  *semaphore.Weighted
	bytes int64
}

func (t *ticket) release() {
	if t.lane != nil {
		t.lane.Release(t.bytes)
		t.lane = nil
	}
}

// admit waits for room for a result of that size, and then pauses background builds for the rest
// of the call. Admitting a call again does nothing.
func (c *call) admit(kind workload, bytes int) error {
	if c.ticket.lane != nil {
		return nil
	}
	t := ticket{c.lanes[kind].small, int64(min(max(bytes, leastShare), laneBytes))}
	if bytes > smallBytes {
		t.lane = c.lanes[kind].large
	}
	if err := t.lane.Acquire(c.ctx, t.bytes); err != nil {
		return err
	}
	c.ticket, c.resume = t, c.store.Pause()
	return nil
}

// stepAside undoes admit, so that a call that is about to wait holds up no other call or build.
func (c *call) stepAside() {
	c.ticket.release()
	c.resume()
	c.resume = nil
}

// resultBytes returns the size that a result of count lines could reach.
func (c *call) resultBytes(count, lineBytes int) int {
	return int(min(float64(count)*float64(lineBytes+rowBytes), float64(c.budget)))
}
