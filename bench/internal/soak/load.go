package soak

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/proc"
	"github.com/rapidread/rapidread/bench/internal/product"
)

const (
	// A server gets between these times to come to rest.
	leastRest, mostRest = time.Second, 15 * time.Second
	// sessionCalls is how many calls an HTTP client makes before it starts a new session.
	sessionCalls = 50
)

// A transport is a way to start a server and to get a session with it.
type transport struct {
	callers int
	serve   func(*product.Sandbox, context.Context, string, ...string) (*product.Server, error)
	session func(ctx context.Context, server *product.Server, use func(*mcp.Client) error) error
}

func (s *soak) stdio(ctx context.Context) (string, error) {
	return s.load(ctx, transport{s.StdioCallers, (*product.Sandbox).Serve,
		func(_ context.Context, server *product.Server, use func(*mcp.Client) error) error {
			return use(server.Client)
		}})
}

func (s *soak) http(ctx context.Context) (string, error) {
	return s.load(ctx, transport{s.HTTPClients, (*product.Sandbox).ServeHTTP,
		func(ctx context.Context, server *product.Server, use func(*mcp.Client) error) error {
			client, err := mcp.OverHTTP(ctx, server.URL)
			if err != nil {
				return err
			}
			return errors.Join(use(client), client.Close())
		}})
}

// load compares a server after the load with one that has only answered each question once.
// It takes two, because counting a server's goroutines ends it.
func (s *soak) load(ctx context.Context, t transport) (string, error) {
	w, err := s.workload()
	if err != nil {
		return "", err
	}
	idle, err := t.exercise(ctx, w, 0, 0)
	if err != nil {
		return "", err
	}
	after, err := t.exercise(ctx, w, s.Duration, idle.files)
	if after.calls == 0 {
		return "", err
	}
	found := fmt.Sprintf("%d callers got %d right answers in %v; %s; idle and afterwards: %d and %d goroutines, %d and %d open files, %d and %d threads",
		t.callers, after.calls, s.Duration, after.memory, len(idle.goroutines), len(after.goroutines), idle.files, after.files, idle.threads, after.threads)
	return found, errors.Join(err, after.leaks(idle))
}

// A rest is the state of a server that has nothing left to do.
type rest struct {
	calls          int64
	memory         string
	files, threads int
	goroutines     []string
}

// leaks leaves threads out, as Go keeps those that it has started.
func (r rest) leaks(idle rest) error {
	var err error
	if r.files > idle.files {
		err = fmt.Errorf("%d more files are open than when idle", r.files-idle.files)
	}
	extra := slices.Clone(r.goroutines)
	for _, creator := range idle.goroutines {
		if i := slices.Index(extra, creator); i >= 0 {
			extra = slices.Delete(extra, i, i+1)
		}
	}
	if len(r.goroutines) > len(idle.goroutines) {
		slices.Sort(extra)
		err = errors.Join(err, fmt.Errorf("%d more goroutines run than when idle, started by %s", len(r.goroutines)-len(idle.goroutines), slices.Compact(extra)))
	}
	return err
}

// exercise starts a server, asks each question, loads it for the duration, and lets it come to rest.
func (t transport) exercise(ctx context.Context, w *workload, duration time.Duration, idleFiles int) (r rest, err error) {
	server, err := t.serve(w.box, ctx, w.root, "--auto-index=false")
	if err != nil {
		return r, err
	}
	for _, q := range w.questions {
		if err := q.ask(ctx, server.Client); err != nil {
			return r, errors.Join(err, server.Close())
		}
	}
	if r.calls, err = t.call(ctx, server, w.questions, time.Now().Add(duration)); err != nil {
		return rest{}, errors.Join(err, server.Close())
	}
	time.Sleep(leastRest)
	for end := time.Now().Add(mostRest); duration > 0 && proc.OpenFiles(server.PID()) > idleFiles && time.Now().Before(end); {
		time.Sleep(leastRest)
	}
	r.files, r.threads = proc.OpenFiles(server.PID()), proc.StatusOf(server.PID()).Threads
	r.memory, err = checkMemory(server)
	var dumpErr error
	if r.goroutines, dumpErr = server.Goroutines(); !errors.Is(dumpErr, product.ErrNoDump) {
		err = errors.Join(err, dumpErr)
	}
	return r, err
}

func (t transport) call(ctx context.Context, server *product.Server, questions []question, end time.Time) (int64, error) {
	var calls atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for caller := range t.callers {
		r := rand.New(rand.NewPCG(uint64(caller), 0))
		ask := func(client *mcp.Client) error {
			for i := 0; i < sessionCalls && time.Now().Before(end); i++ {
				if err := questions[r.IntN(len(questions))].ask(ctx, client); err != nil {
					return err
				}
				calls.Add(1)
			}
			return nil
		}
		group.Go(func() (err error) {
			for err == nil && time.Now().Before(end) {
				err = t.session(ctx, server, ask)
			}
			return err
		})
	}
	err := group.Wait()
	return calls.Load(), err
}
