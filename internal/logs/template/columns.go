package template

import (
	"cmp"
	"slices"
)

// A row is one of several templates with the same punctuation, whose words therefore line up in columns.
type row struct {
	*Template
	tokens []token
	kinds  []wordKind
	sum    uint64 // of its cells, so that a column can be left out by subtraction
}

func cell(column int, word string) uint64 { return chain(uint64(column), word) }

func (r *row) set(column int, word string) {
	r.sum += cell(column, word) - cell(column, r.tokens[column].word)
	r.tokens[column].word = word
}

const (
	// batchTokens bounds the memory of joining aligned templates. More are joined in batches, whose
	// results meet in the next round.
	batchTokens = 1 << 17
	// wildcardVariants is how many variants a wildcard counts for, since it varies already.
	wildcardVariants = 3
	// variantsOfPhrase is how many variants show that several plain words vary together.
	variantsOfPhrase = 24
)

// joinAligned joins those of some templates with the same punctuation that differ only in variables.
func joinAligned(templates []*Template) {
	width := len(tokenize(nil, templates[0].text))
	for batch := range slices.Chunk(templates, batchTokens/width) {
		rows := make([]*row, len(batch))
		for i, t := range batch {
			r := &row{Template: t, tokens: tokenize(make([]token, width), t.text), sum: 1}
			r.kinds = kindsOf(r.tokens)
			for column, token := range r.tokens {
				r.sum += cell(column, token.word)
			}
			rows[i] = r
		}
		for column := range width {
			rows = joinColumn(rows, column)
		}
		for _, r := range joinCovered(joinPhrases(joinValues(rows))) {
			r.text = join(r.tokens)
		}
	}
}

// joinGroups joins each group of rows with equal keys that is evidence enough.
func joinGroups(rows []*row, key func(*row) uint64, enough func([]*row) bool) []*row {
	for _, group := range groupBy(rows, key) {
		if !enough(group) {
			continue
		}
		first := group[0]
		for _, r := range group[1:] {
			first.absorb(r.Template)
			for column, token := range r.tokens {
				if word := first.tokens[column].word; word != token.word {
					first.set(column, generalize(word, token.word))
				}
			}
		}
	}
	return slices.DeleteFunc(rows, func(r *row) bool { return absorbed(r.Template) })
}

// joinColumn joins the rows that differ in one column alone.
func joinColumn(rows []*row, column int) []*row {
	word := rows[0].tokens[column].word
	if !slices.ContainsFunc(rows, func(r *row) bool { return r.tokens[column].word != word }) {
		return rows
	}
	rest := func(r *row) uint64 {
		if r.kinds[column] == constant {
			return 0
		}
		return r.sum - cell(column, r.tokens[column].word)
	}
	return joinGroups(rows, rest, func(group []*row) bool {
		// The column is judged by its typical word: among users' names, one may look like a verb.
		variants := 0
		var votes [constant]int
		for _, r := range group {
			weight := 1
			if r.tokens[column].word == wildWord {
				weight = wildcardVariants
			}
			variants += weight
			votes[r.kinds[column]]++
		}
		typical := constant - 1
		for seen := votes[typical]; 2*seen < len(group); seen += votes[typical] {
			typical--
		}
		return variants >= variantsNeeded[typical]
	})
}

// joinValues joins the rows that differ in several values at once, as a stack's frames do.
func joinValues(rows []*row) []*row {
	key := func(r *row) uint64 {
		return r.without(func(column int) bool { return r.kinds[column].isValue() })
	}
	return joinGroups(rows, key, func(group []*row) bool { return len(group) >= variantsNeeded[setting] })
}

// joinPhrases joins large groups of rows that differ in a few unusual words, such as people's names.
func joinPhrases(rows []*row) []*row {
	if len(rows) < variantsOfPhrase {
		return rows
	}
	holders := map[uint64]int{}
	for _, r := range rows {
		for column, token := range r.tokens {
			holders[cell(column, token.word)]++
		}
	}
	key := func(r *row) uint64 {
		unusual, usual := 0, 0
		sum := r.without(func(column int) bool {
			word := r.tokens[column].word
			if r.kinds[column] != constant && holders[cell(column, word)] < variantsOfPhrase {
				unusual++
				return true
			}
			if kind := r.kinds[column]; kind != constant && !kind.isValue() {
				usual++
			}
			return false
		})
		if unusual > usual {
			return 0 // a message of its own after a common opening
		}
		return sum
	}
	return joinGroups(rows, key, func(group []*row) bool { return len(group) >= variantsOfPhrase })
}

// maxArrangements bounds how many arrangements of wildcards joinCovered tries among aligned templates.
const maxArrangements = 16

// joinCovered joins each row to one that has wildcards wherever the two differ.
func joinCovered(rows []*row) []*row {
	candidates := slices.Clone(rows)
	slices.SortStableFunc(candidates, func(a, b *row) int { return cmp.Compare(len(b.Members), len(a.Members)) })
	tried := map[uint64]bool{}
	for _, general := range candidates {
		if len(rows) < 2 || len(tried) == maxArrangements {
			break
		}
		wilds := slices.Clone(general.tokens)
		arrangement := general.sum
		for column, token := range wilds {
			if token.word != wildWord {
				arrangement -= cell(column, token.word)
			}
		}
		if tried[arrangement] {
			continue
		}
		tried[arrangement] = true
		key := func(r *row) uint64 {
			return r.without(func(column int) bool { return wilds[column].word == wildWord && r.kinds[column] != constant })
		}
		rows = joinGroups(rows, key, func(group []*row) bool {
			return slices.ContainsFunc(group, func(r *row) bool { return r.sum == key(r) })
		})
	}
	return rows
}

// without hashes r as if some columns were wildcards.
func (r *row) without(masked func(column int) bool) uint64 {
	sum := r.sum
	for column, token := range r.tokens {
		if masked(column) {
			sum += cell(column, wildWord) - cell(column, token.word)
		}
	}
	return sum
}
