package summary

import (
	"slices"
	"strings"
)

// A variable in quotes or brackets, such as a user agent or a thread's name, may have any number
// of words, so its templates have different skeletons and no columns to compare.

// maxEnclosures is how many of a template's enclosures are considered.
const maxEnclosures = 32

const openers, closers = `"'[(`, `"'])`

// A holder is a template and the insides of its enclosures.
type holder struct {
	*template
	insides []extent
}

// joinEnclosures joins the templates that differ inside one enclosure, then those that differ in several.
func joinEnclosures(templates []*template) []*template {
	var holders []*holder
	for _, t := range templates {
		if insides := enclosures(t.text); len(insides) > 0 {
			holders = append(holders, &holder{t, insides})
		}
	}
	for i, left := 0, slices.Clone(holders); len(left) > 1; i++ {
		joinHolders(left, i, i+1)
		left = slices.DeleteFunc(left, func(h *holder) bool { return len(h.insides) <= i+1 })
	}
	joinHolders(holders, 0, maxEnclosures)
	return slices.DeleteFunc(templates, absorbed)
}

// joinHolders joins the holders that differ only in their enclosures from first up to end.
func joinHolders(holders []*holder, first, end int) {
	outside := func(h *holder) uint64 {
		if absorbed(h.template) || first >= len(h.insides) {
			return 0
		}
		hash, at := uint64(h.level), uint32(0)
		for _, inside := range h.insides[first:min(end, len(h.insides))] {
			hash, at = chain(hash, h.text[at:inside.start]), inside.end
		}
		return chain(hash, h.text[at:])
	}
	for _, group := range groupBy(holders, outside) {
		varies := end == first+1 && slices.ContainsFunc(group, func(h *holder) bool { return h.inside(first) == wildWord })
		if !varies && len(group) < variantsOfValue {
			continue
		}
		for _, h := range group[1:] {
			group[0].cover(h)
		}
	}
}

func (h *holder) inside(i int) string { return h.text[h.insides[i].start:h.insides[i].end] }

// cover absorbs a later holder, and masks the enclosures in which the two differ.
func (h *holder) cover(later *holder) {
	h.absorb(later.template)
	text := h.text
	for i := min(len(h.insides), len(later.insides)) - 1; i >= 0; i-- {
		if mine := h.inside(i); mine != wildWord && mine != later.inside(i) {
			text = text[:h.insides[i].start] + wildWord + text[h.insides[i].end:]
		}
	}
	if text != h.text {
		h.text, h.insides = text, enclosures(text)
	}
}

// enclosures locates the insides of the outermost quotes and brackets that may be variables.
func enclosures(text string) []extent {
	var insides []extent
	var unclosed [len(openers)]bool // trying these again would take quadratic time
	for i := 0; i < len(text) && len(insides) < maxEnclosures; i++ {
		kind := strings.IndexByte(openers, text[i])
		if apostrophe := text[i] == '\'' && i > 0 && is(text[i-1], wordByte); kind < 0 || unclosed[kind] || apostrophe {
			continue
		}
		end := closer(text, i, kind)
		if unclosed[kind] = end < 0; end < 0 {
			continue
		}
		key := strings.TrimRight(text[:i], `":= `)
		isMessage := text[i] == '"' && isMessageKey(key[strings.LastIndexAny(key, `" `)+1:])
		isWhole := i == 0 && end == len(text)-1
		if !isMessage && !isWhole && !strings.HasPrefix(text[end:], `":`) && !holdsTrouble(text[i+1:end]) {
			insides = append(insides, extent{uint32(i + 1), uint32(end)})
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
			if depth--; depth < 0 {
				return i
			}
		case openers[kind]:
			depth++
		}
	}
	return -1
}

func holdsTrouble(text string) bool {
	var buf [16]token
	return slices.ContainsFunc(tokenize(buf[:], text), func(t token) bool { return isTrouble(t.word) })
}
