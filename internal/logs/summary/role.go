package summary

import (
	"strings"

	"github.com/rapidread/rapidread/internal/logs"
)

// A role says how readily a word is taken for a variable.
type role uint8

const (
	plain role = iota
	value
	fixed
)

func rolesOf(tokens []token) []role {
	roles := make([]role, len(tokens))
	for i, t := range tokens {
		var before token
		if i > 0 {
			before = tokens[i-1]
		}
		switch {
		case t.word == "" || isKey(t.gap) && t.word != wildWord || isTrouble(t.word):
			roles[i] = fixed
		case looksLikeValue(t.word), introducesValue(before.gap) && !isMessageKey(before.word):
			roles[i] = value
		}
	}
	return roles
}

func isKey(gap string) bool { return strings.HasPrefix(gap, "=") || strings.HasPrefix(gap, `":`) }

func introducesValue(gap string) bool {
	return gap != "" && strings.IndexByte(`=[(<"'`, gap[len(gap)-1]) >= 0 || strings.HasPrefix(gap, `":`)
}

func looksLikeValue(word string) bool {
	return strings.ContainsAny(strings.TrimRight(word, "."), "0123456789./\\@"+wildWord)
}

// weight is how many variants a word counts for: one that varies already stands for several.
func weight(word string) int {
	switch {
	case word == wildWord:
		return variantsOfWord - 1
	case strings.ContainsAny(word, "0123456789"+wildWord):
		return 2
	}
	return 1
}

// isMessageKey recognises the fields in which structured logs say what happened.
func isMessageKey(key string) bool {
	switch strings.ToLower(strings.TrimLeft(key, "@")) {
	case "msg", "message", "m", "mt", "short_message", "event", "log", "text", "textpayload", "body", "error", "err":
		return true
	}
	return false
}

// isTrouble recognises levels, and the words that set a failure apart from a success.
func isTrouble(word string) bool {
	if strings.HasSuffix(word, "Exception") || strings.HasSuffix(word, "Error") || isServerError(word) {
		return true
	}
	if len(word) > len("unauthorized.") {
		return false
	}
	word = strings.ToLower(strings.TrimRight(word, ".!"))
	switch word {
	case "fail", "failed", "failure", "failing", "denied", "refused", "rejected", "timeout", "crashed",
		"killed", "aborted", "corrupt", "corrupted", "unhealthy", "unavailable", "unreachable", "unauthorized":
		return true
	}
	return logs.LevelNamed([]byte(word)) >= logs.Warn && !looksLikeValue(word)
}
