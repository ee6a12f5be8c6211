package match

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// A pitfall is a way of writing a term that is valid, but seldom means what its writer meant.
type pitfall struct {
	regex  bool           // it applies to regular expressions, or else to literals
	sign   *regexp.Regexp // finds it in a term; the first group is the part to quote
	advice string         // %s stands for that part
}

// unescaped matches the start of a term up to a position that no backslash escapes.
const unescaped = `^(?:[^\\]|\\.)*?`

// sureMistakes are worth a word even if the search found something.
var sureMistakes = sync.OnceValue(func() []pitfall {
	return []pitfall{
		{true, regexp.MustCompile(unescaped + `(\\[<>])`),
			`In Go's regular expressions %s is a literal angle bracket. For a word boundary, write \b or set whole_word (-w).`},
		{true, regexp.MustCompile(`(?:^|[^\[\\^\]\w])(\[:(?:alnum|alpha|blank|digit|lower|punct|space|upper|xdigit):\])(?:[^\]\[]|$)`),
			`%s is a set of those few characters. A named class needs two pairs of brackets, as in [[:digit:]].`},
	}
})

// likelyMistakes may explain a search that found nothing. The likeliest come first.
var likelyMistakes = sync.OnceValue(func() []pitfall {
	return []pitfall{
		{false, regexp.MustCompile(`(\.[*+]|\\[dwsbDWS.(\[|$]|\[\^?\w-\w|\(\?[i:]|^\^|\$$|\{\d+(?:,\d*)?\})`),
			`The query was searched as literal text, but %s looks like a regular expression; set regex to true.`},
		{false, regexp.MustCompile(`[^|\s](\|)[^|\s]`),
			`The query was searched as literal text, %s included. To find either side of it, set regex to true.`},
		{false, regexp.MustCompile(`(\\n)`),
			`%s was searched as a backslash and a letter, and a query sees one line at a time; search for one of the lines.`},
		{false, regexp.MustCompile(`\S (AND|OR|NOT) \S`),
			`%s was searched as a word. Use also for terms that must all occur, without to exclude one, and a regex such as a|b for either.`},
		{false, regexp.MustCompile(`(?:\w|^)(\*)(?:[\w.]|$)`),
			`%s was searched as itself. For a wildcard, set regex to true and write .* instead.`},
		{false, regexp.MustCompile(`^(["'])[^"']+["']$`),
			`The %s marks were searched for too; a phrase needs no quotes.`},
		{true, regexp.MustCompile(unescaped + `(\\\||\\\{\d)`),
			`In Go's regular expressions %s is literal text. Unlike in grep, the operators | ( ) { } + ? take no backslash.`},
		{true, regexp.MustCompile(unescaped + `(\$\{?\w+|\w\([\w, ]*\)(?:[^?*+{]|$))`),
			`%s has a special meaning in a regular expression. To find it as written, search for it as literal text.`},
	}
})

// Notice explains a term that is valid but can hardly mean what its writer meant, such as \<user\>.
// It returns "" if there is none.
func (p *Pattern) Notice() string {
	return firstAdvice(sureMistakes, p.spec.Regex, slices.Concat(p.spec.Terms, p.spec.Also, p.spec.Without))
}

// NoMatchHint names a likely reason why a search found nothing, such as a literal that looks like
// a regular expression. It returns "" if there is none, or if Notice already gives one.
func (p *Pattern) NoMatchHint() string {
	if p.Notice() != "" {
		return ""
	}
	return firstAdvice(likelyMistakes, p.spec.Regex, slices.Concat(p.spec.Terms, p.spec.Also))
}

func firstAdvice(pitfalls func() []pitfall, regex bool, terms []string) string {
	for _, term := range terms {
		// Most terms are plain words or ids, which need not pay for compiling the tables.
		if !strings.ContainsAny(term, `\[({.^$|*"'`) && !strings.Contains(term, " AND ") &&
			!strings.Contains(term, " OR ") && !strings.Contains(term, " NOT ") {
			continue
		}
		for _, p := range pitfalls() {
			if p.regex != regex {
				continue
			}
			if found := p.sign.FindStringSubmatch(term); found != nil {
				return fmt.Sprintf(p.advice, fmt.Sprintf("%#.40q", found[1]))
			}
		}
	}
	return ""
}

// needsLineBreak reports whether every match of a tree holds "\n", which no line does.
func needsLineBreak(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpLiteral:
		return slices.Contains(tree.Rune, '\n')
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return slices.ContainsFunc(tree.Sub, needsLineBreak)
	case syntax.OpRepeat:
		return tree.Min > 0 && needsLineBreak(tree.Sub[0])
	case syntax.OpAlternate:
		return !slices.ContainsFunc(tree.Sub, func(branch *syntax.Regexp) bool { return !needsLineBreak(branch) })
	default:
		return false
	}
}
