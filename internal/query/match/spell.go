package match

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxSpelledRunes is the most non-ASCII runes a class may have and still be spelled out.
const maxSpelledRunes = 128

// appendLiteral appends a literal as parts short enough to multiply.
func (a *analysis) appendLiteral(parts []part, tree *syntax.Regexp) []part {
	var space [4]rune
	for runes := tree.Rune; len(runes) > 0; {
		if a.budget < 0 {
			return append(parts, part{most: unbounded})
		}
		if !spellable(runes[0]) {
			parts, runes = append(parts, part{most: utf8.UTFMax}), runes[1:]
			continue
		}
		p := part{spelled: factor{exact: true}}
		q := make(sequence, 0, min(len(runes), maxSequenceBytes))
		for ; len(runes) > 0 && spellable(runes[0]) && len(q)+utf8.UTFMax <= maxSequenceBytes; runes = runes[1:] {
			cases := appendCases(space[:0], runes[0], tree.Flags)
			p.most += encodedLen(slices.Max(cases))
			q = p.spelled.appendRunes(q, a.dropLongCases(&p.spelled, cases))
		}
		a.budget -= len(q)
		p.spelled.sequences = []sequence{q}
		parts = append(parts, p)
	}
	return parts
}

// spellable is false for U+FFFD, which also matches invalid bytes, and for surrogates.
func spellable(r rune) bool { return r != utf8.RuneError && utf8.ValidRune(r) }

// spellClass returns a sequence for each encoded length in a class, if the class is small.
func (a *analysis) spellClass(ranges []rune) factor {
	var runes []rune
	wide := 0
	for i := 0; i < len(ranges); i += 2 {
		wide += max(0, int(ranges[i+1]-max(ranges[i], utf8.RuneSelf))+1)
		if wide > maxSpelledRunes {
			return factor{}
		}
		for r := ranges[i]; r <= ranges[i+1]; r++ {
			if !spellable(r) {
				return factor{}
			}
			runes = append(runes, r)
		}
	}
	f := factor{exact: true}
	for runes = a.dropLongCases(&f, runes); len(runes) > 0; {
		n := 1
		for n < len(runes) && encodedLen(runes[n]) == encodedLen(runes[0]) {
			n++
		}
		q := f.appendRunes(nil, runes[:n])
		f.sequences, runes = append(f.sequences, q), runes[n:]
	}
	return f
}

// dropLongCases removes the runes that have a shorter case among the others, and notes them.
func (a *analysis) dropLongCases(f *factor, runes []rune) []rune {
	var space [4]rune
	for i := len(runes) - 1; i >= 0; i-- {
		r := runes[i]
		if r < utf8.RuneSelf {
			continue
		}
		shorter := func(other rune) bool { return encodedLen(other) < encodedLen(r) && slices.Contains(runes, other) }
		if slices.ContainsFunc(appendCases(space[:0], r, syntax.FoldCase), shorter) {
			runes, f.longCases = slices.Delete(runes, i, i+1), true
			if !slices.Contains(a.longCases, r) {
				a.longCases = append(a.longCases, r)
			}
		}
	}
	return runes
}

// appendRunes appends sets that accept any one of some runes of equal encoded length.
// It clears f.exact if they accept anything else.
func (f *factor) appendRunes(q sequence, runes []rune) sequence {
	var sets [utf8.UTFMax]byteSet
	var encoded [utf8.UTFMax]byte
	length, count := encodedLen(runes[0]), 0
	for _, r := range runes {
		if r == '\n' {
			continue // never part of a line
		}
		if r == '\r' {
			f.exact = false // part of a line only sometimes
		}
		count++
		for i, c := range encoded[:utf8.EncodeRune(encoded[:], r)] {
			sets[i].add(c)
		}
	}
	combinations := 1
	for i := range length {
		combinations *= sets[i].size()
	}
	f.exact = f.exact && combinations == count
	return append(q, sets[:length]...)
}
