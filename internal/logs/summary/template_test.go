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
		{`‹ip› - - [‹time›] "GET ‹path› HTTP/1.1" 200 ‹n› "-" "‹names›"`, `"GET <*>" <*> "-" "<*>"`},
	}, [2]string{`‹ip› - - [‹time›] "POST /pay HTTP/1.1" 503 ‹n› "-" "curl/8.5.0"`, `"POST /pay HTTP/<*>" 503 <*> "-" "curl/<*>"`}},
	{"Apache error", "Mon Jan 02 15:04:05.000000 2006", [][2]string{
		{`[‹time›] [core:info] [pid ‹n›] [client ‹ip›:‹n›] File does not exist: /srv‹path›`, `File does not exist: /srv/<*>`},
		{`[‹time›] [mpm:notice] [pid ‹n›] child ‹n› is in slot ‹n›`, `child <*> is in slot <*>`},
	}, [2]string{`[‹time›] [mpm:error] [pid ‹n›] no workers are left`, `no workers are left`}},
	{"syslog", time.Stamp, [][2]string{
		{`‹time› gate sshd[‹n›]: Accepted password for ‹name› from ‹ip› port ‹n› ssh2`, `Accepted password for <*> from <*> port <*> ssh2`},
		{`‹time› gate sshd[‹n›]: Failed password for ‹name› from ‹ip› port ‹n› ssh2`, `Failed password for <*> from <*> port <*> ssh2`},
		{`‹time› gate CRON[‹n›]: (‹name›) CMD (/bin‹path› ‹names›)`, `(<*>) CMD (<*>)`},
	}, [2]string{`‹time› gate kernel: Out of memory: Killed process ‹n› (java)`, `Out of memory: Killed process <*> (java)`}},
	{"JSON", time.RFC3339Nano, [][2]string{
		{`{"level":30,"time":"‹time›","user":"‹names›","trace":"‹hex›","msg":"signed in"}`, `signed in`},
		{`{"level":30,"time":"‹time›","user":"‹names›","trace":"‹hex›","msg":"signed out"}`, `signed out`},
		{`{"level":20,"time":"‹time›","ids":[‹n›,‹n›],"msg":"sent mail to ‹name›@example.org"}`, `sent mail to <*>`},
	}, [2]string{`{"level":30,"time":"‹time›","user":"root","trace":"‹hex›","msg":"locked out"}`, `locked out`}},
	{"logfmt", time.RFC3339, [][2]string{
		{`ts=‹time› level=info msg="block written" tenant=‹name› dir=‹path› took=‹n›ms`, `block written`},
		{`ts=‹time› level=warn msg="slow query" tenant=‹name› query="‹names›"`, `slow query`},
	}, [2]string{`ts=‹time› level=info msg="block dropped" tenant=ops dir=/old took=‹n›ms`, `block dropped`}},
	{"HDFS", "060102 150405", [][2]string{
		{`‹time› ‹n› INFO dfs.Node$Receiver: Got block blk_‹signed› of size ‹n› from /‹ip›`, `Got block <*> of size <*> from /<*>`},
		{`‹time› ‹n› INFO dfs.Store: Removing block blk_‹signed› file /data‹path›/blk_‹signed›`, `Removing block <*> file /data/<*>`},
	}, [2]string{`‹time› ‹n› WARN dfs.Node: ‹ip›:‹n›:Could not serve blk_‹signed›`, `<*>:Could not serve <*>`}},
	{"klog", "0102 15:04:05.000000", [][2]string{
		{`I‹time› ‹n› sync.go:‹n›] "Pod started" pod="‹name›/web-‹hex›"`, `"Pod started" pod="<*>"`},
		{`I‹time› ‹n› sync.go:‹n›] "Pod stopped" pod="‹name›/web-‹hex›"`, `"Pod stopped" pod="<*>"`},
	}, [2]string{`E‹time› ‹n› lease.go:‹n›] lost the lease`, `lost the lease`}},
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
			// The rare template is listed once: under Rare, if Patterns has no row for it.
			short := summarize(Options{MaxPatterns: len(s.common)}, lines...)
			if len(r.Rare) != 0 || len(short.Rare) != 1 || short.Rare[0] != (Pattern{s.rare[1], "", short.Rare[0].Level, 2, "app.log", 100, 700, lines[99]}) {
				t.Errorf("rare = %+v and %+v, want %s", r.Rare, short.Rare, s.rare[1])
			}
		})
	}
}

func TestAFewPlainWordsStayApartOrAreListed(t *testing.T) {
	lines := []string{"worker 1 started", "worker 2 stopped", "worker 3 paused", "worker 4 failed", "worker 5 resumed"}
	if r := summarize(Options{}, lines...); r.Templates != 5 {
		t.Errorf("got%s", show(r.Patterns))
	}
	r := summarize(Options{}, "mail for ann", "mail for bob", "mail for cy", "mail for failed")
	if got, want := show(r.Patterns), "\n\tmail for <*>\n\tmail for failed"; got != want || r.Patterns[0].Words != "ann|bob|cy" {
		t.Errorf("got %+v", r.Patterns)
	}
}

func TestOneOffLinesDoNotHideARareError(t *testing.T) {
	lines := slices.Repeat([]string{"INFO served"}, 5000)
	for i := range 100 {
		lines = append(lines, "INFO note"+strings.Repeat(" x", i))
	}
	for i := range 30 {
		lines = append(lines, slices.Repeat([]string{"ERROR common" + strings.Repeat(" x", i)}, 50)...)
	}
	r := summarize(Options{}, append(lines, "ERROR disk 1 is gone", "ERROR disk 2 is gone")...)
	if !slices.ContainsFunc(r.Rare, func(p Pattern) bool { return p.Template == "disk <*> is gone" }) {
		t.Errorf("rare =%s", show(r.Rare))
	}
}

func TestTheLeadingErrorsAreListedBehindManyOtherTemplates(t *testing.T) {
	lines := slices.Repeat([]string{"ERROR disk is gone"}, 30)
	for i := range 40 {
		lines = append(lines, slices.Repeat([]string{"INFO note" + strings.Repeat(" x", i)}, 50)...)
	}
	r := summarize(Options{}, lines...)
	for _, rows := range []int{20, 2, 0} {
		if patterns := r.Shorten(Limits{Rows: rows, Errors: 1, TextBytes: 99}).Patterns; patterns[len(patterns)-1].Template != "disk is gone" {
			t.Errorf("%d rows:%s", rows, show(patterns))
		}
	}
}
