package template

import (
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/logs"
)

// Clustering joins the shapes that differ only in variables. Drain joins lines that share enough of
// their words, so it can lose a rare message in a common one. Here a word becomes a wildcard only on
// evidence: several shapes that agree in everything else. How many it takes depends on how much the
// word looks like a value (kind.go). Words that tell of trouble are never masked, and different
// levels are never joined.

// A Template covers the shapes of one kind of message.
type Template struct {
	Level logs.Level
	// Members are the shapes' numbers in their Set, in rising order.
	Members []int
	text    string
}

// String returns the template's text, with Wildcard for each variable.
func (t *Template) String() string { return display(t.text) }

// rounds bounds the work. Joining on one variable can reveal the next, but rarely for long.
const rounds = 4

// cluster returns the templates of shapes. Both lists are in order of appearance.
func cluster(shapes []*Shape) []*Template {
	templates := make([]*Template, len(shapes))
	for i, shape := range shapes {
		templates[i] = &Template{Level: shape.Level, Members: []int{i}, text: shape.text}
	}
	for range rounds {
		before := len(templates)
		for _, aligned := range groupBy(templates, punctuationHash) {
			joinAligned(aligned)
		}
		templates = joinBracketed(joinEqual(templates))
		if len(templates) == before {
			break
		}
	}
	for _, t := range templates {
		slices.Sort(t.Members)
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

// absorb moves the shapes of a later template into t.
func (t *Template) absorb(later *Template) {
	t.Members = append(t.Members, later.Members...)
	later.Members = nil
}

func absorbed(t *Template) bool { return t.Members == nil }

// punctuationHash hashes a template's level and punctuation.
func punctuationHash(t *Template) uint64 {
	var buf [maxTokens + 1]token
	hash := uint64(t.Level)
	for _, token := range tokenize(buf[:], t.text) {
		hash = chain(hash, token.gap)
	}
	return hash
}

// joinEqual makes each run of wildcards one, as masking does, and joins the templates that are then equal.
func joinEqual(templates []*Template) []*Template {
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
	for _, group := range groupBy(templates, func(t *Template) uint64 { return chain(uint64(t.Level), t.text) }) {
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
