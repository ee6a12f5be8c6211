// Package tools declares the server's tools and runs calls to them. It takes arguments as JSON
// and returns results as JSON, and knows nothing of the protocol that carries them.
package tools

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/mcp/args"
	"github.com/rapidread/rapidread/internal/read"
	"github.com/rapidread/rapidread/internal/remote"
	"github.com/rapidread/rapidread/internal/store"
)

// instructions tell a model which tool to pick.
const instructions = `Rapidread reads and searches files of any size, and whole directory trees, in small pages. ` +
	`It needs no set-up, always sees the latest writes, and reads compressed and non-UTF-8 files as text. It never changes a file.
Search first and read second: never page through a large file to find something.
- Find text in a tree or a file: rr.search. In one file, with the lines around each match: rr.search_then_page.
- Don't yet know what to look for in a log: rr.summarize, narrowed with since and until. Then rr.search with records for whole stack traces.
- Why slow or failing: rr.summarize with where or level and contrast names what those entries share; with baseline, which messages are new.
- How many, how slow, by what, since when: rr.stats, on the fields that rr.summarize lists. Then rr.search with where.
- Known lines or times: rr.read_lines. The end of a log: rr.read_tail. Lines as they arrive: rr.follow.
- The rest of a clipped line, or binary data: rr.read_bytes. A whole file in order: rr.make_cursor, then rr.read_next.
- Files by name or glob, or an overview of a tree: rr.files. A definition, or the outline of a source file: rr.symbols.
- A small file or a directory listing: read.
If has_more is true or complete is false, you have not seen everything: continue with cursor or next_from_line. Heed notice and skipped.`

// MinResponseBytes is the least Options.MaxResponseBytes that leaves room for a result's fields.
const MinResponseBytes = 1024

// Options configure a Set. Every number must be positive.
type Options struct {
	Workspace workspace.Config
	Index     store.Options
	Watch     bool
	Remote    remote.Options

	MaxResponseBytes int
	// FitClients lowers MaxResponseBytes, for each call, to what its client can show.
	FitClients bool

	// The read tool's settings.
	MaxReadLines, MaxSearchResults int
	DefaultPattern                 string

	Log *slog.Logger
}

// A Set is all the tools and the state that they share. It is safe for concurrent use.
type Set struct {
	opt    Options
	roots  atomic.Pointer[roots]
	store  *store.Store
	pager  *read.Pager
	engine *engine.Engine
	remote *remote.Searcher
	lanes  lanes
}

// Open prepares the tools. It reads none of the workspace's files.
func Open(opt Options) (_ *Set, err error) {
	s := &Set{opt: opt, lanes: newLanes()}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	s.remote, err = remote.New(opt.Remote)
	if err != nil {
		return nil, err
	}
	s.store, err = store.Open(opt.Index)
	if err != nil {
		return nil, err
	}
	s.opt.Workspace.Hidden = []string{s.store.Dir()}
	files, err := workspace.New(s.opt.Workspace)
	if err != nil {
		return nil, err
	}
	s.roots.Store(&roots{files: files})
	s.pager, err = read.New(read.Options{Index: s.store})
	if err != nil {
		return nil, err
	}
	s.engine, err = engine.New(engine.Options{Index: s.store, Pager: s.pager, Watch: opt.Watch})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Close stops background work and frees the watches.
func (s *Set) Close() {
	if s.remote != nil {
		s.remote.Close()
	}
	if s.engine != nil {
		s.engine.Close()
	}
	if s.pager != nil {
		s.pager.Close()
	}
	if s.store != nil {
		if err := s.store.Close(); err != nil {
			s.opt.Log.Warn("cannot close the index", "error", err)
		}
	}
}

// A Tool is what a client is told of one.
type Tool struct {
	Name, Description, Schema string

	run func(c *call, arguments string) (string, error)
}

// declare makes a tool of a function whose argument struct yields both schema and parser.
func declare[A, R any](name, description string, handle func(*call, *A) (R, error)) Tool {
	spec := args.Declare[A]()
	run := func(c *call, arguments string) (string, error) {
		a, err := spec.Parse(arguments)
		if err != nil {
			return "", err
		}
		return runWithinLimit(c, func() (R, error) { return handle(c, a) })
	}
	return Tool{Name: name, Description: description, Schema: spec.Schema(), run: run}
}

var all = []Tool{
	statTool, readBytesTool, makeCursorTool, readNextTool, readLinesTool, readTailTool, followTool,
	searchThenPageTool, searchTool, filesTool, symbolsTool, summarizeTool, statsTool, readTool, indexTool,
}

// List returns every tool.
func (s *Set) List() []Tool { return all }

// A Call asks for one tool to be run.
type Call struct {
	Name      string // with its dot
	Arguments string // valid JSON, or ""
	// ClientBytes is the longest result that the client shows whole, or 0 if that is not known.
	ClientBytes int
	// Progress, if set, is told how far a long call has come.
	Progress func(done, total int64)
}

// A Reply is the outcome of a Call.
type Reply struct {
	Text   string // one compact JSON object
	Failed bool

	ticket ticket
}

// Release lets other calls use the memory set aside for this one. Call it once the text is sent.
func (r *Reply) Release() { r.ticket.release() }

// A call is a Call in progress.
type call struct {
	*Set
	opt Options // the Set's, with MaxResponseBytes for this call's client
	// The roots as they were when the call began.
	files     *workspace.Workspace
	readFiles *workspace.Workspace // the narrower one of the read tool

	ctx      context.Context
	progress func(done, total int64)
	budget   int // the bytes that the result may take
	ticket   ticket
	resume   func() // lets background builds go on

	askedRemote bool
}

// Call runs a tool. Every failure, a panic included, becomes a Reply.
func (s *Set) Call(ctx context.Context, request Call) (reply Reply) {
	growStack(0)
	began := s.roots.Load()
	c := &call{Set: s, opt: s.opt, files: began.files, readFiles: began.files.ForRead(), ctx: ctx, progress: request.Progress}
	if s.opt.FitClients && request.ClientBytes > 0 {
		c.opt.MaxResponseBytes = min(s.opt.MaxResponseBytes, request.ClientBytes)
	}
	c.budget = c.opt.MaxResponseBytes
	var err error
	defer func() {
		if c.resume != nil {
			c.resume()
		}
		if cause := recover(); cause != nil {
			// The value itself might hold a file's content.
			s.opt.Log.Error("tool panicked", "tool", request.Name, "type", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
			err = fault.New(fault.ReadFailed, "internal error; try the call again, and report it with the server's log")
		}
		if err == nil {
			err = s.checkRootsKept(began)
		}
		if err != nil {
			reply = Reply{Text: failureText(request, err, c.opt.MaxResponseBytes), Failed: true}
		}
		reply.ticket = c.ticket
	}()
	for i := range all {
		if all[i].Name == request.Name {
			reply.Text, err = all[i].run(c, request.Arguments)
			err = c.explainRemotePath(request, err)
			return reply
		}
	}
	err = fault.New(fault.Argument, "there is no tool %q; list the tools", request.Name)
	return reply
}
