package summary

import (
	"cmp"
	"slices"
)

// A member is a template of a family: those with one skeleton, whose words line up in columns.
type member struct {
	*template
	tokens []token
	roles  []role
	sum    uint64 // of its cells, so that a column can be left out by subtraction
}

func cell(column int, word string) uint64 { return chain(uint64(column), word) }

func (m *member) set(column int, word string) {
	m.sum += cell(column, word) - cell(column, m.tokens[column].word)
	m.tokens[column].word = word
}

// familyTokens bounds the memory of joining one family. A larger one is joined in pieces, whose
// results meet in the next round.
const familyTokens = 1 << 17

func joinFamily(templates []*template) {
	width := len(tokenize(nil, templates[0].text))
	for piece := range slices.Chunk(templates, familyTokens/width) {
		members := make([]*member, len(piece))
		for i, t := range piece {
			m := &member{template: t, tokens: tokenize(make([]token, width), t.text), sum: 1}
			m.roles = rolesOf(m.tokens)
			for column, token := range m.tokens {
				m.sum += cell(column, token.word)
			}
			members[i] = m
		}
		for column := range width {
			members = joinColumn(members, column)
		}
		for _, m := range joinCovered(joinPhrases(joinValues(members))) {
			m.text = join(m.tokens)
		}
	}
}

// joinGroups joins each group of members with equal keys that is enough.
func joinGroups(members []*member, key func(*member) uint64, enough func([]*member) bool) []*member {
	for _, group := range groupBy(members, key) {
		if !enough(group) {
			continue
		}
		first := group[0]
		for _, m := range group[1:] {
			first.absorb(m.template)
			for column, token := range m.tokens {
				if word := first.tokens[column].word; word != token.word {
					first.set(column, generalize(word, token.word))
				}
			}
		}
	}
	return slices.DeleteFunc(members, func(m *member) bool { return absorbed(m.template) })
}

// joinColumn joins the members that differ in one column alone.
func joinColumn(members []*member, column int) []*member {
	word := members[0].tokens[column].word
	if !slices.ContainsFunc(members, func(m *member) bool { return m.tokens[column].word != word }) {
		return members
	}
	rest := func(m *member) uint64 {
		if m.roles[column] == fixed {
			return 0
		}
		return m.sum - cell(column, m.tokens[column].word)
	}
	return joinGroups(members, rest, func(group []*member) bool {
		variants, needed := 0, variantsOfValue
		for _, m := range group {
			variants += weight(m.tokens[column].word)
			if m.roles[column] == plain {
				needed = variantsOfWord
			}
		}
		return variants >= needed
	})
}

// joinValues joins the members that differ in several values at once, as a stack's frames do.
func joinValues(members []*member) []*member {
	key := func(m *member) uint64 {
		return m.without(func(column int) bool { return m.roles[column] == value })
	}
	return joinGroups(members, key, func(group []*member) bool { return len(group) >= variantsOfValue })
}

// joinPhrases joins crowds of members that differ in a few unusual words, such as people's names.
func joinPhrases(members []*member) []*member {
	if len(members) < variantsOfPhrase {
		return members
	}
	holders := map[uint64]int{}
	for _, m := range members {
		for column, token := range m.tokens {
			holders[cell(column, token.word)]++
		}
	}
	key := func(m *member) uint64 {
		unusual, usual := 0, 0
		sum := m.without(func(column int) bool {
			word := m.tokens[column].word
			if m.roles[column] != fixed && holders[cell(column, word)] < variantsOfPhrase {
				unusual++
				return true
			}
			if m.roles[column] == plain {
				usual++
			}
			return false
		})
		if unusual > usual {
			return 0 // a message of its own behind a common header
		}
		return sum
	}
	return joinGroups(members, key, func(group []*member) bool { return len(group) >= variantsOfPhrase })
}

// maxCovers bounds how many arrangements of wildcards joinCovered tries in one family.
const maxCovers = 16

// joinCovered joins each member to one that has wildcards wherever the two differ.
func joinCovered(members []*member) []*member {
	covers := slices.Clone(members)
	slices.SortStableFunc(covers, func(a, b *member) int { return cmp.Compare(b.count, a.count) })
	tried := map[uint64]bool{}
	for _, cover := range covers {
		if len(members) < 2 || len(tried) == maxCovers {
			break
		}
		wilds := slices.Clone(cover.tokens)
		arrangement := cover.sum
		for column, token := range wilds {
			if token.word != wildWord {
				arrangement -= cell(column, token.word)
			}
		}
		if tried[arrangement] {
			continue
		}
		tried[arrangement] = true
		key := func(m *member) uint64 {
			return m.without(func(column int) bool { return wilds[column].word == wildWord && m.roles[column] != fixed })
		}
		members = joinGroups(members, key, func(group []*member) bool {
			return slices.ContainsFunc(group, func(m *member) bool { return m.sum == key(m) })
		})
	}
	return members
}

// without hashes m as if some columns were wildcards.
func (m *member) without(masked func(column int) bool) uint64 {
	sum := m.sum
	for column, token := range m.tokens {
		if masked(column) {
			sum += cell(column, wildWord) - cell(column, token.word)
		}
	}
	return sum
}
