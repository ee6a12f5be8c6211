package follow_test

import (
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/pager"
)

var renameCases = map[string]func(l *log, c *client, n string){
	"the rest of the old file comes first": func(l *log, c *client, n string) {
		l.write("a\n")
		l.rotate()
		l.write("b\n")
		c.expect(n + "|a 1|b +rotated")
	},
	"a writer that is slow to reopen": func(l *log, c *client, n string) {
		l.rotate()
		c.expect("+rotated")
		l.add(".1", "la")
		c.expect("")
		l.add(".1", "te\n")
		c.expect(n + "|late")
		l.write("b\n")
		c.expect("1|b")
	},
	"no new file yet": func(l *log, c *client, n string) {
		l.write("a\n")
		l.move("", ".1")
		c.expect(n + "|a")
		l.write("b\n")
		c.expect("1|b +rotated")
	},
	"an unterminated last line": func(l *log, c *client, n string) {
		l.write("cut")
		l.rotate()
		l.write("b\n")
		c.expect(n + "|cut 1|b +rotated")
	},
	"the rotation is told with its first line": func(l *log, c *client, n string) {
		l.write("a\n")
		l.rotate()
		l.write("b\n")
		c.req.MaxLines = 1
		c.expect(n + "|a +more")
		c.expect("1|b +rotated")
	},
	"several rotations, one of them empty": func(l *log, c *client, n string) {
		for _, content := range []string{"a\n", "", "b\n"} {
			l.write(content)
			l.rotate()
		}
		l.write("c\n")
		c.expect(n + "|a 1|b 1|c +rotated")
	},
	"numbers that count upwards": func(l *log, c *client, n string) {
		l.write("a\n")
		l.move("", ".1")
		l.write("b\n")
		l.move("", ".2")
		l.write("c\n")
		c.expect(n + "|a 1|b 1|c +rotated")
	},
	"dated names": func(l *log, c *client, n string) {
		l.write("a\n")
		l.move("", "-20261231")
		l.write("b\n")
		l.move("", "-20270101")
		l.write("c\n")
		c.expect(n + "|a 1|b 1|c +rotated")
	},
	"any other name": func(l *log, c *client, n string) {
		l.write("a\n")
		l.move("", "book")
		l.write("b\n")
		c.expect(n + "|a 1|b +rotated")
	},
	"the old file is removed": func(l *log, c *client, _ string) {
		l.write("a\n")
		l.rotate()
		l.write("b\n")
		l.remove(".1")
		c.expect("1|b +rotated +notice")
	},
	"the log is removed and comes back": func(l *log, c *client, _ string) {
		l.remove("")
		c.expect("+rotated +notice")
		c.expect("")
		l.write("b\n")
		c.expect("1|b")
	},
	"a file in between is removed": func(l *log, c *client, n string) {
		l.write("a\n")
		l.rotate()
		c.expect(n + "|a +rotated")
		l.write("lost\n")
		l.rotate()
		l.write("c\n")
		l.remove(".1")
		c.expect("1|c +rotated +notice")
	},
	"a file in between is damaged": func(l *log, c *client, n string) {
		l.write("a\n")
		l.rotate()
		l.rotate()
		l.write("c\n")
		archive := gzipped("b\n")
		l.add(".1.gz", archive[:len(archive)-4])
		l.remove(".1")
		c.expect(n + "|a 1|b 1|c +rotated +notice")
	},
}

var copyCases = map[string]func(l *log, c *client, n string){
	"the rest comes from the copy": func(l *log, c *client, n string) {
		l.write("a\n")
		l.copyTruncate()
		l.write("a longer line than all before\n")
		c.expect(n + "|a 1|a longer line than all before +rotated +notice")
	},
	"a copy before its truncation": func(l *log, c *client, n string) {
		l.write("a\n")
		l.copy()
		c.expect(n + "|a")
		l.truncate()
		c.expect("+rotated +notice")
		c.expect("")
		l.write("b\n")
		c.expect("1|b")
	},
	"a copy that stops short of the place": func(l *log, c *client, n string) {
		l.write("a")
		l.copy()
		l.write("b\n")
		c.expect(n + "|ab")
		l.truncate()
		l.write("c\n")
		l.copyTruncate()
		l.write("d\n")
		c.expect("1|c 1|d +rotated +notice")
	},
	"each truncation gets its notice": func(l *log, c *client, n string) {
		for _, content := range []string{"a\n", "b\n"} {
			l.write(content)
			l.copyTruncate()
		}
		l.write("c\n")
		c.req.MaxLines = 1
		c.expect(n + "|a +more")
		c.expect("1|b +more +rotated +notice")
		c.expect("1|c +rotated +notice")
	},
	"a writer that keeps its offset": func(l *log, c *client, n string) {
		l.write("a\n")
		l.copyTruncate()
		l.write(strings.Repeat("\x00", 700<<10) + "b\n")
		c.expect(n + "|a 1|b +rotated +notice")
	},
}

// Each case runs on a log that has a line, and on an empty one, whose place no text marks.
// Its n is the number of the first new line.
func TestRotation(t *testing.T) {
	checkDescriptors(t)
	for scheme, cases := range map[string]map[string]func(*log, *client, string){"rename": renameCases, "copy": copyCases} {
		for name, run := range cases {
			for content, n := range map[string]string{"": "1", "old\n": "2"} {
				t.Run(scheme+"/"+name+"/line "+n, func(t *testing.T) {
					l := newLog(t, content)
					c := l.follow(pager.FollowRequest{})
					run(l, c, n)
					c.expect("")
				})
			}
		}
	}
}

func TestCompressedGenerations(t *testing.T) {
	for content, n := range map[string]string{"": "1", "old\n": "2"} {
		l := newLog(t, "ancient\n")
		l.rotate()
		l.write(content)
		c := l.follow(pager.FollowRequest{})
		for _, content := range []string{"a\n", "b\n"} {
			l.write(content)
			l.rotate()
		}
		l.write("c\n")
		for _, suffix := range []string{".3", ".2", ".1"} {
			l.compress(suffix)
		}
		c.expect(n + "|a 1|b 1|c +rotated")
		c.expect("")
	}
}

func TestTruncationWithoutACopyRepeatsNoOlderFile(t *testing.T) {
	l := newLog(t, "header\nancient\n")
	l.rotate()
	l.write("header\nold\n")
	c := l.follow(pager.FollowRequest{})
	l.truncate()
	c.expect("+rotated +notice")
	c.expect("")
	l.write("header\nnew\n")
	c.expect("1|header 2|new")
}

func TestAReplacementThatKeepsTheLinesIsNoRotation(t *testing.T) {
	l := newLog(t, "old\n")
	c := l.follow(pager.FollowRequest{})
	l.add("~", "old\nnew\n")
	l.move("~", "")
	c.expect("2|new")
}

func TestALinkThatMovesOn(t *testing.T) {
	l := newLog(t, "")
	l.add("-1", "old\n")
	point := func(suffix string) {
		l.remove("")
		must.Symlink(t, l.path+suffix, l.path)
	}
	point("-1")
	c := l.follow(pager.FollowRequest{})
	l.add("-1", "a\n")
	l.add("-2", "b\n")
	point("-2")
	c.expect("2|a 1|b +rotated")
}
