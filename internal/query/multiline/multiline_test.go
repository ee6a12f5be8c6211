package multiline

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

// spansOf searches as the engine does: only from the lines that FirstLine matches.
func spansOf(t *testing.T, p *Pattern, text string) (spans []string, cut bool) {
	f, first := p.NewFinder(t.Context(), strings.NewReader(text), 0), regexp.MustCompile(p.FirstLine)
	at, number, covered := int64(0), int64(0), int64(0)
	for line := range strings.Lines(text) {
		start := at
		at, number = at+int64(len(line)), number+1
		if start < covered || !first.MatchString(strings.TrimRight(line, "\r\n")) {
			continue
		}
		span, found, err := f.At(start, at)
		must.OK(t, err)
		if found {
			spans, covered = append(spans, fmt.Sprint(number, number+span.Lines-1)), span.Next
		}
	}
	return spans, f.Cut
}

func naiveSpans(source, text string) (spans []string) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	lineOf := func(offset int) int { return 1 + strings.Count(text[:offset], "\n") }
	var ranges [][2]int
	for _, m := range regexp.MustCompile("(?m)"+source).FindAllStringIndex(text, -1) {
		if n := len(ranges) - 1; n >= 0 && ranges[n][1] == lineOf(m[0]) {
			ranges[n][1] = lineOf(m[1] - 1)
		} else {
			ranges = append(ranges, [2]int{lineOf(m[0]), lineOf(m[1] - 1)})
		}
	}
	for _, r := range ranges {
		spans = append(spans, fmt.Sprint(r[0], r[1]))
	}
	return spans
}

func TestSpansEqualThoseOfPackageRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 1500 {
		source, text := pick("a", "abc", `\n`, "é", "(a|b\n)"), ""
		for range 1 + random.IntN(4) {
			part := pick("a", "abc", `\n`, `\s*`, `\s+`, `[^a]`, `(?s:.*?)`, `(?s:.*)`, `^`, `$`, `\b`, `(b\n)+`, `(a\n|c)`, `.`)
			source = pick(source+part, part+source)
		}
		for range random.IntN(25) {
			text += pick("a", "b", "abc", " ", "é", "\n", "\n", "\r\n")
		}
		p := must.Get(Compile(Spec{Terms: []string{source}, Regex: true, CaseSensitive: true}))
		if p == nil {
			continue
		}
		want := naiveSpans(source, text)
		if got, _ := spansOf(t, p, text); !slices.Equal(got, want) || len(want) > 0 && !regexp.MustCompile(p.SomeLine).MatchString(text) {
			t.Fatalf("%#q (first %#q, later %#q) in %q: got %q, want %q", source, p.FirstLine, p.SomeLine, text, got, want)
		}
	}
}

func TestPatternThatReadsFarBeforeItFailsIsNotTriedOnEveryLine(t *testing.T) {
	p := must.Get(Compile(Spec{Terms: []string{`(?s)x.*z`}, Regex: true}))
	text := strings.Repeat("x y\n", 40_000)
	f, attempts := p.NewFinder(t.Context(), strings.NewReader(text), 0), 0
	for at := int64(0); at < int64(len(text)); at += 4 {
		if at+4 > f.clearTo {
			attempts++
		}
		if _, found, err := f.At(at, at+4); found || err != nil || attempts > 20 {
			t.Fatalf("at %d: %v, %v after %d attempts", at, found, err, attempts)
		}
	}
}

func TestSpanPastTheLimitIsReported(t *testing.T) {
	p := must.Get(Compile(Spec{Terms: []string{`begin[^e]*end`}, Regex: true}))
	if got, cut := spansOf(t, p, "begin\n"+strings.Repeat("x", 2<<20)+"\nend\nbegin\nend\n"); !slices.Equal(got, []string{"4 5"}) || !cut {
		t.Errorf("got %q, cut %v", got, cut)
	}
}
