package remote

// A cluster has no order of arrival, so it is followed by time. An entry that arrives after a later
// one has been returned cannot be delivered. Holding the newest entries back makes that rare, and
// counting those just before the cursor again on each call tells when it has happened.

import (
	"context"
	"fmt"
	"time"

	"github.com/rapidread/rapidread/internal/engine/api"
	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

const (
	// holdBack is twice the time that a cluster takes to show an entry.
	holdBack = 5 * time.Second
	// lateWindow is how far behind the cursor an entry that arrives late is noticed.
	lateWindow   = 10 * time.Minute
	pollInterval = 500 * time.Millisecond
)

// Follow returns the entries after a cursor, waiting up to wait for one. Without a cursor, it
// starts after the newest entry.
func (s *Searcher) Follow(ctx context.Context, req api.Request, wait time.Duration) (*api.Result, error) {
	started, until := req.Cursor != "", time.Now().Add(wait)
	ctx, cancel := context.WithDeadline(ctx, until.Add(30*time.Second))
	defer cancel()
	state, err := resume(&req, true)
	if err != nil {
		return nil, err
	}
	result := &api.Result{Report: newReport(), Matches: []api.Match{}}
	for {
		req.Until = time.Now().Add(-holdBack).UTC().Format(time.RFC3339Nano)
		at, f, err := s.open(ctx, req, time.Now())
		if err == nil && !started {
			started, err = true, startAtNewest(ctx, at, f, state)
		}
		if err == nil {
			err = poll(ctx, at, f, state, result)
		}
		if err != nil {
			return nil, err
		}
		if len(result.Matches) > 0 || time.Until(until) <= 0 {
			result.Cursor, result.AbsPath = state.cursor(), req.Path
			return result, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(pollInterval, time.Until(until))):
		}
	}
}

// startAtNewest puts the position after every entry of the newest instant.
func startAtNewest(ctx context.Context, at location, f *filter, state *state) (err error) {
	query := fmt.Sprintf("%s | sort by (%s desc) limit 1 | fields %[2]s", vl.And(f.timeFilter(), at.filter()), vl.TimeField)
	err = at.client.Query(ctx, query, func(row vl.Row) bool {
		state.At = position{Instant: row.UnixNano(), Key: "z"}
		return true
	})
	if err == nil {
		state.Seen, err = countJustBefore(ctx, at, f, state.At)
	}
	return err
}

func poll(ctx context.Context, at location, f *filter, state *state, result *api.Result) error {
	from := state.At
	if err := fillPage(ctx, at, f, state, result); err != nil {
		return err
	}
	seen, err := countJustBefore(ctx, at, f, from)
	if seen > state.Seen {
		result.Notify("%d entries arrived after later ones had been returned, and were passed over; search up to %s for them.",
			seen-state.Seen, time.Unix(0, from.Instant).UTC().Add(time.Second).Format(time.RFC3339))
	}
	if err == nil && state.At != from {
		seen, err = countJustBefore(ctx, at, f, state.At)
	}
	state.Seen = seen
	return err
}

func countJustBefore(ctx context.Context, at location, f *filter, p position) (n int64, err error) {
	if p.Key == "" {
		return 0, nil
	}
	window := vl.And(vl.Time(">=", p.Instant-int64(lateWindow)), vl.Time("<=", p.Instant), vl.Not(new(ordering).following(p)))
	err = at.client.Query(ctx, f.within(window)+" | stats count() as n", func(row vl.Row) bool {
		n = row.Int("n")
		return true
	})
	return n, err
}
