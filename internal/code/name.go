package code

import (
	"bytes"
	"strings"
)

// A NamePattern selects declarations by name. "*" stands for any text, and "Type.method" or
// "Type::method" also names the parent.
type NamePattern struct {
	// Each holds the pieces between the wildcards. Since a heading may hold a dot, the whole pattern
	// is tried as a name too.
	whole, name []string
	parent      []string // nil if any will do
}

// ParseName reads a pattern. It allows the "()" that is often written after the name of a function.
func ParseName(pattern string) NamePattern {
	pattern = strings.TrimSpace(pattern)
	if pattern == "" {
		pattern = "*"
	}
	p := NamePattern{whole: strings.Split(pattern, "*")}
	parts := strings.Split(strings.ReplaceAll(strings.TrimSuffix(pattern, "()"), "::", "."), ".")
	p.name = p.whole
	if n := len(parts); parts[n-1] != "" {
		p.name = strings.Split(parts[n-1], "*")
		if n > 1 && parts[n-2] != "" {
			p.parent = strings.Split(parts[n-2], "*")
		}
	}
	return p
}

// Matches reports whether the pattern selects a declaration.
func (p NamePattern) Matches(o *Outline, d *Declaration) bool {
	name := o.Bytes(d.Name)
	return matchPieces(p.whole, name) ||
		matchPieces(p.name, name) && (p.parent == nil || !d.Parent.empty() && matchPieces(p.parent, o.Bytes(d.Parent)))
}

func matchPieces(pieces []string, name []byte) bool {
	if len(pieces) == 1 {
		return string(name) == pieces[0]
	}
	name, ok := bytes.CutPrefix(name, []byte(pieces[0]))
	for _, piece := range pieces[1 : len(pieces)-1] {
		if ok {
			_, name, ok = bytes.Cut(name, []byte(piece))
		}
	}
	return ok && bytes.HasSuffix(name, []byte(pieces[len(pieces)-1]))
}

// A Clue is text that the file of every selected declaration holds.
type Clue struct {
	Text      string // "" if the pattern gives none
	WholeWord bool
	// InName says that Text lies in the name, and the name is one identifier, so that MayDeclare applies.
	InName bool
}

// Clue returns the longest run of identifier bytes in the name or, if that has none, in the parent.
func (p NamePattern) Clue() Clue {
	clue := longestRun(p.name)
	if clue.Text == "" {
		return longestRun(p.parent)
	}
	clue.InName = IsIdentifier(strings.Join(p.name, ""))
	return clue
}

func longestRun(pieces []string) (longest Clue) {
	for i, piece := range pieces {
		for start, end := range Identifiers([]byte(piece)) {
			if end-start > len(longest.Text) {
				longest = Clue{Text: piece[start:end], WholeWord: (start > 0 || i == 0) && (end < len(piece) || i == len(pieces)-1)}
			}
		}
	}
	return longest
}

// Identifiers yields the start and end of each run of letters, digits and underscores.
func Identifiers(text []byte) func(yield func(start, end int) bool) {
	return func(yield func(start, end int) bool) {
		for at := 0; at < len(text); at++ {
			start := at
			for at < len(text) && isIdentifierByte(text[at]) {
				at++
			}
			if at > start && !yield(start, at) {
				return
			}
		}
	}
}

// IsIdentifier reports whether a text is one run of letters, digits and underscores.
func IsIdentifier(text string) bool { return text != "" && wordStart([]byte(text), len(text)) == 0 }

// IsWholeWord reports whether text[start:end] cuts no identifier in two.
func IsWholeWord(text []byte, start, end int) bool {
	joined := func(at int) bool {
		return at > 0 && at < len(text) && isIdentifierByte(text[at-1]) && isIdentifierByte(text[at])
	}
	return !joined(start) && !joined(end)
}

// MayDeclareWith reports whether MayDeclare holds of any identifier that has a clue in it, on the
// line text[start:end].
func (l *Language) MayDeclareWith(clue Clue, text []byte, start, end int) bool {
	for at := start; ; {
		i := bytes.Index(text[at:end], []byte(clue.Text))
		if i < 0 {
			return false
		}
		from := wordStart(text, at+i)
		at += i + len(clue.Text)
		for at < end && isIdentifierByte(text[at]) {
			at++
		}
		if (!clue.WholeWord || at-from == len(clue.Text)) && l.MayDeclare(text, from, at) {
			return true
		}
	}
}

// LooksLikeSymbol reports whether a line uses an identifier as one would a function, a type or a
// constant, rather than as a plain word or a local variable. l is nil for a line of prose.
func LooksLikeSymbol(l *Language, line []byte, name string) bool {
	for start, end := range Identifiers(line) {
		if string(line[start:end]) != name {
			continue
		}
		before := bytes.TrimSpace(line[:start])
		isCode := l != nil && !l.headings && !l.inComment(before) && !hasPrefix(before, "*") && bytes.Count(before, []byte(`"`))%2 == 0
		if hasPrefix(line[end:], "(") || beforeType[string(before[wordStart(before, len(before)):])] ||
			isCode && (strings.ToLower(name) != name || strings.HasSuffix(name, "_t")) {
			return true
		}
	}
	return false
}

var beforeType = words("struct union enum class")
