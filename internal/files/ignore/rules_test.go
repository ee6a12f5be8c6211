package ignore

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"testing"
)

func parse(rules string) *Rules { return Parse([]byte(rules), nil) }

// hides takes a path that ends in a slash for a directory.
func hides(s Scope, file string) bool {
	file, isDir := strings.CutSuffix(file, "/")
	dir, name := path.Split(file)
	return s.Ignored(strings.TrimSuffix(dir, "/"), name, isDir)
}

func wantHidden(t *testing.T, s Scope, about, hidden, shown string) {
	t.Helper()
	for want, files := range map[bool]string{true: hidden, false: shown} {
		for file := range strings.SplitSeq(files, ",") {
			if file != "" && hides(s, file) != want {
				t.Errorf("%q on %q: want hidden to be %v", about, file, want)
			}
		}
	}
}

var ruleCases = []struct{ rules, hidden, shown string }{
	{"*.log", "a.log,x/y/.log,d.log/", "a.LOG,a.log.1"},
	{"/top", "top,top/", "x/top"},
	{"x/y", "x/y", "a/x/y,y"},
	{"build/", "build/,x/build/", "build"},
	{"x/*.o", "x/a.o", "x/y/a.o"},
	{"**/x/y", "x/y,a/x/x/y", "x/a/y"},
	{"x/**", "x/a,x/a/b/", "x/,a/x/b"},
	{"x/**/y", "x/y,x/a/b/y", "xy,a/y"},
	{"a**b", "ab,x/acb", "a/b"},
	{"*\n!*.c\n!*/\nbad.c", "a.h,bad.c", "a.c,d/"},
	{"!a\na", "a", ""},
	{"#a\n\\#b\n\\!c\n\\*", "#b,!c,*", "#a,c"},
	{"a  \nb\\  \n c", "a,b , c", "a ,b,c"},
	{"\uFEFFa\r\nb\r\n", "a,b", "a\r"},
	{"[a-c]1\n[!a]2\n[]]3\n[[:digit:]x]4\n[a-]5", "b1,b2,]3,74,x4,-5", "d1,a2,a4,b5"},
	{"?", "a", "é"},
	{"{a}", "{a}", "a"},
	{"[a\nb\\\n[[:what:]]\n/\n!\n\nc", "c", "[a,a,b,b\\,w"},
	{strings.Repeat("*a", 60) + "*b*\n" + strings.Repeat("**/a/", 60) + "b/*", "", strings.Repeat("a/", 200) + strings.Repeat("a", 200)},
}

func TestRules(t *testing.T) {
	for _, c := range ruleCases {
		wantHidden(t, Scope{}.Enter("", Level{Plain: parse(c.rules)}), c.rules, c.hidden, c.shown)
	}
}

func TestHowFilesRank(t *testing.T) {
	outside := Scope{}.Enter("/top", Level{Git: parse("*"), Plain: parse("plain\n!kept")})
	wantHidden(t, outside, "outside a work tree", "/top/plain", "/top/a")
	repository := outside.Enter("/top/r", Level{Repository: true, Exclude: parse("excluded\nfreed"), Git: parse("!freed\n*.o\nkept\n!plain")})
	wantHidden(t, repository, "in one", "/top/r/excluded,/top/r/a.o,/top/r/plain", "/top/r/a,/top/r/freed,/top/r/kept")
	wantHidden(t, repository.Enter("/top/r/s", Level{Git: parse("!a.o\n/c")}), "below", "/top/r/s/b.o,/top/r/s/c", "/top/r/s/a.o")
	wantHidden(t, repository.Enter("/top/r/s", Level{Repository: true}), "in an inner one", "/top/r/s/plain", "/top/r/s/b.o,/top/r/s/excluded")
}

func TestUnchangedRulesKeepTheirIdentity(t *testing.T) {
	if first := parse("a"); Parse([]byte("a"), first) != first || Parse([]byte("b"), first) == first || Parse(nil, first) != nil {
		t.Error("pointers do not tell whether the rules changed")
	}
}

// expression spells a rule as a regular expression over bytes that were widened to runes.
func (r *rule) expression() string {
	spell := func(s segment) (out string) {
		for _, t := range s {
			if t.kind >= star {
				out += "[^/]*"
				continue
			}
			out += `[\x{100}`
			for c := range 256 {
				if c != '/' && t.accepts(byte(c)) {
					out += fmt.Sprintf(`\x%02x`, c)
				}
			}
			out += "]"
		}
		return out
	}
	const anyDirs = "([^/]+/)*"
	out := anyDirs
	if r.anchored {
		out = ""
		for _, dir := range r.dirs {
			if dir.anyDepth() {
				out += anyDirs
			} else {
				out += spell(dir) + "/"
			}
		}
	}
	return "^" + out + spell(r.name) + "$"
}

func FuzzRules(f *testing.F) {
	for _, c := range ruleCases {
		for file := range strings.SplitSeq(c.hidden+","+c.shown, ",") {
			f.Add(c.rules, file)
		}
	}
	f.Fuzz(func(t *testing.T, source, file string) {
		rules, bare := parse(source), strings.TrimSuffix(file, "/")
		if rules == nil || len(source) > 200 || strings.Contains("/"+bare+"/", "//") {
			return
		}
		var widened []rune
		for _, b := range []byte(bare) {
			widened = append(widened, rune(b))
		}
		want := false
		for _, r := range rules.rules {
			if (bare != file || !r.dirOnly) && regexp.MustCompile(r.expression()).MatchString(string(widened)) {
				want = !r.negated
			}
		}
		if hides(Scope{}.Enter("", Level{Plain: rules}), file) != want {
			t.Errorf("%q on %q: want hidden to be %v", source, file, want)
		}
	})
}
