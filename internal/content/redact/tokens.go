package redact

import (
	"bytes"
	"regexp"
)

// A tokenShape is a prefix that an issuer gives its tokens, and the bytes that follow it.
type tokenShape struct {
	prefix string
	body   *class
	least  int // the length of the shortest body
	// startsWord is set for a prefix that also occurs inside words, as "sk-" does in "disk-".
	startsWord bool
	// keepPrefix is set where the prefix only announces the token.
	keepPrefix bool
	dots       int // how many the body must hold
}

var (
	upper   = classOf(digits + capitals)
	urlSafe = classOf(alphanumeric + "-_")
	dotted  = classOf(alphanumeric + "-_.")
	bearer  = classOf(alphanumeric + "-_.~+/=")
)

var tokens = [...]tokenShape{
	{prefix: "AKIA", body: upper, least: 16}, // AWS
	{prefix: "ASIA", body: upper, least: 16, startsWord: true},
	{prefix: "ghp_", body: alnum, least: 20}, // GitHub
	{prefix: "gho_", body: alnum, least: 20},
	{prefix: "ghu_", body: alnum, least: 20},
	{prefix: "ghs_", body: alnum, least: 20},
	{prefix: "ghr_", body: alnum, least: 20},
	{prefix: "github_pat_", body: urlSafe, least: 20},
	{prefix: "glpat-", body: dotted, least: 20}, // GitLab
	{prefix: "xoxa-", body: urlSafe, least: 10}, // Slack
	{prefix: "xoxb-", body: urlSafe, least: 10},
	{prefix: "xoxp-", body: urlSafe, least: 10},
	{prefix: "xoxr-", body: urlSafe, least: 10},
	{prefix: "xoxs-", body: urlSafe, least: 10},
	{prefix: "xapp-", body: urlSafe, least: 20, startsWord: true},
	{prefix: "hooks.slack.com/services/", body: bearer, least: 20, keepPrefix: true},
	{prefix: "sk-", body: urlSafe, least: 20, startsWord: true}, // OpenAI, Anthropic
	{prefix: "sk_live_", body: alnum, least: 16},                // Stripe
	{prefix: "sk_test_", body: alnum, least: 16},
	{prefix: "rk_live_", body: alnum, least: 16},
	{prefix: "whsec_", body: alnum, least: 16},
	{prefix: "AIza", body: urlSafe, least: 30, startsWord: true}, // Google
	{prefix: "ya29.", body: dotted, least: 20},
	{prefix: "npm_", body: alnum, least: 30},
	{prefix: "pypi-AgE", body: urlSafe, least: 30},
	{prefix: "hf_", body: alnum, least: 30, startsWord: true},           // Hugging Face
	{prefix: "hvs.", body: urlSafe, least: 24, startsWord: true},        // Vault
	{prefix: "SG.", body: dotted, least: 40, startsWord: true, dots: 1}, // SendGrid
	{prefix: "eyJ", body: dotted, least: 20, dots: 2},                   // a JSON Web Token
	{prefix: "Bearer ", body: bearer, least: 16, keepPrefix: true},
}

// token masks a token that starts at i.
func (s *scanner) token(i int) {
	text := s.ahead(i)
	for n := range tokens {
		t := &tokens[n]
		if t.prefix[0] != text[i] || !hasAt(text, i, t.prefix) || i+len(t.prefix) < s.tokenEnd[n] || t.startsWord && insideWord(text[:i]) {
			continue
		}
		start := i + len(t.prefix)
		s.tokenEnd[n] = t.body.skip(text, start)
		body := bytes.TrimRight(text[start:s.tokenEnd[n]], ".") // a sentence may end here
		if len(body) < t.least || bytes.Count(body, []byte(".")) < t.dots {
			continue
		}
		s.mask(start, start+len(body))
		if !t.keepPrefix {
			s.mask(i, start)
		}
	}
}

// escapeAtEnd matches what ends in a letter or digit and yet parts words: an escape of JSON or of
// a URL, or a colour code.
var escapeAtEnd = regexp.MustCompile(`(\\[nrt]|\\u[[:xdigit:]]{4}|%[[:xdigit:]]{2}|\[[0-9;]*m)$`)

func insideWord(before []byte) bool {
	return len(before) > 0 && alnum[before[len(before)-1]] && !escapeAtEnd.Match(before[max(len(before)-16, 0):])
}

// userinfoBytes is the longest user name and password in a URL.
const userinfoBytes = 1024

var (
	urlEnd  = classOf(" \t\r\n\"")
	userEnd = classOf(" \t\r\n\":/[")
	portEnd = classOf("/\\?#,;)")
)

// urlPassword masks the password in scheme://user:password@host, given the scheme's colon.
func (s *scanner) urlPassword(i int) {
	text := s.text[:min(len(s.text), i+userinfoBytes)]
	var user int
	switch {
	case hasAt(text, i, "://"):
		user = i + len("://")
	case hasAt(text, i, `:\/\/`):
		user = i + len(`:\/\/`)
	default:
		return
	}
	colon := userEnd.find(text, user)
	if !hasAt(text, colon, ":") {
		return
	}
	start := colon + 1
	if port := digit.skip(text, start); port > start && port < len(text) && portEnd[text[port]] {
		return
	}
	// People paste passwords unescaped, so one may hold slashes, or further at signs.
	rest := text[start:urlEnd.find(text, start)]
	first := bytes.IndexByte(rest, '@')
	if first < 0 {
		return
	}
	host := rest[first:]
	if end := bytes.IndexAny(host, "/?"); end >= 0 {
		host = host[:end]
	}
	s.mask(start, start+first+bytes.LastIndexByte(host, '@'))
}
