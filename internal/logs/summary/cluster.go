package summary

import (
	"slices"
	"strings"
)

// Clustering joins the templates that differ only in variables. Drain joins lines that share
// enough of their words, so behind a long header it loses a rare message in a common one. Here a
// word becomes a wildcard only on evidence: several templates that agree in everything else. How
// many it takes depends on how much the word looks like a value. Levels, and words that tell of
// trouble, are never masked.

// How many variants make a variable.
const (
	variantsOfValue  = 3  // a field's value, a path, a dotted name, something quoted or bracketed
	variantsOfWord   = 4  // a plain word: "started", "stopped" and "paused" stay apart
	variantsOfPhrase = 24 // several plain words at once
)

// rounds bounds the work. Joining on one variable can reveal the next, but rarely for long.
const rounds = 4

// cluster returns joined copies of templates. Both lists are in order of appearance.
func cluster(originals []*template) []*template {
	templates := make([]*template, len(originals))
	for i, t := range originals {
		clone := *t
		templates[i] = &clone
	}
	for range rounds {
		before := len(templates)
		for _, family := range groupBy(templates, skeleton) {
			joinFamily(family)
		}
		templates = joinEnclosures(joinEqual(templates))
		if len(templates) == before {
			break
		}
	}
	return templates
}

// groupBy returns the groups of two or more items with equal keys, keeping their order.
// A key of 0 puts an item in no group.
func groupBy[T any](items []T, key func(T) uint64) [][]T {
	var groups [][]T
	places := make(map[uint64]int, len(items))
	for i, item := range items {
		k := key(item)
		if k == 0 {
			continue
		}
		if place, ok := places[k]; ok {
			groups[place] = append(groups[place], item)
		} else {
			places[k] = len(groups)
			groups = append(groups, items[i:i+1:i+1])
		}
	}
	return slices.DeleteFunc(groups, func(group []T) bool { return len(group) < 2 })
}

// absorb moves the lines of a later template into t.
func (t *template) absorb(later *template) {
	t.add(later.occurrences)
	later.count = 0
}

func absorbed(t *template) bool { return t.count == 0 }

// skeleton hashes a template's level and punctuation.
func skeleton(t *template) uint64 {
	var buf [maxTokens + 1]token
	hash := uint64(t.level)
	for _, token := range tokenize(buf[:], t.text) {
		hash = chain(hash, token.gap)
	}
	return hash
}

// joinEqual makes each run of wildcards one, as mask does, and joins the templates that are then equal.
func joinEqual(templates []*template) []*template {
	templates = slices.DeleteFunc(templates, absorbed)
	var text []byte
	for _, t := range templates {
		text = text[:0]
		for _, c := range []byte(t.text) {
			if c == wild {
				text = appendWild(text)
			} else {
				text = append(text, c)
			}
		}
		if string(text) != t.text {
			t.text = string(text)
		}
	}
	for _, group := range groupBy(templates, func(t *template) uint64 { return chain(uint64(t.level), t.text) }) {
		for _, t := range group[1:] {
			group[0].absorb(t)
		}
	}
	return slices.DeleteFunc(templates, absorbed)
}

// generalize returns a word that covers both a and b, keeping the directories that paths share.
func generalize(a, b string) string {
	if a == b {
		return a
	}
	as, bs := strings.Split(a, "/"), strings.Split(b, "/")
	for i := range as {
		if len(as) != len(bs) && (i == min(len(as), len(bs))-1 || as[i] != bs[i]) {
			as = append(as[:i], wildWord)
			break
		}
		if as[i] != bs[i] {
			as[i] = wildWord
		}
	}
	if word := strings.Join(as, "/"); strings.Trim(word, "/"+wildWord) != "" {
		return word
	}
	return wildWord
}
