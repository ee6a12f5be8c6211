package glob

import (
	"math/rand/v2"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
)

func selects(s *Set, file string) bool {
	dir, name := path.Split(file)
	return s.Match(strings.TrimSuffix(dir, "/"), name)
}

func TestWhatAGlobSelects(t *testing.T) {
	for _, c := range []struct{ pattern, yes, no string }{
		{"*.py", "a.py .py x/y/.b.py A.PY", "a.pyc py x.py/a"},
		{"*.Py", "a.Py", "a.py a.PY"},
		{"**/*.{a,b}", "f.a x/y/f.b", "f.c f.ab f.{a,b}"},
		{"dir/*.yml", "dir/a.yml DIR/a.YML", "a.yml dir/x/a.yml x/dir/a.yml"},
		{"./*.go", "a.go", "x/a.go"},
		{"/x/*.go", "x/a.go", "y/x/a.go"},
		{"src/**", "src/a src/x/a", "src x/src/a"},
		{"src/**/t*", "src/t src/x/y/test", "src/t/a t"},
		{"vendor/", "vendor/a x/vendor/y/a", "vendor x/vendor"},
		{"x/vendor/", "x/vendor/a", "y/x/vendor/a"},
		{"**/test/**", "test/a x/test/y/a", "test x/test"},
		{"**", "a x/y/.a", ""},
		{"Makefile", "Makefile x/Makefile", "makefile Makefile.am"},
		{"readme*", "README.md readme", "x.readme"},
		{"app.log***", "app.log app.log.1", "app.lo"},
		{"app.log.[0-9]", "app.log.1", "app.log.10 app.log.x"},
		{"[!a]?", "bé", "ab b"},
		{"x/a[!-z]b", "x/a0b", "x/a/b x/a-b x/azb"},
		{"{*.go,docs/*.md}", "x/a.go docs/a.md", "a.md x/docs/a.md"},
		{"a{,.{1,2}{,.gz}}", "a a.1 a.2.gz", "a.gz"},
		{"[{,]a,b", "{a,b ,a,b", "a"},
		{"app/[id]/*.tsx", "app/[id]/page.tsx app/i/page.tsx", "app/[x]/page.tsx app/id/page.tsx"},
		{"app/[team]/[[...slug]]/p[0-9].js", "app/[team]/[[...slug]]/p1.js", "app/[team]/slug/p1.js"},
		{"[user-id].[jt]s", "x/[user-id].ts", "x/user-id.ts"},
		{"[a]/[b]/[c]/[d]/[e]/[f]/x", "[a]/[b]/[c]/[d]/[e]/[f]/x a/b/c/d/e/f/x", "x"},
		{"/Work/[r]/src/*.go", "src/a.go src/A.GO", "a.go x/src/a.go"},
		{"/real/*.go", "a.go", "src/a.go"},
		{"/real/", "a x/a", ""},
		{"/elsewhere/**/*.go", "", "a.go src/a.go"},
		{"größe*", "GRÖßE.log gro\u0308ße", "grosse"},
		{"gro\u0308ße", "größe", "große"},
	} {
		s, err := Compile([]string{c.pattern}, "/Work/[r]", "/real")
		if err != nil {
			t.Fatal(err)
		}
		for want, files := range map[bool]string{true: c.yes, false: c.no} {
			for file := range strings.FieldsSeq(files) {
				if selects(s, file) != want {
					t.Errorf("%s on %s: want %v", c.pattern, file, want)
				}
			}
		}
	}
}

func TestWildcardsAboveTheRoot(t *testing.T) {
	top := t.TempDir()
	s, err := Compile([]string{filepath.Join(top, "*", "src", "*.go")}, filepath.Join(top, "app"))
	if err != nil || !selects(s, "src/a.go") || selects(s, "a.go") {
		t.Errorf("wrong files, or %v", err)
	}
}

func TestFixedDirectories(t *testing.T) {
	s, err := Compile([]string{"{shared,lib/[id]}/**/*.ts", `Doc/a\*/x.md`, "*/deep/x", "vendor/"})
	if err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]bool{
		"shared": true, "SHARED": true, "lib": true, "lib/[id]": true, "Doc": true,
		"doc": false, "share": false, "shared/x": false, "deep": false, "vendor": false,
	} {
		if s.StartsWith(dir) != want {
			t.Errorf("%s: want %v", dir, want)
		}
	}
}

func TestNoPatternsMakeNoSet(t *testing.T) {
	if s, err := Compile([]string{"", ""}); s != nil || err != nil || s.Match("", "a") {
		t.Errorf("got %v, %v", s, err)
	}
}

func TestBadGlobs(t *testing.T) {
	thousand := strings.Repeat("{0,1,2,3,4,5,6,7,8,9}", 3)
	for _, c := range []struct {
		patterns []string
		want     fault.Hint
	}{
		{[]string{"*.{a,b"}, fault.Glob},
		{[]string{"a}"}, fault.Glob},
		{[]string{"*.go", "[a"}, fault.Glob},
		{[]string{"{a,[b}"}, fault.Glob},
		{[]string{strings.Repeat("{", 16<<10)}, fault.Glob},
		{[]string{thousand}, ""},
		{[]string{thousand, "a"}, fault.TooLarge},
		{[]string{strings.Repeat("{a,b}", 3000)}, fault.TooLarge},
		{[]string{thousand + strings.Repeat("{a}", 5000)}, fault.TooLarge},
		{[]string{strings.Repeat("a", 16<<10+1)}, fault.TooLarge},
	} {
		if _, err := Compile(c.patterns); fault.HintOf(err) != c.want {
			t.Errorf("%.40q: got %.200v, want %s", c.patterns, err, c.want)
		}
	}
}

// A matcher that recursed would never finish these.
func TestManyWildcards(t *testing.T) {
	s, err := Compile([]string{strings.Repeat("*a", 60) + "b", strings.Repeat("**/a/", 60) + "b"})
	if err != nil || selects(s, strings.Repeat("a/", 200)+strings.Repeat("a", 200)) {
		t.Errorf("got a match, or %v", err)
	}
}

func TestGlobsAgreeWithRegularExpressions(t *testing.T) {
	pieces := [][2]string{{"a", "a"}, {"b", "b"}, {".", `\.`}, {"*", "[^/]*"}, {"a*", "a[^/]*"}, {"?", "[^/]"}, {"[!a]", "[^a/]"}, {"{a,b.}", `(a|b\.)`}}
	names := strings.Fields("a b A ab b. a.b .a aa bab")
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var segments []string
		expression := ""
		for left := random.IntN(4); left >= 0; left-- {
			if left > 0 && random.IntN(3) == 0 {
				segments, expression = append(segments, "**"), expression+"(.*/)?"
				continue
			}
			segment := ""
			for range 1 + random.IntN(3) {
				if piece := pieces[random.IntN(len(pieces))]; segment+piece[0] != "**" && segment+piece[0] != "." {
					segment, expression = segment+piece[0], expression+piece[1]
				}
			}
			if segment == "" {
				segment, expression = "a", expression+"a"
			}
			segments, expression = append(segments, segment), expression+"/"
		}
		if len(segments) == 1 {
			expression = "(.*/)?" + expression
		}
		pattern, naive := strings.Join(segments, "/"), regexp.MustCompile("(?i)^"+expression+"$")
		s, err := Compile([]string{pattern})
		if err != nil {
			t.Fatal(err)
		}
		for range 30 {
			file := names[random.IntN(len(names))]
			for range random.IntN(5) {
				file += "/" + names[random.IntN(len(names))]
			}
			if want := naive.MatchString(file + "/"); selects(s, file) != want {
				t.Fatalf("%s on %s: want %v", pattern, file, want)
			}
		}
	}
}
