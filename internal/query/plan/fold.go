package plan

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// Text and queries are folded alike before their grams are taken: ASCII letters to lower case, and
// with them the only two other characters that Unicode pairs with an ASCII letter. Otherwise each
// k and s of a case-insensitive query would be a choice. Other letters stay as they are, and a
// query lists their cases.
const (
	kelvinSign = '\u212A'
	longS      = '\u017F'
)

// FoldText prepares text for Signature.Add, which folds ASCII itself. It copies only if it must.
func FoldText(text []byte) []byte {
	if scan.IndexEither(text, string(kelvinSign)[0], string(longS)[0]) < 0 {
		return text
	}
	for _, r := range [...]rune{kelvinSign, longS} {
		if rare := []byte(string(r)); bytes.Contains(text, rare) {
			text = bytes.ReplaceAll(text, rare, []byte{byte(foldRune(r))})
		}
	}
	return text
}

func foldRune(r rune) rune {
	switch {
	case r == kelvinSign:
		return 'k'
	case r == longS:
		return 's'
	case 'A' <= r && r <= 'Z':
		return r + 'a' - 'A'
	}
	return r
}

// maxClass is the largest character class worth spelling out: the decimal digits.
const maxClass = 10

// foldTree returns a private, case-sensitive tree that matches the folded form of whatever re
// matches, and maybe more. Its literals and classes hold valid characters other than U+FFFD.
func foldTree(re *syntax.Regexp) *syntax.Regexp {
	switch re.Op {
	case syntax.OpLiteral:
		return foldLiteral(re)
	case syntax.OpCharClass:
		var members []rune
		for i := 0; i < len(re.Rune); i += 2 {
			for r := re.Rune[i]; r <= re.Rune[i+1] && len(members) <= 3*maxClass; r++ {
				members = append(members, r)
			}
		}
		if len(members) > 3*maxClass { // at most three characters fold to one
			return &syntax.Regexp{Op: syntax.OpAnyChar}
		}
		return foldClass(members)
	case syntax.OpCapture:
		return foldTree(re.Sub[0])
	case syntax.OpStar:
		return &syntax.Regexp{Op: syntax.OpStar, Sub: []*syntax.Regexp{{Op: syntax.OpAnyChar}}}
	}
	folded := &syntax.Regexp{Op: re.Op, Min: re.Min, Max: re.Max}
	for _, sub := range re.Sub {
		sub = foldTree(sub)
		if re.Op == syntax.OpConcat && sub.Op == syntax.OpConcat {
			folded.Sub = append(folded.Sub, sub.Sub...)
		} else {
			folded.Sub = append(folded.Sub, sub)
		}
	}
	return folded
}

func foldLiteral(re *syntax.Regexp) *syntax.Regexp {
	var parts []*syntax.Regexp
	var run *syntax.Regexp // the literal that the next plain character extends
	for _, r := range re.Rune {
		if folded := foldRune(r); folded < utf8.RuneSelf && run != nil {
			run.Rune = append(run.Rune, folded)
			continue
		}
		cases := []rune{r}
		for c := unicode.SimpleFold(r); re.Flags&syntax.FoldCase != 0 && c != r; c = unicode.SimpleFold(c) {
			cases = append(cases, c)
		}
		switch part := foldClass(cases); {
		case part.Op != syntax.OpLiteral:
			parts, run = append(parts, part), nil
		case run == nil:
			parts, run = append(parts, part), part
		default:
			run.Rune = append(run.Rune, part.Rune...)
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &syntax.Regexp{Op: syntax.OpConcat, Sub: parts}
}

func foldClass(members []rune) *syntax.Regexp {
	for i, r := range members {
		// U+FFFD also matches any invalid byte, so its own bytes say nothing.
		if r == utf8.RuneError || !utf8.ValidRune(r) {
			return &syntax.Regexp{Op: syntax.OpAnyChar}
		}
		members[i] = foldRune(r)
	}
	slices.Sort(members)
	members = slices.Compact(members)
	switch {
	case len(members) == 1:
		return &syntax.Regexp{Op: syntax.OpLiteral, Rune: members}
	case len(members) == 0 || len(members) > maxClass:
		return &syntax.Regexp{Op: syntax.OpAnyChar}
	}
	class := &syntax.Regexp{Op: syntax.OpCharClass}
	for _, r := range members {
		class.Rune = append(class.Rune, r, r)
	}
	return class
}
