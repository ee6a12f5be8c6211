package follow_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/pager"
)

// linkedLogs returns two logs in directories of their own, a client that follows the first through
// a link, and a function that repoints the link. The link is to the directory or to the file.
func linkedLogs(t *testing.T, toDirectory bool) (old, next *log, c *client, point func(*log)) {
	old, next = newLog(t, "old\n"), newLog(t, "")
	link := filepath.Join(t.TempDir(), "current")
	followed := &log{t: t, path: link}
	if toDirectory {
		followed.path = filepath.Join(link, "app.log")
	}
	point = func(l *log) {
		target := l.path
		if toDirectory {
			target = filepath.Dir(target)
		}
		_ = os.Remove(link) // it is missing at first
		must.Symlink(t, target, link)
	}
	point(old)
	return old, next, followed.follow(pager.FollowRequest{MaxLines: 3}), point
}

func TestARepointedLinkLosesNoLine(t *testing.T) {
	for name, steps := range map[string]func(old, next *log, c *client, point func(*log)){
		"a last line": func(old, next *log, c *client, point func(*log)) {
			old.write("last\nunterminated")
			next.write("new\n")
			point(next)
			c.expect("2|last 3|unterminated 1|new +rotated")
		},
		"the writer lags": func(old, next *log, c *client, point func(*log)) {
			point(next)
			old.write("a\n")
			c.expect("2|a")
			old.write("b\n")
			next.write("new\n")
			c.expect("3|b 1|new +rotated")
		},
		"more than a page": func(old, next *log, c *client, point func(*log)) {
			old.write("a\nb\nc\n")
			next.write("new\n")
			point(next)
			c.expect("2|a 3|b 4|c +more +rotated")
			c.expect("1|new")
		},
		"a rotation first": func(old, next *log, c *client, point func(*log)) {
			old.write("a\nb\nc\n")
			old.rotate()
			old.write("d\n")
			next.write("new\n")
			point(next)
			c.expect("2|a 3|b 4|c +more")
			c.expect("1|d 1|new +rotated")
		},
		"the old directory is removed": func(old, next *log, c *client, point func(*log)) {
			next.write("new\n")
			point(next)
			old.check(os.RemoveAll(filepath.Dir(old.path)))
			c.expect("1|new +rotated +notice")
		},
		"the log moves with the link": func(old, next *log, c *client, point func(*log)) {
			old.write("a\n")
			old.check(os.Rename(old.path, next.path))
			point(next)
			c.expect("2|a")
		},
	} {
		t.Run(name, func(t *testing.T) {
			checkDescriptors(t)
			for _, toDirectory := range []bool{true, false} {
				old, next, c, point := linkedLogs(t, toDirectory)
				steps(old, next, c, point)
				c.expect("")
				next.write("later\n")
				if page := c.call(); page.LinesReturned != 1 || page.Rotated {
					t.Errorf("then got %+v", page)
				}
			}
		})
	}
}
