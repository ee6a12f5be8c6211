package match

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/testutil/oracle"
)

// manyStates needs a million DFA states on a random text of a and b, and has no useful factor.
const manyStates = `a[ab]{20}[^ab]`

func randomAB(n int) []byte {
	rng := rand.New(rand.NewPCG(4, 4))
	text := make([]byte, n)
	for i := range text {
		text[i] = "ab"[rng.IntN(2)]
	}
	return text
}

func TestCacheStaysBounded(t *testing.T) {
	const cacheBytes = 32 << 10
	text := randomAB(60_000)
	for i := 5000; i < len(text); i += 5000 {
		copy(text[i:], "c\n")
	}
	for _, term := range []string{`a[ab]{20}c`, manyStates} {
		m := compile(t, regex(term)).newMatcher(cacheBytes)
		if got, want := m.Count(t.Context(), text), len(oracle.Select(oracle.Query(regex(term)), text)); got != want || want == 0 {
			t.Errorf("%s: counted %d lines, want %d", term, got, want)
		}
		if d := m.driver.dfa; d != nil && (4*cap(d.table) > 2*cacheBytes || len(d.states)*stateOverhead > cacheBytes) {
			t.Errorf("%s: %d states in a table of %d cells", term, len(d.states), cap(d.table))
		}
	}
}

// polls counts looks at a context. There is one for every pollWork threads followed, so it
// measures work without a clock.
type polls struct {
	context.Context
	count int
}

func (p *polls) Err() error {
	p.count++
	return p.Context.Err()
}

func TestLongestLiteralTakesLinearWork(t *testing.T) {
	for _, spec := range []Spec{
		literal(strings.Repeat("a", limits.QueryBytes-1) + "b"),
		regex(strings.Repeat("a", limits.QueryBytes-1) + "b"),
		wholeWords(literal(strings.Repeat("a ", limits.QueryBytes/2-1) + "b")),
	} {
		term := spec.Terms[0]
		nearMiss := strings.Repeat(term[:len(term)-1], 2)
		text := []byte(nearMiss + "\n" + nearMiss + "b\n")
		ctx := &polls{Context: t.Context()}
		hit, ok := compile(t, spec).Matcher().Find(ctx, text, 0)
		if !ok || hit.MatchStart != len(text)-1-len(term) || hit.MatchEnd != len(text)-1 {
			t.Errorf("%.10q: got %+v, %v", term, hit, ok)
		}
		if work := ctx.count * pollWork; work > 2*len(text) {
			t.Errorf("%.10q: followed %d threads over %d bytes", term, work, len(text))
		}
	}
}

func TestMostTerms(t *testing.T) {
	var terms []string
	for i := range limits.Terms {
		terms = append(terms, fmt.Sprintf("s\u00e4k%03d", i*7))
	}
	text := []byte(strings.Join(terms, " ") + "\n" + strings.Join(terms[1:], " ") + "\nSA\u0308\u212a693\ns\u00e4k694\n")
	for want, q := range map[int]oracle.Query{3: {Terms: terms}, 1: {Also: terms}, 0: {Terms: terms, Without: terms}} {
		if got := checkAgainstOracle(t, compile(t, Spec(q)), q, text); got != want {
			t.Errorf("selected %d lines, want %d", got, want)
		}
	}
}

func TestCancellation(t *testing.T) {
	text := append(randomAB(50_000), strings.Repeat("a", 21)+"c"...)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, spec := range []Spec{regex(manyStates), {Terms: []string{"a"}, Also: []string{"b"}, Without: []string{manyStates + "x?$^"}, Regex: true}} {
		m := compile(t, spec).Matcher()
		if _, ok := m.Find(ctx, text, 0); ok {
			t.Errorf("%+v: Find ran to the end", spec)
		}
		if _, _, _, err := m.LongLine(ctx, bytes.NewReader(text), 0, int64(len(text)), make([]byte, 4096)); !errors.Is(err, context.Canceled) {
			t.Errorf("%+v: LongLine returned %v", spec, err)
		}
		if _, ok := m.Find(t.Context(), text, 0); !ok {
			t.Errorf("%+v: the matcher does not work after a cancelled search", spec)
		}
	}
}

// A virtualLine is a head, dots, and a tail.
type virtualLine struct {
	head, tail string
	size       int64
}

var dots = bytes.Repeat([]byte("."), 64<<10)

func (v virtualLine) ReadAt(p []byte, off int64) (int, error) {
	p = p[:min(int64(len(p)), v.size-off)]
	for fragment := range slices.Chunk(p, len(dots)) {
		copy(fragment, dots)
	}
	for at, text := range map[int64]string{-off: v.head, v.size - int64(len(v.tail)) - off: v.tail} {
		for i := range int64(len(text)) {
			if at+i >= 0 && at+i < int64(len(p)) {
				p[at+i] = text[i]
			}
		}
	}
	return len(p), nil
}

func TestLongLineSkipsWithTheFilter(t *testing.T) {
	for _, c := range []struct {
		spec  Spec
		size  int64
		found bool
	}{
		{literal("needle"), 2<<30 + 100, true},
		{regex(`.*needle.*`), 4 << 20, true},
		{regex(`\d+-\d+needle`), 4 << 20, true},
		{regex(`\W+ ?.{0,1000}NEEDLE`), 12 << 20, true},
		{regex(`start.*absent`), 4 << 20, false},
	} {
		line := virtualLine{"start", "1-2needle", c.size}
		m := compile(t, c.spec).Matcher()
		_, end, found, err := m.LongLine(t.Context(), line, 0, line.size, make([]byte, 256<<10))
		if err != nil || found != c.found || found && end != line.size {
			t.Errorf("%+v: match ends at %d, %v, %v", c.spec, end, found, err)
		}
		if d := m.driver.dfa; d != nil && d.fed > line.size/100 {
			t.Errorf("%+v: the DFA read %d of %d bytes", c.spec, d.fed, line.size)
		}
	}
}

func TestLongLineReportsAShortFile(t *testing.T) {
	m := compile(t, literal("needle")).Matcher()
	if _, _, _, err := m.LongLine(t.Context(), strings.NewReader("short"), 0, 100, make([]byte, 64)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestWarmMatchersDoNotAllocate(t *testing.T) {
	text := bytes.Repeat([]byte("INFO 订单已创建 order payment timeout after 10123ms Zahlung bestätigt\n"), 20)
	ctx := t.Context()
	for _, q := range benchQueries() {
		m := compile(t, q.spec).Matcher()
		for range 20 { // a finder takes a while to settle on its method
			m.Count(ctx, text)
		}
		if n := testing.AllocsPerRun(3, func() { m.Count(ctx, text); m.Find(ctx, text, 0) }); n != 0 {
			t.Errorf("%s allocates %v times", q.name, n)
		}
	}
}
