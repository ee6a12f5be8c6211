package template

import (
	"strings"

	"github.com/rapidread/rapidread/internal/logs"
)

// A wordKind says how much a word looks like a variable, judged by itself and its neighbours.
type wordKind uint8

// The kinds, from the likeliest variable to the least likely.
const (
	identifier wordKind = iota // a path, a host, or a name with a digit
	value                      // a dotted name, or a word after "user", "from", a quote or a bracket
	setting                    // a plain word after "="
	ordinary                   // any other word
	opening                    // a message's first word, which mostly names the event
	verb                       // "started", "stopping": each is an event of its own to a reader
	constant                   // a key, or a word that tells of trouble
)

// variantsNeeded is how many different words of a kind, in otherwise equal shapes, show a variable.
var variantsNeeded = [constant]int{identifier: 2, value: 3, setting: 4, ordinary: 8, opening: 12, verb: 24}

// isValue reports whether a word of this kind is more likely data than prose.
func (k wordKind) isValue() bool { return k <= setting }

func kindsOf(tokens []token) []wordKind {
	kinds := make([]wordKind, len(tokens))
	words := 0
	for _, t := range tokens {
		if t.word != "" && t.word != wildWord {
			words++
		}
	}
	for i, t := range tokens {
		var before token
		if i > 0 {
			before = tokens[i-1]
		}
		kinds[i] = kindOf(before, t)
		// With hardly any other words, the word is the message.
		if (kinds[i] == ordinary || kinds[i] == opening) && words <= 2 {
			kinds[i] = verb
		}
	}
	return kinds
}

func kindOf(before, t token) wordKind {
	word := strings.TrimRight(t.word, ".")
	introduced := introducesValue(before.gap) && !isMessageKey(before.word)
	switch {
	case t.word == "" || isKey(t.gap) && t.word != wildWord || isTrouble(t.word):
		return constant
	case isHTTPMethod(word):
		return verb
	case strings.Contains(word, "..") && !strings.Contains(word, "/"), // a label with a row of dots
		!introduced && isCapitals(word[strings.LastIndexByte(word, '.')+1:]): // a state or another constant of the program
		return ordinary
	case strings.ContainsAny(word, `0123456789/\@`+wildWord) || isHostName(word):
		return identifier
	case strings.Contains(word, "."):
		return value
	case introduced && strings.HasSuffix(before.gap, "="):
		return setting
	case introduced:
		return value
	case strings.HasSuffix(word, "ed") && len(word) > len("fred") || strings.HasSuffix(word, "ing"):
		return verb
	case precedesName(before.word):
		return value
	case before.word == "":
		return opening
	default:
		return ordinary
	}
}

func isKey(gap string) bool { return strings.HasPrefix(gap, "=") || strings.HasPrefix(gap, `":`) }

func introducesValue(gap string) bool {
	return gap != "" && strings.IndexByte(`=[(<"'`, gap[len(gap)-1]) >= 0 || strings.HasPrefix(gap, `":`)
}

// isHostName recognises a name in lower case whose last part is as short as a top-level domain.
func isHostName(word string) bool {
	dot := strings.LastIndexByte(word, '.')
	return dot > 0 && len(word)-dot <= len(".com") && word == strings.ToLower(word)
}

func isHTTPMethod(word string) bool {
	switch word {
	case "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS":
		return true
	}
	return false
}

// precedesName recognises the words that a name usually follows.
func precedesName(word string) bool {
	switch strings.ToLower(word) {
	case "user", "username", "account", "host", "hostname", "client", "tenant", "name", "named", "table", "topic", "queue",
		"for", "from", "by", "as":
		return true
	}
	return false
}

// isConnective recognises the small words that sentences have and headers don't.
func isConnective(word string) bool {
	switch word {
	case "a", "an", "the", "at", "on", "in", "to", "of", "for", "from", "by", "with", "is", "was", "and", "not", "since", "until", "after":
		return true
	}
	return false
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
	return logs.LevelNamed([]byte(word)) >= logs.Warn
}

func holdsTrouble(text string) bool {
	var buf [16]token
	for _, t := range tokenize(buf[:], text) {
		if isTrouble(t.word) {
			return true
		}
	}
	return false
}
