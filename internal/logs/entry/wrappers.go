package entry

import (
	"bytes"

	"github.com/rapidread/rapidread/internal/logs"
)

// A runtime that gathers the output of several programs marks each line with its source:
//
//	line = [label] [time [tag]] text
//
// The two tables below list the labels and the tags. Package plain reads the frames of CRI and Docker.
//
// A pattern is literal text, and:
//
//	%w  a name: letters, digits and . _ - / @
//	%n  such a name that ends with a number, as a container's does: web-1
//	%d  digits, and any points among them
//	%_  any number of spaces
//	%*  any text up to the pattern's next character
//	%t  nothing, but an ISO date follows
//	%.  one space, or the line's end
//	%(  and %) enclose what tells one source from another; otherwise all of the match does

// A wrapper is one runtime's way to mark a line.
type wrapper struct {
	name    string
	pattern string
	// mark is a byte of the pattern that few lines have, to rule the others out at a glance.
	mark byte
	// doubtful is set for a label that could as well be text. It counts before a time, and in a
	// file whose head has labels on most lines.
	doubtful bool
	// needs, if set, has to accept the line's time and the text that the pattern matched.
	needs func(time logs.Stamp, matched []byte) bool
	// sample is a line, with TEXT for the program's own.
	sample string
}

// labels stand at the start of a line.
var labels = []wrapper{
	{name: "kubectl --prefix", pattern: "[pod/%w]%.", mark: '[', sample: "[pod/shop-7d9f/app] TEXT"},
	{name: "compose, foreman", pattern: "%(%n%)%_|%.", mark: '|', sample: "shop-1  | TEXT"},
	{name: "swarm", pattern: "%(%w%)%_|%.", mark: '|', doubtful: true, sample: "shop.1.x7k2@node    | TEXT"},
	{name: "pm2", pattern: "%(%d%)|%w%_|%.", mark: '|', sample: "0|shop     | TEXT"},
	{name: "gh run view", pattern: "%*\t%*\t%t", mark: '\t', sample: "build (linux)\tRun the tests\t2026-03-01T14:05:02.0000000Z TEXT"},
	{name: "BuildKit", pattern: "#%(%d%) %d%.", mark: '#', sample: "#12 3.104 TEXT"},
	{name: "concurrently, skaffold", pattern: "[%w]%.", mark: '[', doubtful: true, sample: "[shop] TEXT"},
	{name: "kail", pattern: "%w[%w]:%.", mark: '[', doubtful: true, sample: "prod/shop-7d9f[app]: TEXT"},
	{name: "stern", pattern: "%w %w%.", mark: '-', doubtful: true, needs: namesPod, sample: "shop-7d9f6c5b8-x2k4q app TEXT"},
	{name: "turbo", pattern: "%w:%w:%.", mark: ':', doubtful: true, sample: "shop:test: TEXT"},
}

// tags stand after a time at the start of a line.
var tags = []wrapper{
	{name: "syslog, journalctl", pattern: " %w %w[%d]:%.", mark: '[', sample: "Mar  1 14:05:02 web1 shop[812]: TEXT"},
	{name: "syslog without a pid", pattern: " %w %w:%.", mark: ':', needs: isSyslog, sample: "Mar  1 14:05:02 web1 shop: TEXT"},
	{name: "RFC 5424", pattern: " %w %w %w %w -%.", mark: '-', needs: namesProcess, sample: "<14>1 2026-03-01T14:05:02Z web1 shop 812 - - TEXT"},
	{name: "Heroku, journalctl --no-hostname", pattern: " %w[%w]:%.", mark: '[', sample: "2026-03-01T14:05:02.000000+00:00 app[web.1]: TEXT"},
	{name: "Cloud Foundry", pattern: " %([APP/%w]%) %w%.", mark: '[', sample: "2026-03-01T14:05:02.00+0000 [APP/PROC/WEB/0] OUT TEXT"},
	{name: "foreman", pattern: " %(%n%)%_|%.", mark: '|', sample: "2026-03-01 14:05:02 web.1  | TEXT"},
	{name: "GitLab CI", pattern: " %dO%.", mark: 'O', sample: "2026-03-01T14:05:02.000000Z 01O TEXT"},
	{name: "GitLab CI, stderr", pattern: " %dE%.", mark: 'E', sample: "2026-03-01T14:05:02.000000Z 01E TEXT"},
	{name: "aws logs tail, Lambda", pattern: " %w/[%*]%w%.", mark: '/', sample: "2026-03-01T14:05:02.000000+00:00 2026/03/01/[$LATEST]9f3a1c TEXT"},
	{name: "aws logs tail, ECS", pattern: " ecs/%w%.", mark: '/', sample: "2026-03-01T14:05:02.000000+00:00 ecs/shop/9f3a1c TEXT"},
}

// isSyslog tells "web1 kernel: " from the start of a message, such as "connection failed: ".
func isSyslog(time logs.Stamp, tag []byte) bool {
	host, program, _ := bytes.Cut(tag[1:], []byte(" "))
	isHost := isLetter(host[0]) && bytes.ContainsAny(host, "0123456789-") || string(host) == "localhost"
	return !namesException(program) && bytes.IndexByte(host, '/') < 0 && logs.LevelNamed(host) == 0 && logs.LevelNamed(program) == 0 &&
		(time.NoYear() && isLetter(host[0]) || isHost || bytes.HasPrefix(program, []byte("kernel:")))
}

func namesProcess(_ logs.Stamp, tag []byte) bool {
	return bytes.Contains(tag, []byte(" - -")) && isLetter(tag[1])
}

// namesPod recognises the names that Kubernetes makes: shop-7d9f6c5b8-x2k4q, or shop-0.
func namesPod(_ logs.Stamp, label []byte) bool {
	pod, _, _ := bytes.Cut(label, []byte(" "))
	dash := bytes.LastIndexByte(pod, '-')
	return dash > 0 && pod[0]-'a' < 26 && (len(pod)-dash == len("-x2k4q") || isDigit(pod[len(pod)-1]))
}

// wrapperBytes is how far into a line, or past its time, a wrapper's mark is looked for.
const wrapperBytes = 160

// matchLabel returns the source that the label of a line names, and the label's length or 0.
func matchLabel(line []byte) (source []byte, n int, doubtful bool) {
	// A name begins with a letter, so an address or a number costs no more than this.
	if len(line) == 0 || isBlank(line[0]) || isDigit(line[0]) && bytes.IndexByte(line[:min(len(line), len("123|"))], '|') < 0 {
		return nil, 0, false
	}
	for i := range labels {
		w := &labels[i]
		source, n = w.match(line, logs.Stamp{})
		// A level or a number in brackets is the program's own.
		if n > 0 && (!w.doubtful || logs.LevelNamed(source) == 0 && (len(source) <= len("[12] ") || hasLetter(source))) {
			return source, n, w.doubtful
		}
	}
	return nil, 0, false
}

// matchTag is matchLabel for the text after a time.
func matchTag(after []byte, time logs.Stamp) (source []byte, n int) {
	for i := range tags {
		if source, n := tags[i].match(after, time); n > 0 {
			return source, n
		}
	}
	return nil, 0
}

var nameBytes = func() (is [256]bool) {
	for c := range is {
		is[c] = isLetter(byte(c)) || isDigit(byte(c)) || bytes.IndexByte([]byte("._-/@"), byte(c)) >= 0
	}
	return is
}()

func (w *wrapper) match(text []byte, time logs.Stamp) (source []byte, n int) {
	if len(text) == 0 || w.pattern[0] != '%' && w.pattern[0] != text[0] ||
		bytes.IndexByte(text[:min(len(text), wrapperBytes)], w.mark) < 0 {
		return nil, 0
	}
	from, to := 0, 0
	for pattern := w.pattern; pattern != ""; pattern = pattern[1:] {
		length := -1
		switch {
		case pattern[0] != '%':
			if n < len(text) && text[n] == pattern[0] {
				length = 1
			}
		case pattern[1] == '(':
			from, length, pattern = n, 0, pattern[1:]
		case pattern[1] == ')':
			to, length, pattern = n, 0, pattern[1:]
		default:
			pattern = pattern[1:]
			length = matchClass(pattern, text[n:])
		}
		if length < 0 {
			return nil, 0
		}
		n += length
	}
	if w.needs != nil && !w.needs(time, text[:n]) {
		return nil, 0
	}
	if to == 0 {
		return bytes.TrimRight(text[:n], " "), n
	}
	return text[from:to], n
}

// matchClass returns how much of text the class that pattern begins with takes, or -1.
func matchClass(pattern string, text []byte) int {
	n := 0
	switch pattern[0] {
	case 'w', 'n':
		for n < len(text) && nameBytes[text[n]] {
			n++
		}
		if pattern[0] == 'n' && !isNumbered(text[:n]) {
			return -1
		}
		if len(pattern) > 1 && n > 1 && text[n-1] == pattern[1] {
			n--
		}
	case 'd':
		for n < len(text) && (isDigit(text[n]) || n > 0 && text[n] == '.') {
			n++
		}
	case '_':
		return len(text) - len(bytes.TrimLeft(text, " "))
	case '*':
		n = max(bytes.IndexByte(text[:min(len(text), 2*wrapperBytes)], pattern[1]), 0)
	case 't':
		// The first line of each step of a GitHub job has a byte order mark.
		if date := bytes.TrimPrefix(text, []byte("\uFEFF")); beginsWithISO(date) {
			return len(text) - len(date)
		}
	case '.':
		if len(text) == 0 || text[0] == ' ' {
			return min(len(text), 1)
		}
	}
	if n == 0 {
		return -1
	}
	return n
}

func isNumbered(name []byte) bool {
	stem := bytes.TrimRight(name, "0123456789")
	return len(stem) < len(name) && len(stem) > 1 && isLetter(stem[0]) && bytes.IndexByte([]byte("-_."), stem[len(stem)-1]) >= 0
}

// beginsWithISO recognises 2026-03-01T14:05.
func beginsWithISO(text []byte) bool {
	return len(text) > 16 && text[4] == '-' && text[7] == '-' && text[10] == 'T' && text[13] == ':'
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }

func hasLetter(text []byte) bool {
	for _, c := range text {
		if isLetter(c) {
			return true
		}
	}
	return false
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func skipBlanks(text []byte) []byte {
	for len(text) > 0 && isBlank(text[0]) {
		text = text[1:]
	}
	return text
}
