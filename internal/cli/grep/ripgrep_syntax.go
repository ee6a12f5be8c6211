package grep

import (
	"regexp"
	"strings"
)

const (
	unicodeWord  = `\p{L}\p{M}\p{Nd}\p{Nl}\p{Pc}`
	unicodeSpace = `\t-\r\x{85}\p{Z}`
)

// ripgrepEscapes spell in Go's syntax what an escape means to ripgrep: outside a class, and inside one.
var ripgrepEscapes = map[string][2]string{
	`\w`: {`[` + unicodeWord + `]`, unicodeWord},
	`\W`: {`[^` + unicodeWord + `]`, `\W`},
	`\s`: {`[` + unicodeSpace + `]`, unicodeSpace},
	`\S`: {`[^` + unicodeSpace + `]`, `\S`},
	`\d`: {`\p{Nd}`, `\p{Nd}`},
	`\D`: {`\P{Nd}`, `\P{Nd}`},
}

// regexpToken matches an escape, a named class, the opening of a class, or the end of one.
var regexpToken = regexp.MustCompile(`\\[uU]\{[[:xdigit:]]+\}|\\u[[:xdigit:]]{4}|\\b\{(?:start|end)\}|(?s:\\.)|\[:\^?[a-z]+:\]|\[\^?\]?|\]`)

// fromRipgrepSyntax rewrites a regexp so that Go reads it as ripgrep would.
func fromRipgrepSyntax(pattern string, asciiOnly bool) string {
	inClass := 0
	return regexpToken.ReplaceAllStringFunc(pattern, func(token string) string {
		switch spellings, known := ripgrepEscapes[token]; {
		case known && !asciiOnly:
			return spellings[inClass]
		case inClass == 0 && (token == `\<` || token == `\>` || strings.HasPrefix(token, `\b{`)):
			return `\b`
		case len(token) > 2 && (token[1] == 'u' || token[1] == 'U'):
			return `\x{` + strings.Trim(token[2:], "{}") + `}`
		case token == "]" || inClass == 1 && token[0] == '[' && !strings.HasPrefix(token, "[:") && strings.HasSuffix(token, "]"):
			inClass = 0
		case token[0] == '[' && !strings.HasPrefix(token, "[:"):
			inClass = 1
		}
		return token
	})
}
