package redact

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// secretEndings end the names of secret fields, in lower case and without "_", "-" and ".".
var secretEndings = []string{
	"password", "passwd", "passphrase", "pwd", "passwordhash", "passwordconfirmation",
	"secret", "token", "credential", "credentials", "authorization", "cookie",
	"apikey", "accesskey", "accountkey", "privatekey", "secretkey", "secretkeybase", "signingkey", "encryptionkey",
}

var (
	nameByte  = classOf(alphanumeric + "_-.")
	quote     = classOf(`"'`)
	afterName = classOf(`"'\ ` + "\t")
	// lastOfName has the last letter of each secret name, which rules most fields out at once.
	lastOfName = classOf("dehlnstyDEHLNSTY")
	colourByte = classOf(digits + ";")
)

func isSecretName(name []byte) bool {
	name = digit.trim(name)
	if len(name) == 0 || !lastOfName[name[len(name)-1]] || string(name) == "PWD" || string(name) == "OLDPWD" {
		return false
	}
	var buffer [32]byte
	folded := buffer[:0]
	for _, c := range name[max(len(name)-len(buffer), 0):] {
		if alnum[c] {
			folded = append(folded, c|0x20) // which leaves digits as they are
		}
	}
	endsIn := func(ending string) bool {
		return len(folded) >= len(ending) && hasAt(folded, len(folded)-len(ending), ending)
	}
	if endsIn("pass") { // as a word of its own, unlike in "bypass"
		at := len(name) - len("pass")
		return at == 0 || !alnum[name[at-1]] || name[at] == 'P' && name[at+1] == 'a'
	}
	return slices.ContainsFunc(secretEndings, endsIn)
}

// trimColour takes a colour code off the end of text, as loggers put one between a name and its "=".
func trimColour(text []byte) []byte {
	if rest, ok := bytes.CutSuffix(text, []byte("m")); ok {
		for _, escape := range []string{"\x1b[", `\u001b[`} {
			if before, ok := bytes.CutSuffix(colourByte.trim(rest), []byte(escape)); ok {
				return before
			}
		}
	}
	return text
}

// field masks the value after the "=" or ":" at i, if the name before it is a secret's.
func (s *scanner) field(i int) {
	behind := s.text[max(i-lookBack, 0):i]
	named := trimColour(afterName.trim(behind))
	if len(named) == 0 || !lastOfName[named[len(named)-1]] && !digit[named[len(named)-1]] {
		return
	}
	before := nameByte.trim(named)
	// A name after a slash is a file's: "/etc/passwd: no such file".
	if !isSecretName(named[len(before):]) || s.text[i] == ':' && bytes.HasSuffix(before, []byte("/")) {
		return
	}
	text, next := s.ahead(i), i+1
	switch {
	case hasAt(text, i, "=="), hasAt(text, i, "::"):
		return
	case hasAt(text, i, ":="), hasAt(text, i, "=>"):
		next++
	}
	start := blank.skip(text, next)
	spaced, inJSON := start > next, bytes.ContainsAny(behind[len(named):], `"'`)
	indent := bytes.TrimRight(before, " \t-")
	startsLine := len(indent) == 0 && i <= lookBack || len(indent) > 0 && lineEnd[indent[len(indent)-1]]
	switch {
	case s.quotedValue(text, start):
	case inJSON:
		s.jsonValue(text, start)
	case spaced && startsLine: // a setting or a header, whose value may hold spaces
		s.mask(skipScheme(text, start), len(blank.trim(text[:lineEnd.find(text, start)])))
	case spaced && text[i] == '=' && len(named) == len(behind): // "password= user=ann" has none
	default:
		s.bareValue(text, skipScheme(text, start))
	}
}

// skipScheme passes over the word that comes before the secret in an Authorization header.
func skipScheme(text []byte, i int) int {
	for _, scheme := range []string{"Bearer ", "Basic ", "Token ", "ApiKey "} {
		if end := i + len(scheme); end <= len(text) && strings.EqualFold(string(text[i:end]), scheme) {
			return end
		}
	}
	return i
}

// quotedValue masks a string that starts at i, if one does. Where JSON lies inside a string, its
// quotes have backslashes before them.
func (s *scanner) quotedValue(text []byte, i int) bool {
	depth := 0
	for hasAt(text, i+depth, `\`) {
		depth++
	}
	if i+depth >= len(text) || !quote[text[i+depth]] {
		return false
	}
	mark, start := text[i+depth], i+depth+1
	end := start
	for backslashes := 0; end < len(text) && !lineEnd[text[end]]; end++ {
		// Each level of escaping doubles the string's own backslashes.
		if text[end] == mark && backslashes%(2*(depth+1)) <= depth {
			end -= min(backslashes, depth)
			break
		}
		if text[end] == '\\' {
			backslashes++
		} else {
			backslashes = 0
		}
	}
	s.mask(skipScheme(text[:end], start), end)
	return true
}

var jsonValueEnd = classOf(",}] \t\r\n\"\\")

// jsonValue masks a number, or the first string of a list, as headers are logged. An object's members
// are judged by their own names.
func (s *scanner) jsonValue(text []byte, i int) {
	if hasAt(text, i, "[") {
		s.quotedValue(text, blank.skip(text, i+1))
		return
	}
	end := jsonValueEnd.find(text, i)
	if !hasAt(text, i, "{") && !slices.Contains([]string{"null", "true", "false", "None"}, string(text[i:min(end, i+len("false!"))])) {
		s.mask(i, end)
	}
}

var (
	mayEndBare = classOf(" \t\r\n\"\\&;,")
	// endsBare matches what follows a value without quotes: space, the next field, or the end of the
	// string around it. Punctuation anywhere else may be part of a password.
	endsBare = regexp.MustCompile(`^([&;,]?(\s|$)|[&;,][A-Za-z_][\w .-]{0,40}=|(\\r)?(\\n)?\\*"([\s,;)}\]]|$))`)
)

func (s *scanner) bareValue(text []byte, start int) {
	if start < s.bareEnd {
		return
	}
	end := mayEndBare.find(text, start)
	for !endsBare.Match(text[end:min(end+64, len(text))]) {
		end = mayEndBare.find(text, end+1)
	}
	s.bareEnd = end
	s.mask(start, end)
}

// option masks the word after a command's option that starts at i, such as "--password ".
func (s *scanner) option(i int) {
	if i > 0 && nameByte[s.text[i-1]] {
		return
	}
	text := s.ahead(i)
	end := nameByte.skip(text, i)
	if hasAt(text, end, " ") && isSecretName(text[i:end]) && !hasAt(text, end+1, "-") && !s.quotedValue(text, end+1) {
		s.bareValue(text, end+1)
	}
}

var elementEnd = classOf("<\r\n")

// element masks the text of an XML element whose opening tag ends at i.
func (s *scanner) element(i int) {
	behind := s.text[max(i-lookBack, 0):i]
	before := nameByte.trim(behind)
	if bytes.HasSuffix(before, []byte("<")) && isSecretName(behind[len(before):]) {
		text := s.ahead(i)
		if end := elementEnd.find(text, i+1); hasAt(text, end, "</") {
			s.mask(i+1, end)
		}
	}
}
