package summary

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var placeholder = regexp.MustCompile(`‹(\w+)›`)

// fill replaces each ‹kind› in a message with a random value of that kind.
func fill(r *rand.Rand, message string) string {
	word := func() string {
		return pick(r, "al", "bo", "cy", "dun", "ek", "fi", "gor") + pick(r, "ma", "nel", "pi", "ru", "son", "tha")
	}
	return placeholder.ReplaceAllStringFunc(message, func(kind string) string {
		switch strings.Trim(kind, "‹›") {
		case "ip":
			return fmt.Sprintf("10.%d.%d.%d", r.IntN(256), r.IntN(256), r.IntN(256))
		case "hex":
			return fmt.Sprintf("%016x", r.Uint64())
		case "name":
			return word()
		case "names":
			return strings.Repeat(word()+" ", r.IntN(3)) + word()
		case "path":
			return strings.Repeat("/"+word(), 1+r.IntN(3))
		case "signed":
			return fmt.Sprint(int64(r.Uint64()))
		}
		return fmt.Sprint(r.IntN(10 << r.IntN(16)))
	})
}

// A style is one system's log. Each message is a line with placeholders, and the template it should give.
type style struct {
	name, layout string // the layout of ‹time›
	common       [][2]string
	rare         [2]string
}

var styles = []style{
	{"Apache access", "02/Jan/2006:15:04:05 -0700", [][2]string{
		{`‹ip› - - [‹time›] "GET ‹path› HTTP/1.1" 200 ‹n› "-" "‹names›"`, `<*> - - [<*>] "<*>" <*> "-" "<*>"`},
	}, [2]string{`‹ip› - - [‹time›] "POST /pay HTTP/1.1" 503 ‹n› "-" "curl/8.5.0"`, `<*> - - [<*>] "POST /pay HTTP/<*>" 503 <*> "-" "curl/<*>"`}},
	{"Apache error", "Mon Jan 02 15:04:05.000000 2006", [][2]string{
		{`[‹time›] [core:info] [pid ‹n›] [client ‹ip›:‹n›] File does not exist: /srv‹path›`, `[<*>] [core:info] [pid <*>] [client <*>] File does not exist: /srv/<*>`},
		{`[‹time›] [mpm:notice] [pid ‹n›] child ‹n› is in slot ‹n›`, `[<*>] [mpm:notice] [pid <*>] child <*> is in slot <*>`},
	}, [2]string{`[‹time›] [mpm:error] [pid ‹n›] no workers are left`, `[<*>] [mpm:error] [pid <*>] no workers are left`}},
	{"syslog", time.Stamp, [][2]string{
		{`‹time› gate sshd[‹n›]: Accepted password for ‹name› from ‹ip› port ‹n› ssh2`, `<*> gate sshd[<*>]: Accepted password for <*> from <*> port <*> ssh2`},
		{`‹time› gate sshd[‹n›]: Failed password for ‹name› from ‹ip› port ‹n› ssh2`, `<*> gate sshd[<*>]: Failed password for <*> from <*> port <*> ssh2`},
		{`‹time› gate CRON[‹n›]: (‹name›) CMD (/bin‹path› ‹names›)`, `<*> gate CRON[<*>]: (<*>) CMD (<*>)`},
	}, [2]string{`‹time› gate kernel: Out of memory: Killed process ‹n› (java)`, `<*> gate kernel: Out of memory: Killed process <*> (java)`}},
	{"JSON", time.RFC3339Nano, [][2]string{
		{`{"level":30,"time":"‹time›","user":"‹names›","trace":"‹hex›","msg":"signed in"}`, `{"level":30,"time":"<*>","user":"<*>","trace":"<*>","msg":"signed in"}`},
		{`{"level":30,"time":"‹time›","user":"‹names›","trace":"‹hex›","msg":"signed out"}`, `{"level":30,"time":"<*>","user":"<*>","trace":"<*>","msg":"signed out"}`},
		{`{"level":20,"time":"‹time›","ids":[‹n›,‹n›],"msg":"sent mail to ‹name›@example.org"}`, `{"level":20,"time":"<*>","ids":[<*>],"msg":"sent mail to <*>"}`},
	}, [2]string{`{"level":30,"time":"‹time›","user":"root","trace":"‹hex›","msg":"locked out"}`, `{"level":30,"time":"<*>","user":"root","trace":"<*>","msg":"locked out"}`}},
	{"logfmt", time.RFC3339, [][2]string{
		{`ts=‹time› level=info msg="block written" tenant=‹name› dir=‹path› took=‹n›ms`, `ts=<*> level=info msg="block written" tenant=<*> dir=<*> took=<*>`},
		{`ts=‹time› level=warn msg="slow query" tenant=‹name› query="‹names›"`, `ts=<*> level=warn msg="slow query" tenant=<*> query="<*>"`},
	}, [2]string{`ts=‹time› level=info msg="block dropped" tenant=ops dir=/old took=‹n›ms`, `ts=<*> level=info msg="block dropped" tenant=ops dir=/old took=<*>`}},
	{"HDFS", "060102 150405", [][2]string{
		{`‹time› ‹n› INFO dfs.Node$Receiver: Got block blk_‹signed› of size ‹n› from /‹ip›`, `<*> INFO dfs.Node$Receiver: Got block <*> of size <*> from /<*>`},
		{`‹time› ‹n› INFO dfs.Store: Removing block blk_‹signed› file /data‹path›/blk_‹signed›`, `<*> INFO dfs.Store: Removing block <*> file /data/<*>`},
	}, [2]string{`‹time› ‹n› WARN dfs.Node: ‹ip›:‹n›:Could not serve blk_‹signed›`, `<*> WARN dfs.Node: <*>:Could not serve <*>`}},
	{"klog", "0102 15:04:05.000000", [][2]string{
		{`I‹time› ‹n› sync.go:‹n›] "Pod started" pod="‹name›/web-‹hex›"`, `I<*> sync.go:<*>] "Pod started" pod="<*>"`},
		{`I‹time› ‹n› sync.go:‹n›] "Pod stopped" pod="‹name›/web-‹hex›"`, `I<*> sync.go:<*>] "Pod stopped" pod="<*>"`},
	}, [2]string{`E‹time› ‹n› lease.go:‹n›] lost the lease`, `E<*> lease.go:<*>] lost the lease`}},
}

// write returns count lines, of which those numbered 100 and 700 are the rare one.
func (s style) write(r *rand.Rand, count int) []string {
	at, lines := time.Date(2026, 2, 28, 23, 0, 0, 0, time.UTC), make([]string, count)
	for i := range lines {
		message := pick(r, s.common...)[0]
		if i+1 == 100 || i+1 == 700 {
			message = s.rare[0]
		}
		at = at.Add(time.Duration(r.IntN(9000)) * time.Millisecond)
		lines[i] = fill(r, strings.Replace(message, "‹time›", at.Format(s.layout), 1))
	}
	return lines
}

func TestTemplatesOfEachStyle(t *testing.T) {
	for _, s := range styles {
		t.Run(s.name, func(t *testing.T) {
			lines := s.write(rand.New(rand.NewPCG(1, 1)), 2000)
			r := summarize(Options{}, lines...)
			for _, message := range s.common {
				if r.Templates != len(s.common)+1 || !slices.ContainsFunc(r.Patterns, func(p Pattern) bool { return p.Template == message[1] }) {
					t.Fatalf("want %s among %d templates, got%s", message[1], len(s.common)+1, show(r.Patterns))
				}
			}
			checkTotal(t, r, 2000)
			for _, p := range r.Patterns {
				if p.Example != lines[p.FirstLine-1] {
					t.Errorf("%q is not line %d", p.Example, p.FirstLine)
				}
			}
			if want := (Pattern{s.rare[1], 2, "app.log", 100, 700, lines[99]}); !slices.Equal(r.Rare, []Pattern{want}) {
				t.Errorf("rare = %+v, want %+v", r.Rare, want)
			}
		})
	}
}

func TestAFewPlainWordsStayApart(t *testing.T) {
	lines := []string{"worker 1 started", "worker 2 stopped", "worker 3 paused", "worker 4 failed"}
	if r := summarize(Options{}, lines...); r.Templates != 4 {
		t.Errorf("got%s", show(r.Patterns))
	}
	r := summarize(Options{}, append(lines, "worker 5 resumed")...)
	if got, want := show(r.Patterns), "\n\tworker <*>\n\tworker <*> failed"; got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}

func TestOneOffLinesDoNotHideARareError(t *testing.T) {
	lines := slices.Repeat([]string{"INFO served"}, 5000)
	for i := range 100 {
		lines = append(lines, "INFO note"+strings.Repeat(" x", i))
	}
	r := summarize(Options{}, append(lines, "ERROR disk 1 is gone", "ERROR disk 2 is gone")...)
	if len(r.Rare) == 0 || r.Rare[len(r.Rare)-1].Template != "ERROR disk <*> is gone" {
		t.Errorf("rare =%s", show(r.Rare))
	}
}

// naiveMaskNumbers is maskNumbers a word at a time.
func naiveMaskNumbers(line []byte) (out []byte) {
	done := 0
	for _, at := range wordPattern.FindAllIndex(line, -1) {
		word := line[at[0]:at[1]]
		if first := slices.IndexFunc(word, func(c byte) bool { return is(c, digit) }); first >= 0 {
			digits := 0
			for _, c := range word[first:min(len(word), first+loadBits)] {
				digits += int(traits[c] & digit)
			}
			out, done = appendNumber(append(out, line[done:at[0]]...), word, digits), at[1]
		}
	}
	return append(out, line[done:]...)
}

var wordPattern = regexp.MustCompile(`\w([\w.+@%-]*\w)?`)

func TestBitmapsMaskAsAWordByWordLoopDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	var m masker
	for range 5000 {
		var line []byte
		for range r.IntN(2 << r.IntN(7)) {
			line = append(line, pick(r, "7", "503", "a", "x", "_", " ", " ", ".", "-", ":", "=", "é", `"level":`, strings.Repeat("w", 60))...)
		}
		if got, want := m.maskNumbers(nil, line), naiveMaskNumbers(line); string(got) != string(want) {
			t.Fatalf("%q is masked as %q, want %q", line, got, want)
		}
	}
}
