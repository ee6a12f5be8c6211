package follow_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/rapidread/rapidread/pager"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A log is a file, a writer and a rotator. Its methods may run on any one goroutine.
type log struct {
	t       *testing.T
	path    string
	rotated int
}

func newLog(t *testing.T, content string) *log {
	l := &log{t: t, path: filepath.Join(t.TempDir(), "app.log")}
	l.add("", content)
	return l
}

func (l *log) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Error(err)
	}
}

// add appends to the file whose name is the log's and then suffix.
func (l *log) add(suffix, content string) {
	f, err := os.OpenFile(l.path+suffix, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	l.check(err)
	_, err = f.WriteString(content)
	l.check(err)
	l.check(f.Close())
}

func (l *log) write(content string) { l.add("", content) }
func (l *log) move(from, to string) { l.check(os.Rename(l.path+from, l.path+to)) }
func (l *log) remove(suffix string) { l.check(os.Remove(l.path + suffix)) }
func (l *log) truncate()            { l.check(os.Truncate(l.path, 0)) }

func (l *log) read(suffix string) string {
	b, err := os.ReadFile(l.path + suffix)
	l.check(err)
	return string(b)
}

// shift frees the name app.log.1, as logrotate does.
func (l *log) shift() {
	for n := l.rotated; n > 0; n-- {
		for _, form := range []string{".%d", ".%d.gz"} {
			if err := os.Rename(l.path+fmt.Sprintf(form, n), l.path+fmt.Sprintf(form, n+1)); !os.IsNotExist(err) {
				l.check(err)
			}
		}
	}
	l.rotated++
}

func (l *log) rotate() {
	l.shift()
	l.move("", ".1")
	l.write("")
}

func (l *log) copy() {
	l.shift()
	l.add(".1", l.read(""))
}

func (l *log) copyTruncate() {
	l.copy()
	l.truncate()
}

func (l *log) compress(suffix string) {
	l.add(suffix+".gz", gzipped(l.read(suffix)))
	l.remove(suffix)
}

func gzipped(s string) string {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.HuffmanOnly)
	_, _ = w.Write([]byte(s))
	_ = w.Close()
	return b.String()
}

// A client follows a log with a new Pager for each call, so only the cursor carries state.
type client struct {
	t   *testing.T
	req pager.FollowRequest
}

func (l *log) follow(req pager.FollowRequest) *client {
	l.t.Helper()
	req.Path = l.path
	c := &client{l.t, req}
	c.expect("")
	c.req = pager.FollowRequest{Cursor: c.req.Cursor, MaxLines: req.MaxLines, MaxLineBytes: req.MaxLineBytes}
	return c
}

func (c *client) call() *pager.NewLines {
	c.t.Helper()
	p, _ := pager.New(pager.Options{})
	defer p.Close()
	page, err := p.Follow(c.t.Context(), c.req)
	if err != nil {
		c.t.Fatal(err)
	}
	c.req.Cursor = page.Cursor
	return page
}

// expect checks the next page: its rows, and then any of +more, +rotated and +notice.
func (c *client) expect(want string) {
	c.t.Helper()
	page := c.call()
	got := strings.ReplaceAll(page.Content, "\n", " ")
	for _, flag := range []struct {
		name string
		set  bool
	}{{" +more", page.HasMore}, {" +rotated", page.Rotated}, {" +notice", page.Notice != ""}} {
		if flag.set {
			got += flag.name
		}
	}
	if got = strings.TrimSpace(got); got != want {
		c.t.Fatalf("got %.300q, want %q; notice %q", got, want, page.Notice)
	}
}

// checkDescriptors fails the test if it ends with more open files than it has now.
func checkDescriptors(t *testing.T) {
	if runtime.GOOS != "linux" {
		return
	}
	count := func() int {
		entries, _ := os.ReadDir("/proc/self/fd")
		return len(entries)
	}
	before := count()
	t.Cleanup(func() {
		if after := count(); after > before {
			t.Errorf("%d descriptors leaked", after-before)
		}
	})
}
