package follow_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rapidread/rapidread/pager"
)

// A ledger checks that numbered entries arrive in order and once, and that a notice covers each
// run of them that is missing.
type ledger struct {
	*client
	next    int
	warned  bool // a notice came with or after the last entry
	notices int
	lost    int
}

func entry(n int) string { return fmt.Sprintf("entry %d %s;\n", n, strings.Repeat("x", n%40)) }

func (g *ledger) take() (more bool) {
	g.t.Helper()
	page := g.call()
	if page.Notice != "" {
		g.warned = true
		g.notices++
	}
	for row := range strings.Lines(page.Content) {
		_, line, _ := strings.Cut(strings.TrimSuffix(row, "\n"), "|")
		digits, _, _ := strings.Cut(strings.TrimPrefix(line, "entry "), " ")
		n, _ := strconv.Atoi(digits)
		switch {
		case line+"\n" != entry(n):
			continue // cut in two by a truncation, so it counts as lost
		case n < g.next:
			g.t.Fatalf("entry %d came after %d", n, g.next-1)
		case n > g.next && !g.warned:
			g.t.Fatalf("entries %d to %d were lost without a notice", g.next, n-1)
		}
		g.lost, g.next, g.warned = g.lost+n-g.next, n+1, page.Notice != ""
	}
	return page.HasMore
}

func (g *ledger) drain(written int) {
	g.t.Helper()
	for g.take() {
		continue
	}
	if g.next != written {
		g.t.Fatalf("got entries up to %d of %d", g.next, written)
	}
}

// Calls come between any two steps of the writer and the rotator.
func TestRandomInterleavings(t *testing.T) {
	checkDescriptors(t)
	for seed := range uint64(120) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 2))
			l := newLog(t, []string{"", "old\n"}[r.IntN(2)])
			g := &ledger{client: l.follow(pager.FollowRequest{MaxLines: 1 + r.IntN(6)})}
			written, doomed, copying, compressing := 0, 0, seed%2 == 0, seed%3 == 0
			step := func(suffix string) int {
				count := r.IntN(3) * r.IntN(3)
				for range count {
					l.add(suffix, entry(written))
					written++
				}
				for r.IntN(3) == 0 {
					g.take()
				}
				return count
			}
			for range 6 {
				step("")
				if copying {
					l.copy()
					doomed += step("")
					l.truncate()
				} else {
					l.rotate()
					step(".1")
				}
				if step(""); compressing {
					l.compress(".1")
				}
			}
			l.write(entry(written))
			if g.drain(written + 1); g.lost > doomed || !copying && !compressing && g.notices > 0 {
				t.Errorf("%d entries lost, %d of them unavoidably; %d notices", g.lost, doomed, g.notices)
			}
		})
	}
}

func TestALiveWriterThroughRenames(t *testing.T) {
	checkDescriptors(t)
	l := newLog(t, "")
	g := &ledger{client: l.follow(pager.FollowRequest{MaxLines: 50})}
	g.req.Wait = time.Millisecond
	var done atomic.Bool
	var writer sync.WaitGroup
	defer writer.Wait()
	written := 0
	writer.Go(func() {
		defer done.Store(true)
		write := func(suffix string, count int) {
			for range count {
				line := entry(written)
				l.add(suffix, line[:5])
				l.add(suffix, line[5:])
				written++
			}
		}
		for i := range 100 {
			write("", i%7*10)
			l.rotate()
			write(".1", i%3)
			time.Sleep(time.Duration(i%4) * time.Millisecond)
		}
	})
	for !done.Load() {
		g.take()
	}
	if g.drain(written); g.lost > 0 || g.notices > 0 {
		t.Errorf("%d entries lost, and %d notices", g.lost, g.notices)
	}
}

func TestALiveWriterUnderCopytruncate(t *testing.T) {
	checkDescriptors(t)
	l := newLog(t, "")
	g := &ledger{client: l.follow(pager.FollowRequest{MaxLines: 500})}
	var done atomic.Bool
	var others sync.WaitGroup
	defer others.Wait()
	written := 0
	others.Go(func() {
		f, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND, 0)
		l.check(err)
		defer f.Close()
		for ; !done.Load(); written++ {
			_, err := f.WriteString(entry(written))
			if l.check(err); written%50 == 0 {
				time.Sleep(100 * time.Microsecond)
			}
		}
	})
	others.Go(func() {
		defer done.Store(true)
		for i := range 40 {
			time.Sleep(time.Duration(i%5) * time.Millisecond)
			l.copyTruncate()
		}
	})
	for !done.Load() {
		g.take()
	}
	others.Wait()
	l.write(entry(written))
	g.drain(written + 1)
}
