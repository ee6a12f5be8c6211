package read_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/read"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/pager"
)

// settle waits until the file's stamp can be trusted.
func settle(t testing.TB, path string) {
	t.Helper()
	f, err := osfile.Open(path)
	must.OK(t, err)
	defer f.Close()
	must.OK(t, f.Stamp().Settle(t.Context(), time.Now()))
}

// A fakeIndex knows every seventh line of the text that it was last given.
type fakeIndex struct {
	starts  []lines.Position
	touches atomic.Int64
}

func (x *fakeIndex) learn(content string) {
	x.starts = nil
	at := lines.Position{Number: 1}
	for line := range strings.Lines(content) {
		if at.Number%7 == 0 {
			x.starts = append(x.starts, at)
		}
		at = lines.Position{Offset: at.Offset + int64(len(line)), Number: at.Number + 1}
	}
}

func (x *fakeIndex) Checkpoint(_ *source.Text, line int64) (lines.Position, bool) {
	if n := min(line/7, int64(len(x.starts))); n > 0 {
		return x.starts[n-1], true
	}
	return lines.Position{}, false
}

func (x *fakeIndex) NoteUse(*source.Text)                              { x.touches.Add(1) }
func (x *fakeIndex) FindCopy(*osfile.File, string) (source.Copy, bool) { return source.Copy{}, false }

func TestLinesAgreeWithANaiveReaderThroughChanges(t *testing.T) {
	for seed := range uint64(30) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 4))
			shrink(t, 4<<r.IntN(5))
			index := new(fakeIndex)
			p := newPager(t, pager.Options{CacheBytes: []int64{0, 1, 400}[r.IntN(3)]})
			read.Unwrap(p).SetIndex(index)
			content := []string{"", "\uFEFF"}[r.IntN(2)] + randomLog(r, r.IntN(400))
			path := save(t, content)
			rewrite := func(to, with string) {
				content = with
				index.learn("")
				must.OK(t, os.WriteFile(to, []byte(content), 0o600))
			}
			for range 12 {
				switch r.IntN(9) {
				case 0, 1, 2:
					added := randomLog(r, r.IntN(100))
					content += added
					appendTo(t, path, added)
				case 3:
					rewrite(path, randomLog(r, r.IntN(400)))
				case 4: // the same size, and other lines
					rewrite(path, strings.Replace(content, "word ", "wo\nd ", 1))
				case 5:
					rewrite(path+".new", randomLog(r, r.IntN(400)))
					must.OK(t, os.Rename(path+".new", path))
				case 6:
					must.OK(t, os.Rename(path, path+"1"))
					path += "1"
				case 7:
					index.learn(content)
				default:
					settle(t, path)
				}
				rows := naiveRows(content)
				for range 3 {
					checkLines(t, p, path, rows, 1+r.IntN(len(rows)+3), 1+r.IntN(9))
				}
			}
		})
	}
}

// spansCounted returns how many spans are counted for the first time while work runs.
func spansCounted(work func()) int64 {
	before := read.SpansMade()
	work()
	return read.SpansMade() - before
}

func TestCountingIsDoneOnce(t *testing.T) {
	shrink(t, 16)
	content := strings.Repeat("a line of the log\n", 20_000)
	path := save(t, content)
	settle(t, path)
	tail := func(p *pager.Pager, total int64) func() {
		return func() {
			if page, err := p.Tail(t.Context(), pager.TailRequest{Path: path}); err != nil || *page.TotalLines != total {
				t.Errorf("got %+v, %v", page, err)
			}
		}
	}
	whole := spansCounted(tail(newPager(t, pager.Options{}), 20_000))

	p := newPager(t, pager.Options{})
	if got := spansCounted(func() {
		var callers sync.WaitGroup
		for range 16 {
			callers.Go(tail(p, 20_000))
		}
		callers.Wait()
	}); got != whole || whole < 20 {
		t.Errorf("16 first reads counted %d spans, and one counts %d", got, whole)
	}

	appendTo(t, path, content[:18*100])
	if got := spansCounted(tail(p, 20_100)); got != 1 {
		t.Errorf("an append made %d spans", got)
	}
	must.OK(t, os.Rename(path, path+".1"))
	path += ".1"
	if got := spansCounted(tail(p, 20_100)); got != 0 {
		t.Errorf("a rename made %d spans", got)
	}

	index := new(fakeIndex)
	index.learn(content + content[:18*100])
	p = newPager(t, pager.Options{})
	read.Unwrap(p).SetIndex(index)
	if got := spansCounted(tail(p, 20_100)); got != 0 || index.touches.Load() != 1 {
		t.Errorf("with an index, %d spans and %d touches", got, index.touches.Load())
	}
}

func TestCancelledCallersDoNotFailOthers(t *testing.T) {
	shrink(t, 16)
	p, path := newPager(t, pager.Options{}), save(t, strings.Repeat("a line of the log\n", 50_000))
	settle(t, path)
	var callers sync.WaitGroup
	for i := range 16 {
		callers.Go(func() {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if i%2 == 0 {
				defer time.AfterFunc(time.Duration(i)*100*time.Microsecond, cancel).Stop()
			}
			page, err := p.Tail(ctx, pager.TailRequest{Path: path})
			if err == nil && *page.TotalLines != 50_000 || err != nil && (i%2 == 1 || !errors.Is(err, context.Canceled)) {
				t.Errorf("caller %d got %+v, %v", i, page, err)
			}
		})
	}
	callers.Wait()
}

func TestReadsOfAGrowingFileAreConsistent(t *testing.T) {
	shrink(t, 16)
	p, path := newPager(t, pager.Options{}), save(t, "1\n")
	var done atomic.Bool
	var callers sync.WaitGroup
	defer callers.Wait()
	defer done.Store(true)
	for range 3 {
		callers.Go(func() {
			for !done.Load() {
				page, err := p.Tail(t.Context(), pager.TailRequest{Path: path, MaxLines: 2})
				if err != nil {
					t.Error(err)
					return
				}
				// Each line is its own number. The last may be half written.
				if n := strconv.FormatInt(page.StartLine, 10); !strings.HasPrefix(page.Content+"\n", n+"|"+n+"\n") {
					t.Errorf("got %q", page.Content)
					return
				}
			}
		})
	}
	for n := 2; n < 5000; n++ {
		appendTo(t, path, strconv.Itoa(n)+"\n")
	}
}

func TestAClosedPagerStillAnswers(t *testing.T) {
	shrink(t, 16)
	content := strings.Repeat("a line of the log\n", 1000)
	p, path := newPager(t, pager.Options{}), save(t, content)
	checkLines(t, p, path, naiveRows(content), 500, 2)
	p.Close()
	checkLines(t, p, path, naiveRows(content), 700, 2)
}
