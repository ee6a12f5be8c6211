package remote_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/oracle"
)

// regexpParts are what the server's own simplifier treats specially.
var regexpParts = []string{
	"a", "a", "b", "ab", " ", "é", ":", `\(`, `\(?`, "[ab]", "[^a]", `\w`, `\s`, "a{0,2}", ".", ".*", ".+", "(?s:.)", "(?s:.+)", "(?s:.*)",
	`\b`, `\B`, "^", "$", "(?m:^)", "(?m:$)", "(?i:a)", "(?-i:b)", "()",
}

func randomRegexp(random *rand.Rand, depth int) (expr string) {
	for range 1 + random.IntN(3) {
		if depth == 0 || random.IntN(4) > 0 {
			expr += regexpParts[random.IntN(len(regexpParts))]
			continue
		}
		expr += "(" + randomRegexp(random, depth-1) + "|" + randomRegexp(random, depth-1) + ")" + []string{"", "", "?", "+"}[random.IntN(4)]
	}
	return expr
}

func TestRegexpsMeanWhatTheyDoInGo(t *testing.T) {
	t.Parallel()
	c, random := startCluster(t), rand.New(rand.NewPCG(1, 2))
	s := connect(t, c.URL)
	var body bytes.Buffer
	texts := make([]string, 300)
	for i := range texts {
		for range 1 + random.IntN(6) {
			texts[i] += []string{"a", "a", "b", "b", "A", " ", "é", "(", ":", "\nb"}[random.IntN(10)]
		}
		fmt.Fprintf(&body, `{"_time":"2026-03-01T06:00:00Z","_msg":%q,"copy":%[1]q}`+"\n", texts[i])
	}
	must.OK(t, clientOf(t, c.URL).Insert(t.Context(), body.Bytes()))
	awaitCount(t, s, everything, len(texts))
	countHere := func(holds func(string) bool) int {
		return len(texts) - len(slices.DeleteFunc(slices.Clone(texts), holds))
	}

	exprs := []string{`a\b`, `a\B`, `a$`, `a\bb|a$`, `a^`, `(?s).+a.+`, `(?s)b.+a.+`, `a\(?:`, `a((.)|(\n)).`, `^$`}
	for range *queries {
		exprs = append(exprs, randomRegexp(random, 1))
	}
	for _, expr := range exprs {
		for _, mindsCase := range []bool{true, false} {
			search := everything
			search.Terms, search.Regex, search.CaseSensitive, search.WholeWord = []string{expr}, true, mindsCase, random.IntN(4) == 0
			inLine := oracle.Compile(oracle.Query{Terms: search.Terms, Regex: true, CaseSensitive: mindsCase, WholeWord: search.WholeWord})
			want := countHere(func(text string) bool { return slices.ContainsFunc(bytes.Split([]byte(text), []byte("\n")), inLine) })
			if got := countOf(t, s, search); got != want {
				t.Errorf("term %q, case=%t word=%t: %d entries, want %d", expr, mindsCase, search.WholeWord, got, want)
			}

			search.Terms, search.Without = nil, search.Terms
			if got := countOf(t, s, search); got != len(texts)-want {
				t.Errorf("without %q, case=%t word=%t: %d entries, want %d", expr, mindsCase, search.WholeWord, got, len(texts)-want)
			}

			if strings.TrimSpace(expr) != expr { // a condition's value is trimmed
				continue
			}
			condition := everything
			condition.Where, condition.CaseSensitive = []string{"copy~" + expr}, mindsCase
			want = countHere(regexp.MustCompile(map[bool]string{false: "(?i)"}[mindsCase] + expr).MatchString)
			if got := countOf(t, s, condition); got != want {
				t.Errorf("condition %q, case=%t: %d entries, want %d", expr, mindsCase, got, want)
			}
		}
	}
}
