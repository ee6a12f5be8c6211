package source

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A streamKey names one reading of one version of a file.
type streamKey struct {
	stamp    osfile.Stamp
	override string
}

// A streamSet shares streams among Texts, parks them, and keeps their decoders within the budget.
//
// A decoder is borrowed for one read at a time, and may be evicted in between. A reader therefore
// never waits for memory while it holds any, so any number of open Texts cannot deadlock.
type streamSet struct {
	busy *semaphore.Weighted // the cost of borrowed decoders

	mu       sync.Mutex
	byKey    map[streamKey]*stream
	parked   []*stream // oldest first
	withIdle []*stream // those with an idle decoder, least recently used first
	cost     int64     // of all decoders, borrowed and idle
}

var streams = newStreamSet()

func newStreamSet() *streamSet {
	return &streamSet{busy: semaphore.NewWeighted(decoderBudget), byKey: map[streamKey]*stream{}}
}

// decoderCost leaves a quarter of the budget to others, so that one huge decoder neither blocks
// nor evicts the small ones.
func decoderCost(guess text.Guess) int64 {
	const buffers = 64 << 10
	return min(guess.Header.HistoryBytes+buffers, decoderBudget*3/4)
}

// join returns the stream of a file, which the caller must leave.
func (set *streamSet) join(stamp osfile.Stamp, override string, guess text.Guess) *stream {
	key := streamKey{stamp, override}
	set.mu.Lock()
	defer set.mu.Unlock()
	s := set.byKey[key]
	if s == nil {
		s = &stream{key: key, cost: decoderCost(guess), window: window{limit: streamWindowBlocks}, decoding: make(chan struct{}, 1)}
		s.guess.Store(&guess)
		// Until its stamp has settled, a file can change without a new one.
		if stamp.Unsettled(time.Now()) == 0 {
			set.byKey[key] = s
		}
	}
	set.unpark(s)
	s.users++
	return s
}

func (set *streamSet) leave(s *stream) {
	set.mu.Lock()
	defer set.mu.Unlock()
	s.users--
	if s.users > 0 {
		return
	}
	// A tree's many tiny compressed files are quick to decode again, and would push out the large ones.
	if end := s.end.Load(); set.byKey[s.key] != s || end != nil && end.size <= headBlocks*blockBytes {
		set.drop(s)
		return
	}
	set.park(s)
}

func (set *streamSet) park(s *stream) {
	// A log that grows would otherwise leave a stream behind for each size that it had.
	for _, old := range slices.Clone(set.parked) {
		if old.key.stamp.ID == s.key.stamp.ID && old.key.stamp != s.key.stamp {
			set.drop(old)
		}
	}
	if len(set.parked) == maxParked {
		set.drop(set.parked[0])
	}
	set.parked = append(set.parked, s)
	var expiry *time.Timer
	expiry = time.AfterFunc(parkTime, func() {
		set.mu.Lock()
		defer set.mu.Unlock()
		if s.expiry == expiry {
			set.drop(s)
		}
	})
	s.expiry = expiry
}

func (set *streamSet) unpark(s *stream) {
	if s.expiry != nil {
		s.expiry.Stop()
		s.expiry, set.parked = nil, without(set.parked, s)
	}
}

// drop frees a stream that has no users.
func (set *streamSet) drop(s *stream) {
	set.unpark(s)
	if set.byKey[s.key] == s {
		delete(set.byKey, s.key)
	}
	set.takeIdle(s)
	s.window.clear()
	s.spool.close()
}

// takeIdle removes a stream's idle decoder, if it has one, and stops counting its cost.
func (set *streamSet) takeIdle(s *stream) *decoder {
	d := s.idle
	if d != nil {
		s.idle, set.withIdle = nil, without(set.withIdle, s)
		set.cost -= s.cost
	}
	return d
}

// A loan is the right to run one decoder for a stream.
type loan struct {
	decoder *decoder // nil if the stream has none at present
	evicted bool     // it was evicted from under the stream's users
	shared  bool     // the stream has other users
}

// borrow waits for room in the budget. The caller holds s.decoding, and must giveBack.
func (set *streamSet) borrow(ctx context.Context, s *stream) (loan, error) {
	if err := set.busy.Acquire(ctx, s.cost); err != nil {
		return loan{}, err
	}
	set.mu.Lock()
	defer set.mu.Unlock()
	l := loan{decoder: set.takeIdle(s), evicted: s.evicted, shared: s.users > 1}
	s.evicted = false
	for set.cost += s.cost; set.cost > decoderBudget; {
		victim := set.withIdle[max(slices.IndexFunc(set.withIdle, func(s *stream) bool { return s.users == 0 }), 0)]
		set.takeIdle(victim)
		victim.evicted = victim.users > 0
	}
	return l, nil
}

// giveBack ends a loan. d is nil if no decoder is left.
func (set *streamSet) giveBack(s *stream, d *decoder) {
	set.mu.Lock()
	defer set.mu.Unlock()
	if d == nil {
		set.cost -= s.cost
	} else {
		d.input.ctx, d.input.file = nil, nil
		s.idle, set.withIdle = d, append(set.withIdle, s)
	}
	set.busy.Release(s.cost)
}

func without(list []*stream, s *stream) []*stream {
	return slices.DeleteFunc(list, func(other *stream) bool { return other == s })
}
