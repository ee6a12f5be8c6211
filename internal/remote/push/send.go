package push

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/read/cursor"
	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

const (
	// requestBytes is about the size of one request, and parallelRequests how many are on their way.
	requestBytes     = 4 << 20
	parallelRequests = 3
	requestTimeout   = 2 * time.Minute

	// maxLineBytes is a little under the longest JSON line that a server takes by default. A longer
	// one would also lose the lines after it.
	maxLineBytes = 250 << 10
)

// quietTime is how long a file must have been left alone before a last entry that may be
// unfinished is sent. Tests shorten it.
var quietTime = 2 * time.Second

// A sender is the collector that sends the entries of one file.
type sender struct {
	*pusher
	ctx      context.Context
	file     *file
	state    *progress
	tally    *tally
	lookUp   bool // the cluster holds some of the file's entries
	requests *errgroup.Group
	onChunk  func(textBytes int64)

	queue []encodedEntry
	bytes int
	// unterminated says that the last line so far has no line break.
	unterminated bool
}

// send sends the entries of f that the cluster lacks. done and total are for Progress.
func (p *pusher) send(ctx context.Context, f *file, t *tally, done, total int64) error {
	state, known := p.progress[f.key()]
	if !known || f.stamp.Size < state.stamp.Size {
		state = new(progress)
		p.progress[f.key()] = state
	}
	state.stamp, state.pending, p.files[f.fingerprint] = f.stamp, true, true
	scope, err := p.engine.OpenScope(ctx, api.Request{Path: f.path, Timezone: p.Timezone, Extra: api.Extra{Scope: api.ScopeEntry}})
	if fault.HintOf(err) == fault.Missing {
		return nil // the next pass finds it under its new name
	}
	if err != nil {
		return err
	}
	defer scope.Close()
	s := &sender{pusher: p, file: f, state: state, tally: t, lookUp: state.next == 0 && t.files[f.fingerprint].expected > 0}
	s.requests, s.ctx = errgroup.WithContext(ctx)
	s.requests.SetLimit(parallelRequests)
	s.onChunk = func(textBytes int64) {
		if p.Progress != nil {
			p.Progress(done+min(textBytes, f.stamp.Size), total)
		}
	}
	if state.resume.Number > 0 {
		scope.StopAt(pipeline.Position{Where: pipeline.Within, Mark: cursor.Mark{Offset: state.resume.Offset}, Line: state.resume.Number})
	}
	// It may have been replaced, or truncated and written again, since its fingerprint was taken.
	err = scope.WithFile("", f.stamp.ID, func(open *pipeline.File) error {
		again := *f
		if err := p.fingerprint(ctx, &again, open.Text); err != nil || again.fingerprint != f.fingerprint {
			return fault.ErrChanged
		}
		return nil
	})
	if err == nil {
		err = pipeline.Run(scope, s)
	}
	if failure := s.requests.Wait(); failure != nil || errors.Is(err, fault.ErrChanged) {
		*state = progress{stamp: f.stamp, pending: true}
		return failure
	}
	if report := scope.FinalReport(); err == nil && !report.Complete && !state.pending {
		p.fail(report.Notice)
	}
	return err
}

func (*sender) Needs() pipeline.Needs {
	return pipeline.Needs{Entries: true, Text: true, Streams: true}
}

func (s *sender) ScanChunk(ctx context.Context, c *pipeline.Chunk) []encodedEntry {
	e := newEncoder(s.host, s.file, len(c.Body))
	for selected := range c.Entries(ctx) {
		e.add(selected.Entry)
	}
	return e.entries
}

func (s *sender) Merge(c *pipeline.Chunk, entries []encodedEntry) (pipeline.Step, error) {
	for _, e := range entries {
		e.line += c.FirstLine
		if e.offset >= s.state.next {
			s.queue, s.bytes = append(s.queue, e), s.bytes+len(e.json)
		}
	}
	s.unterminated = c.Long != nil && !c.Long.Terminated() || c.Long == nil && c.Body[len(c.Body)-1] != '\n'
	s.onChunk(c.Next())
	if s.bytes < requestBytes || len(s.queue) < 2 {
		return pipeline.Continue, nil
	}
	return pipeline.Continue, s.flush(len(s.queue) - 1)
}

// EndFile holds back a last entry that may yet get more text, since it could not be sent again.
func (s *sender) EndFile(f *pipeline.File) (pipeline.Step, error) {
	busy := time.Since(time.Unix(0, f.Text.Stamp().MtimeNS)) < quietTime
	damaged := f.Text.Damage() != nil
	s.state.pending = busy && (damaged || len(s.queue) > 0 && (s.Follow || s.unterminated))
	if len(s.queue) > 0 && (s.state.pending || damaged && s.unterminated || s.Follow && s.unterminated && !s.file.rotated && f.Text.Format().Plain()) {
		return pipeline.Continue, s.flush(len(s.queue) - 1)
	}
	return pipeline.Continue, s.flush(len(s.queue))
}

// flush sends those of the first n queued entries that the cluster lacks.
func (s *sender) flush(n int) error {
	if n == 0 {
		return nil
	}
	entries, count := s.queue[:n], s.tally.files[s.file.fingerprint]
	present, err := s.presentIDs(entries[0].offset, entries[n-1].offset)
	if err != nil {
		return err
	}
	body := make([]byte, 0, s.bytes+n*len(`,"rr.line":"1000000000"}`))
	for _, e := range entries {
		switch {
		case len(e.json) > maxLineBytes:
			s.fail(fmt.Sprintf("%s:%d: not sent, since with its fields it is over the %d KiB that VictoriaLogs takes", s.file.path, e.line, maxLineBytes>>10))
		case present[string(e.id)]:
			s.result.Present++
		default:
			body = append(append(body, e.json...), `,"`+vl.LineField+`":"`...)
			body = append(strconv.AppendInt(body, e.line, 10), "\"}\n"...)
			s.result.Sent, count.expected, count.unverified = s.result.Sent+1, count.expected+1, true
			s.tally.earliest, s.tally.latest = min(s.tally.earliest, e.instant), max(s.tally.latest, e.instant)
		}
	}
	last := entries[n-1]
	s.state.resume, s.state.next = lines.Position{Offset: last.offset, Number: last.line}, last.offset+1
	s.queue, s.bytes = append(s.queue[:0], s.queue[n:]...), 0
	if len(body) > 0 {
		s.requests.Go(func() error {
			ctx, cancel := context.WithTimeout(s.ctx, requestTimeout)
			defer cancel()
			return s.client.Insert(ctx, body)
		})
	}
	return s.ctx.Err()
}

// presentIDs returns the ids that the cluster has of the entries between two offsets, both included.
func (s *sender) presentIDs(from, to int64) (ids map[string]bool, err error) {
	if !s.lookUp {
		return nil, nil
	}
	ids = map[string]bool{}
	query := fmt.Sprintf("{%s=%s} %s:range[%d, %d] | fields %s",
		vl.Quote(vl.FileField), vl.Quote(s.file.fingerprint), vl.Quote(vl.OffsetField), from, to, vl.Quote(vl.IDField))
	err = s.client.Query(s.ctx, query, func(row vl.Row) bool {
		ids[string(row.Get(vl.IDField))] = true
		return true
	})
	return ids, err
}
