package follow_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
	"github.com/rapidread/rapidread/pager"
)

func TestTenLinesFourAtATime(t *testing.T) {
	l := newLog(t, "old\n")
	c := l.follow(pager.FollowRequest{MaxLines: 4})
	l.write("a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n")
	c.expect("2|a 3|b 4|c 5|d +more")
	c.expect("6|e 7|f 8|g 9|h +more")
	c.expect("10|i 11|j")
	c.expect("")
	l.write("k\nl\nm\nn\nhalf")
	c.expect("12|k 13|l 14|m 15|n")
}

func TestAHalfWrittenLineWaits(t *testing.T) {
	for old, number := range map[string]string{"": "1", "\uFEFF": "1", "old\r\n": "2"} {
		l := newLog(t, old+"sta")
		c := l.follow(pager.FollowRequest{})
		l.write("rt \xE7\x95")
		c.expect("")
		l.write("\x8C\r")
		c.expect("")
		l.write("\nnext")
		c.expect(number + "|start 界")
	}
}

func TestACursorCanBeUsedAgain(t *testing.T) {
	l := newLog(t, "old\n")
	c := l.follow(pager.FollowRequest{})
	again := *c
	l.write("a\n")
	c.expect("2|a")
	again.expect("2|a")
}

func TestQuery(t *testing.T) {
	l := newLog(t, "error before\n")
	literal := l.follow(pager.FollowRequest{Query: "Error (", MaxLines: 1})
	regex := l.follow(pager.FollowRequest{Query: `^$|k\d$`, Regex: true})
	l.write("ok1\r\nERROR (a)\n\nerror (b)\nok\nerror (half")
	literal.expect("3|ERROR (a) +more")
	literal.expect("5|error (b)")
	regex.expect("2|ok1 4|")

	l.write(")\nwarn\n")
	literal.req.Query = "warn"
	literal.expect("8|warn")
}

func TestAMatchInALongLineIsShown(t *testing.T) {
	for _, length := range []int{500, 1 << 20} {
		l := newLog(t, "")
		c := l.follow(pager.FollowRequest{Query: "needle", MaxLineBytes: 20})
		hay := strings.Repeat("x", length)
		l.write(hay + "\n" + hay + "needle" + hay + "\n")
		if got := c.call().Content; !strings.HasPrefix(got, "2|…xxxxxxxneedlexxxxxxx… [clipped") {
			t.Errorf("got %q", got)
		}
	}
}

func TestABurstThatSelectsNothingIsCrossedInSteps(t *testing.T) {
	t.Cleanup(tuning.Shrink(16))
	l := newLog(t, "old\n")
	c := l.follow(pager.FollowRequest{Query: "needle"})
	l.write(strings.Repeat("just hay\n", 10000) + "needle\n")
	c.expect("+more")
	c.expect("10002|needle")
}

func TestWait(t *testing.T) {
	l := newLog(t, "old\n")
	c := l.follow(pager.FollowRequest{Query: "yes"})
	c.req.Wait = 30 * time.Millisecond
	c.expect("")

	done := make(chan struct{})
	go func() {
		defer close(done)
		for _, step := range []func(){func() { l.write("no\n") }, l.rotate, func() { l.write("yes\n") }} {
			time.Sleep(30 * time.Millisecond)
			step()
		}
	}()
	c.req.Wait = 30 * time.Second
	c.expect("1|yes +rotated")
	<-done

	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	p, _ := pager.New(pager.Options{})
	defer p.Close()
	if _, err := p.Follow(ctx, c.req); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestBadRequests(t *testing.T) {
	l := newLog(t, "")
	p, _ := pager.New(pager.Options{})
	defer p.Close()
	for req, want := range map[pager.FollowRequest]fault.Hint{
		{}:                                      fault.Argument,
		{Path: l.path + "x"}:                    fault.Missing,
		{Path: l.path, Wait: time.Minute}:       fault.Range,
		{Path: l.path, MaxLines: 5001}:          fault.Range,
		{Path: l.path, Query: "(", Regex: true}: fault.Regex,
		{Path: l.path, Encoding: "klingon"}:     fault.Encoding,
		{Cursor: "nonsense"}:                    fault.CursorDecode,
	} {
		if _, err := p.Follow(t.Context(), req); fault.HintOf(err) != want {
			t.Errorf("%+v: got %v, want %s", req, err, want)
		}
	}
}

func TestEveryFormGivesTheCleanLines(t *testing.T) {
	sample := texttest.Sample(203)
	all := strings.SplitAfter(string(sample), "\n")
	want := strings.ReplaceAll("201|"+all[200]+"202|"+all[201]+"203|"+all[202], "\n", " ")
	for _, form := range texttest.Forms() {
		t.Run(form.Name, func(t *testing.T) {
			before, after := form.Save([]byte(strings.Join(all[:200], ""))), form.Save(sample)
			if !strings.HasSuffix(form.Name, "newline") {
				l := newLog(t, string(before))
				c := l.follow(pager.FollowRequest{})
				l.check(os.WriteFile(l.path, after, 0o600))
				l.rotate()
				l.write("new\n")
				c.expect(want + "1|new +rotated")
			}
		})
	}
}

func TestAChangedGuessIsNoRotation(t *testing.T) {
	l := newLog(t, strings.Repeat("café crème\n", 3))
	c := l.follow(pager.FollowRequest{MaxLines: 5000})
	l.write("plain\n" + strings.Repeat("\xE9t\xE9 \xE0 No\xEBl\n", 300))
	if page := c.call(); page.Rotated || page.Notice != "" || page.LinesReturned != 301 || !strings.HasPrefix(page.Content, "4|plain\n") {
		t.Errorf("got %.300v", page)
	}
	c.expect("")
}

func TestResultsFitTheirBudget(t *testing.T) {
	const budget = 2500
	l := newLog(t, "old\n")
	c := l.follow(pager.FollowRequest{})
	c.req.MaxResultBytes = budget
	for range 3 {
		l.write(strings.Repeat("\"quoted\"\t\x1b[0m\n", 100))
		l.copyTruncate()
	}
	lines := 0
	for more := true; more; {
		page := c.call()
		if b, _ := json.Marshal(page); len(b) > budget {
			t.Fatalf("a result of %d bytes", len(b))
		}
		lines, more = lines+page.LinesReturned, page.HasMore
	}
	if lines != 300 {
		t.Errorf("got %d lines", lines)
	}
}
