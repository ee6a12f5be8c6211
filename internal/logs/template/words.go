package template

import (
	"slices"
	"strings"
)

// The words that a wildcard stands for are listed only if they are few and short.
const (
	maxListedWords = 8
	maxListedBytes = 40
)

// Words returns the texts that the template's wildcards stand for, where those are a few words
// rather than numbers or ids: "GET|PUT; ann|bob" for two such wildcards. It returns "" if none is.
func (s *Set) Words(t *Template) string {
	variants := make([][]string, strings.Count(t.text, wildWord))
	unlisted := make([]bool, len(variants))
	for _, member := range t.Members {
		texts, ok := wildcardTexts(t.text, s.shapes[member].text)
		if !ok {
			return ""
		}
		for i, text := range texts {
			switch {
			case unlisted[i] || slices.Contains(variants[i], text):
			case strings.Contains(text, wildWord) || len(text) > maxListedBytes || len(variants[i]) == maxListedWords:
				unlisted[i] = true
			default:
				variants[i] = append(variants[i], text)
			}
		}
	}
	var lists []string
	for i, words := range variants {
		if !unlisted[i] && len(words) > 1 {
			lists = append(lists, strings.Join(words, "|"))
		}
	}
	return strings.Join(lists, "; ")
}

// wildcardTexts returns what each wildcard of a template stands for in text, if text fits it.
func wildcardTexts(template, text string) (texts []string, ok bool) {
	literals := strings.Split(template, wildWord)
	last := len(literals) - 1
	if last == 0 {
		return nil, template == text
	}
	text, starts := strings.CutPrefix(text, literals[0])
	text, ends := strings.CutSuffix(text, literals[last])
	if !starts || !ends {
		return nil, false
	}
	for _, literal := range literals[1:last] {
		before, after, found := strings.Cut(text, literal)
		if !found {
			return nil, false
		}
		texts, text = append(texts, before), after
	}
	return append(texts, text), true
}
