package template

import (
	"slices"
	"strings"
)

// A variable in quotes or brackets, such as a user agent or a thread's name, may have any number
// of words, so its templates differ in punctuation and have no columns to compare. Here "brackets" includes quotes.

// maxBrackets is how many of a template's pairs of brackets or quotes are considered.
const maxBrackets = 32

// An extent is a range of bytes in a text.
type extent struct{ start, end uint32 }

const openers, closers = `"'[(`, `"'])`

// A bracketed is a template and where the insides of its brackets lie.
type bracketed struct {
	*Template
	insides []extent
}

// joinBracketed joins the templates that differ inside one pair of brackets, then those that differ in several.
func joinBracketed(templates []*Template) []*Template {
	var candidates []*bracketed
	for _, t := range templates {
		if insides := bracketInsides(t.text); len(insides) > 0 {
			candidates = append(candidates, &bracketed{t, insides})
		}
	}
	for i, left := 0, slices.Clone(candidates); len(left) > 1; i++ {
		joinInside(left, i, i+1)
		left = slices.DeleteFunc(left, func(b *bracketed) bool { return len(b.insides) <= i+1 })
	}
	joinInside(candidates, 0, maxBrackets)
	return slices.DeleteFunc(templates, absorbed)
}

// joinInside joins the templates that differ only in their brackets from first up to end.
func joinInside(candidates []*bracketed, first, end int) {
	outside := func(b *bracketed) uint64 {
		if absorbed(b.Template) || first >= len(b.insides) {
			return 0
		}
		hash, at := uint64(b.Level), uint32(0)
		for _, inside := range b.insides[first:min(end, len(b.insides))] {
			hash, at = chain(hash, b.text[at:inside.start]), inside.end
		}
		return chain(hash, b.text[at:])
	}
	for _, group := range groupBy(candidates, outside) {
		varies := end == first+1 && slices.ContainsFunc(group, func(b *bracketed) bool { return b.inside(first) == wildWord })
		if !varies && len(group) < variantsNeeded[value] {
			continue
		}
		for _, b := range group[1:] {
			group[0].merge(b)
		}
	}
}

func (b *bracketed) inside(i int) string { return b.text[b.insides[i].start:b.insides[i].end] }

// merge absorbs a later template, and masks the brackets in which the two differ.
func (b *bracketed) merge(later *bracketed) {
	b.absorb(later.Template)
	text := b.text
	for i := min(len(b.insides), len(later.insides)) - 1; i >= 0; i-- {
		if mine := b.inside(i); mine != wildWord && mine != later.inside(i) {
			text = text[:b.insides[i].start] + wildWord + text[b.insides[i].end:]
		}
	}
	if text != b.text {
		b.text, b.insides = text, bracketInsides(text)
	}
}

// bracketInsides locates the insides of the outermost quotes and brackets that may be variables.
func bracketInsides(text string) []extent {
	var insides []extent
	var unclosed [len(openers)]bool // trying these again would take quadratic time
	for i := 0; i < len(text) && len(insides) < maxBrackets; i++ {
		kind := strings.IndexByte(openers, text[i])
		if apostrophe := text[i] == '\'' && i > 0 && is(text[i-1], wordByte); kind < 0 || unclosed[kind] || apostrophe {
			continue
		}
		end := closer(text, i, kind)
		if end < 0 {
			unclosed[kind] = true
			continue
		}
		key := strings.TrimRight(text[:i], `":= `)
		isMessage := text[i] == '"' && isMessageKey(key[strings.LastIndexAny(key, `" `)+1:])
		isWhole := i == 0 && end == len(text)-1
		if !isMessage && !isWhole && !strings.HasPrefix(text[end:], `":`) && !holdsTrouble(text[i+1:end]) {
			start := i + 1
			// The method of a quoted request says what happened, so it stays outside.
			if method, _, found := strings.Cut(text[start:end], " "); found && isHTTPMethod(method) {
				start += len(method) + 1
			}
			insides = append(insides, extent{uint32(start), uint32(end)})
		}
		i = end
	}
	return insides
}

// closer returns the place of the quote or bracket that closes one at text[open], or -1.
func closer(text string, open, kind int) int {
	depth := 0
	for i := open + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case closers[kind]:
			depth--
			if depth < 0 {
				return i
			}
		case openers[kind]:
			depth++
		}
	}
	return -1
}
