package match

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/oracle"
)

func TestAdvice(t *testing.T) {
	for _, c := range []struct {
		spec         Spec
		notice, hint string
	}{
		{regex(`\<user\>`), `\b or set whole_word`, ""},
		{Spec{Without: []string{`user\>`}, Regex: true}, "whole_word", ""},
		{regex(`\\<user`), "", ""},
		{regex(`id=[:digit:]+`), "[[:digit:]]", ""},
		{regex(`id=[[:digit:]]+ [^[:space:]_] [a-f[:digit:]]`), "", ""},
		{literal(`Ready|saving`), "", "set regex"},
		{literal(`Ready\|saving`), "", "set regex"},
		{literal(`took \d+ms`), "", "set regex"},
		{literal(`get.*user`), "", "set regex"},
		{literal(`^func`), "", "set regex"},
		{literal(`user\nname`), "", "one line"},
		{literal(`disk AND full`), "", "also"},
		{literal(`time*out`), "", "wildcard"},
		{literal(`"disk full"`), "", "quotes"},
		{regex(`Ready\|saving`), "", "no backslash"},
		{regex(`close(fd)`), "", "literal text"},
		{regex(`$HOME`), "", "literal text"},
		{regex(`close\(fd\)|colo(u)?r$`), "", ""},
		{literal(`a || b`, "10.0.0.1", "char *name", `"id":"7"`, "f(x)"), "", ""},
	} {
		p := compile(t, c.spec)
		for got, want := range map[*string]string{new(p.Notice()): c.notice, new(p.NoMatchHint()): c.hint} {
			if (*got == "") != (want == "") || !strings.Contains(*got, want) {
				t.Errorf("%+v: got %q, want one with %q", c.spec, *got, want)
			}
		}
	}
}

// Whatever else it matches, a line selected for a whole word that is never empty has a span.
func TestEverySelectedLineHasAWholeWordSpan(t *testing.T) {
	for seed := range uint64(150) {
		rng := rand.New(rand.NewPCG(seed, 9))
		text := oracle.RandomText(rng)
		q := oracle.RandomQuery(rng, text)
		q.WholeWord, q.Also, q.Without = true, nil, nil
		p := compile(t, Spec(q))
		if p.required[0].shortest == 0 {
			continue
		}
		selects := oracle.Compile(q)
		for _, line := range oracle.Lines(text) {
			if spans := p.Spans(line.Text); selects(line.Text) != (len(spans) > 0) {
				t.Fatalf("%#v on %q: spans %v", q, line.Text, spans)
			}
		}
	}
}
