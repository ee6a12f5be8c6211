package summary

import (
	"bytes"
	"strings"

	"github.com/tidwall/gjson"
)

// A field finds one name's value in lines. The zero field finds nothing.
type field struct {
	last   []byte   // the name after its last dot, which every line with the field holds
	paths  []string // for gjson: the name as one key, and as a path if it has dots
	member []byte   // "name"
	pair   []byte   // name=
}

func newField(name string) field {
	if name == "" {
		return field{}
	}
	steps := strings.Split(name, ".")
	f := field{
		last: []byte(steps[len(steps)-1]), paths: []string{gjson.Escape(name)},
		member: []byte(`"` + name + `"`), pair: []byte(name + "="),
	}
	if len(steps) > 1 {
		for i := range steps {
			steps[i] = gjson.Escape(steps[i])
		}
		f.paths = append(f.paths, strings.Join(steps, "."))
	}
	return f
}

// find prefers a JSON object's own member, then one nested in it, then a key=value pair.
func (f *field) find(line []byte) ([]byte, bool) {
	if f.pair == nil || !bytes.Contains(line, f.last) {
		return nil, false
	}
	if open := bytes.IndexByte(line, '{'); open >= 0 {
		if result := f.findMember(line[open:]); result.Type == gjson.String {
			return []byte(result.Str), true
		} else if result.Exists() {
			return []byte(result.Raw), true
		}
	}
	return f.findPair(line)
}

func (f *field) findMember(object []byte) gjson.Result {
	for _, path := range f.paths {
		if result := gjson.GetBytes(object, path); result.Exists() {
			return result
		}
	}
	for found := true; found; {
		_, object, found = bytes.Cut(object, f.member)
		if value, ok := bytes.CutPrefix(bytes.TrimLeft(object, " "), []byte(":")); ok {
			return gjson.GetBytes(append([]byte("["), value...), "0")
		}
	}
	return gjson.Result{}
}

// findPair prefers a pair outside quotes to one that a message or a URL holds.
func (f *field) findPair(line []byte) (quoted []byte, found bool) {
	quotes := 0
	for at := 0; ; {
		i := bytes.Index(line[at:], f.pair)
		if i < 0 {
			return quoted, found
		}
		quotes += bytes.Count(line[at:at+i], []byte(`"`)) - bytes.Count(line[at:at+i], []byte(`\"`))
		before := byte(' ')
		if at+i > 0 {
			before = line[at+i-1]
		}
		at += i + len(f.pair)
		switch {
		case is(before, wordByte|joiner): // the end of a longer name
		case quotes%2 == 0:
			return pairValue(line[at:], before), true
		case !found:
			quoted, found = pairValue(line[at:], before), true
		}
	}
}

// pairValue returns the value that b begins with, given the byte before its key.
func pairValue(b []byte, before byte) []byte {
	if len(b) > 0 && (b[0] == '"' || b[0] == '\'') {
		for i := 1; i < len(b); i++ {
			switch b[i] {
			case '\\':
				i++
			case b[0]:
				return b[1:i]
			}
		}
		return b[1:]
	}
	inQuery, depth := before == '?' || before == '&', 0
	for i, c := range b {
		switch c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		ends := c == ',' || c == ';' || c == '|' || c == '"' || c == '&' && inQuery
		if depth < 0 || is(c, blank) || ends && depth == 0 {
			return b[:i]
		}
	}
	return b
}
