package suite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/proc"
	"github.com/rapidread/rapidread/bench/internal/product"
	"github.com/rapidread/rapidread/bench/internal/report"
)

// A setup is one configuration of the server.
type setup struct {
	name    string
	indexed bool
	flag    string
}

var (
	indexed   = setup{report.Indexed, true, "--auto-index=true"}
	unwatched = setup{"indexed, --watch=false", true, "--watch=false"}
	unindexed = setup{report.Unindexed, false, "--auto-index=false"}
)

// A lab holds the index and the servers of one file or tree. Both are made when first needed.
type lab struct {
	*session
	path string
	tree bool

	withIndex, without *product.Sandbox
	build              time.Duration // 0 until the index is built
	servers            map[setup]*product.Server
}

func (s *session) newLab(path string, tree bool) (*lab, error) {
	l := &lab{session: s, path: path, tree: tree, servers: map[setup]*product.Server{}}
	var err1, err2 error
	l.withIndex, err1 = s.Binaries.NewSandbox(s.scratch)
	l.without, err2 = s.Binaries.NewSandbox(s.scratch)
	s.labs = append(s.labs, l)
	return l, errors.Join(err1, err2)
}

// rebuild indexes the corpus from nothing.
func (l *lab) rebuild(ctx context.Context) (sample, error) {
	if err := errors.Join(l.stopServers(), l.withIndex.Clear()); err != nil {
		return sample{}, err
	}
	l.build = 0
	usage, err := l.withIndex.Index(ctx, l.path)
	if err == nil {
		l.build = usage.Elapsed
	}
	return sample{elapsed: usage.Elapsed, peak: usage.Peak}, err
}

func (l *lab) sandbox(ctx context.Context, indexed bool) (*product.Sandbox, error) {
	if !indexed {
		return l.without, nil
	}
	if l.build == 0 {
		if _, err := l.rebuild(ctx); err != nil {
			return nil, err
		}
		return l.withIndex, errors.Join(l.warm(), l.chill())
	}
	return l.withIndex, nil
}

func (l *lab) server(ctx context.Context, s setup) (*product.Server, error) {
	box, err := l.sandbox(ctx, s.indexed)
	if server := l.servers[s]; server != nil || err != nil {
		return server, err
	}
	root := l.path
	if !l.tree {
		root = filepath.Dir(root)
	}
	server, err := box.Serve(ctx, root, s.flag)
	if err != nil {
		return nil, err
	}
	l.servers[s] = server
	if l.tree && !l.cold {
		// The first search of a tree lists it and sets up the watches. Rows are about those after it.
		_, err = server.Call(ctx, "rr.search", mcp.Args{Path: l.path, Query: corpus.AbsentID, TimeoutMS: noTimeout})
	}
	return server, err
}

func (l *lab) stopServer(s setup) error {
	server := l.servers[s]
	if server == nil {
		return nil
	}
	delete(l.servers, s)
	return server.Close()
}

func (l *lab) stopServers() error {
	var err error
	for s := range l.servers {
		err = errors.Join(err, l.stopServer(s))
	}
	return err
}

// warm is for each row anew, since some systems drop the pages that went unused for a minute.
func (l *lab) warm() error { return errors.Join(l.warmIndex(), proc.Warm(l.path)) }

// warmIndex is for each trial anew: peers keep the corpus in use, but lookups touch little of an index.
func (l *lab) warmIndex() error {
	if err := proc.Warm(l.withIndex.StateDir()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// chill, in a cold row, takes the corpus and its indexes out of memory. Servers go too, since
// the pages that they have mapped can't be dropped.
func (l *lab) chill() error {
	if !l.cold {
		return nil
	}
	return errors.Join(l.stopServers(), proc.Evict(l.path), proc.Evict(l.withIndex.StateDir()))
}

// A call makes one or more calls of a server, and adds what they return to the sample.
type call func(ctx context.Context, c client, trial int, s *sample) error

// A client is a server's session, which knows whether searches should be using an index.
type client struct {
	*mcp.Client
	indexed bool
}

// search calls a tool that searches, and makes sure that it measured what the row claims.
func (c client) search(ctx context.Context, tool string, args mcp.Args, s *sample) (*mcp.Result, error) {
	result, err := c.Call(ctx, tool, args)
	switch {
	case err != nil:
		return nil, err
	case !result.Complete:
		return nil, fmt.Errorf("%s left the search for %q incomplete", tool, args.Query)
	case c.indexed == (result.Stats.Index == "none"):
		return nil, fmt.Errorf("%s reports the index as %q", tool, result.Stats.Index)
	}
	s.addScanned(result.Stats.BytesScanned)
	return result, nil
}

func (s *sample) addScanned(n int64) {
	if s.scanned == nil {
		s.scanned = new(int64)
	}
	*s.scanned += n
}

// served times a call from before its request is written until its response is parsed.
func (l *lab) served(setup setup, call call) contender {
	return contender{name: setup.name, role: ours, run: func(ctx context.Context, trial int) (sample, error) {
		server, err := l.server(ctx, setup)
		if err != nil {
			return sample{}, err
		}
		var s sample
		server.Memory.Peak()
		start := time.Now()
		err = call(ctx, client{server.Client, setup.indexed}, trial, &s)
		s.elapsed = time.Since(start)
		s.peak = server.Memory.Peak()
		if err != nil {
			return s, errors.Join(err, l.stopServer(setup)) // for what it wrote if it died
		}
		return s, nil
	}}
}

// bothWays makes the call with and without an index.
func (l *lab) bothWays(call call) []contender {
	return []contender{l.served(indexed, call), l.served(unindexed, call)}
}

// firstCalls is bothWays for rows in which a server without an index would remember where lines
// start: that server is a new one each time.
func (l *lab) firstCalls(call call) []contender {
	pair := l.bothWays(call)
	run := pair[1].run
	pair[1].run = func(ctx context.Context, trial int) (sample, error) {
		if err := l.stopServer(unindexed); err != nil {
			return sample{}, err
		}
		return run(ctx, trial)
	}
	return pair
}
