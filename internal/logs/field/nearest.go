package field

import (
	"cmp"
	"slices"
	"strings"
)

// Nearest returns up to limit of the names, those most like the wanted one first. Of names that
// are equally near, the earlier comes first, so pass the commonest first.
func Nearest(wanted string, names []string, limit int) []string {
	distances := make(map[string]int, len(names))
	for _, name := range names {
		distances[name] = nameDistance(strings.ToLower(wanted), strings.ToLower(name))
	}
	names = slices.Clone(names)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return names[:min(limit, len(names))]
}

// nameDistance ranks another letter case first, then another nesting (url for req.url), then
// typing slips and longer or shorter spellings (took for took_ms). All other names are equally far.
func nameDistance(a, b string) int {
	const far, longest = 100, 128
	lastA, lastB := a[strings.LastIndexByte(a, '.')+1:], b[strings.LastIndexByte(b, '.')+1:]
	switch {
	case a == b:
		return 0
	case lastA == lastB:
		return 1
	case len(a) > longest || len(b) > longest:
		return far
	}
	distance := far
	if edits := editDistance(a, b); edits <= (len(a)+2)/3 {
		distance = 2 * edits
	} else if edits := editDistance(lastA, lastB); edits <= (len(lastA)+2)/3 {
		distance = 2*edits + 1
	}
	if min(len(lastA), len(lastB)) >= 2 && (strings.Contains(b, lastA) || strings.Contains(a, lastB)) {
		distance = min(distance, 4)
	}
	return distance
}

// editDistance is Levenshtein's, over bytes.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
