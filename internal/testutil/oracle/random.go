package oracle

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"unicode"
)

var (
	plainWords = strings.Fields(`a b ab aab s k x error ERROR Error timeout task kiss session GET PUT /a
		status=500 user_id 10.0.0.1 0 42 - _ . ( foo_ bar_ request completed`)

	// Cases of unequal length, composed and decomposed accents, and invalid or odd bytes.
	awkwardWords = []string{
		"ta\u017f\u212a", "\u212ai\u017fs", "\u017fession", "\u017f", "\u212a", "best\u00e4tigt", "BEST\u00c4TIGT", "besta\u0308tigt",
		"\u00e5", "\u212b", "stra\u00dfe", "STRA\u1e9eE", "ошибка", "ОШИБКА", "\u1c82шибка", "σςΣ", "错误", "界", "😀", "\u0130\u0131",
		"\ufffd", "\xe4", "\xff", "\xe7\x95", "\x80\x80\x80\x80", "\r", "\t",
	}

	regexpAtoms = strings.Fields(`. . \d \w \W \s \S [a-f] [a-z] [0-9a-f] [^a] [ks] [^\x00-\x7f] [äöя界] [а-я] \p{Han}
		\x{FFFD} \r (\n|\r) (?s:.) .* .+ ^ $ \b \B \A \z (?m:^) (?m:$) () (?i:k) (?-i:s)`)

	repeats = strings.Fields(`? * + *? {2} {0,2} {1,3} {2,}`)
)

func pick(rng *rand.Rand, from []string) string { return from[rng.IntN(len(from))] }

// RandomText returns up to a few KiB of lines: words, identifiers, awkward case pairs and
// invalid bytes, with mixed terminators and perhaps none at the end.
func RandomText(rng *rand.Rand) []byte {
	var text []byte
	awkwardOneIn := 2 << rng.IntN(7)
	for range rng.IntN(40) {
		for range rng.IntN(2 << rng.IntN(6)) {
			text = append(text, randomWord(rng, awkwardOneIn)...)
			if rng.IntN(4) > 0 {
				text = append(text, ' ')
			}
		}
		text = append(text, pick(rng, []string{"\n", "\n", "\r\n"})...)
	}
	if rng.IntN(3) == 0 {
		text = append(text, randomWord(rng, awkwardOneIn)...)
	}
	return text
}

func randomWord(rng *rand.Rand, awkwardOneIn int) string {
	switch {
	case rng.IntN(awkwardOneIn) == 0:
		return pick(rng, awkwardWords)
	case rng.IntN(6) == 0:
		return fmt.Sprintf("%x", rng.Uint64()>>rng.IntN(60))
	default:
		return pick(rng, plainWords)
	}
}

// RandomQuery returns a valid query with at least one term, which often matches in text.
func RandomQuery(rng *rand.Rand, text []byte) Query {
	q := Query{Regex: rng.IntN(2) == 0, CaseSensitive: rng.IntN(3) == 0, WholeWord: rng.IntN(6) == 0}
	g := generator{rng, Lines(text)}
	terms := func(n int) (list []string) {
		for range n {
			if q.Regex {
				list = append(list, g.regexp(3))
			} else {
				list = append(list, g.literal())
			}
		}
		return list
	}
	count := 1
	if rng.IntN(5) == 0 {
		count += rng.IntN(12)
	}
	q.Terms = terms(count)
	if rng.IntN(8) == 0 {
		q.Also = terms(1 + rng.IntN(2))
	}
	if rng.IntN(8) == 0 {
		q.Without = terms(1 + rng.IntN(2))
	}
	return q
}

type generator struct {
	rng   *rand.Rand
	lines []Line
}

// literal returns a word, or a stretch of a line, perhaps with some cases changed.
func (g generator) literal() string {
	runes := []rune(randomWord(g.rng, 3))
	if len(g.lines) > 0 && g.rng.IntN(4) > 0 {
		if line := []rune(string(g.lines[g.rng.IntN(len(g.lines))].Text)); len(line) > 0 {
			line = line[g.rng.IntN(len(line)):]
			runes = line[:min(len(line), 1+g.rng.IntN(4<<g.rng.IntN(7)))]
		}
	}
	if g.rng.IntN(3) == 0 {
		for i, r := range runes {
			if g.rng.IntN(2) == 0 {
				runes[i] = unicode.SimpleFold(r)
			}
		}
	}
	return string(runes)
}

func (g generator) regexp(depth int) string {
	choices := 9
	if depth == 0 {
		choices = 3
	}
	switch g.rng.IntN(choices) {
	case 0:
		return regexp.QuoteMeta(g.literal())
	case 1:
		return pick(g.rng, regexpAtoms)
	case 2:
		return g.blurredLiteral()
	case 3, 4:
		return "(" + g.regexp(depth-1) + "|" + g.regexp(depth-1) + ")"
	case 5:
		return "(?:" + g.regexp(depth-1) + ")" + pick(g.rng, repeats)
	case 6:
		return pick(g.rng, regexpAtoms) + g.regexp(depth-1) + pick(g.rng, regexpAtoms)
	default:
		return g.regexp(depth-1) + g.regexp(depth-1)
	}
}

// blurredLiteral loosens some runes of a literal, so that it still matches where that did.
func (g generator) blurredLiteral() string {
	var out strings.Builder
	for _, r := range g.literal() {
		form := "%s"
		if g.rng.IntN(4) == 0 {
			form = pick(g.rng, []string{"%s?", "%s+", "%s{1,2}", "(%s|ab)", `(%s|\d)`, ".%.0s", ".{0,3}%s"})
		}
		fmt.Fprintf(&out, form, regexp.QuoteMeta(string(r)))
	}
	return out.String()
}
