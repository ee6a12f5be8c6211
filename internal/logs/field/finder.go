package field

import (
	"slices"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// A Syntax is how a line was read.
type Syntax uint8

// The ways to read a line.
const (
	TextLine      Syntax = iota // key=value pairs, and a JSON object after a header
	JSONLine                    // one JSON object
	AccessLine                  // an access log's columns, then pairs after them and in the query
	MalformedLine               // begins as a JSON object but is unbalanced, so read as a TextLine
)

// A Finder finds the same few fields in line after line.
//
// Its methods fill in only the Values that are still absent. To read an entry with several
// layers, call Reset, and then pass the layers from the one that wins a clash to the one that loses.
type Finder struct {
	Values []Value // one for each name

	names   []string
	paths   pathTable
	columns []int // for each name, its access log column or -1
	// othersWanted says that some name is not an access log's column.
	othersWanted bool
	repeats      bool // a name is given twice
	// keys has each name as a pair's key. That of a name which no key can spell matches nothing.
	keys []suffix

	jsonLayouts, pairLayouts layouts

	marks  scan.JSONMarks
	signs  scan.Signs
	access Access
}

// NewFinder returns a Finder for the names, which mind case.
func NewFinder(names ...string) *Finder {
	f := &Finder{Values: make([]Value, len(names)), names: names}
	f.paths.compile(names)
	for i, name := range names {
		f.repeats = f.repeats || slices.Contains(names[:i], name)
		column := slices.Index(AccessNames[:], name)
		f.columns = append(f.columns, column)
		f.othersWanted = f.othersWanted || column < 0
		key := newSuffix(name)
		if pair := Pairs([]byte(name + "=")); !pair.Next() || string(pair.Key) != name {
			key = suffix{tail: 1}
		}
		f.keys = append(f.keys, key)
	}
	f.marks.Want(f.paths.keys)
	f.signs.Want(names)
	return f
}

// Reset makes every value absent.
func (f *Finder) Reset() {
	values := f.Values
	for i := range values {
		values[i] = Value{}
	}
}

// Complete reports whether every field has been found.
func (f *Finder) Complete() bool {
	values := f.Values
	for i := range values {
		if values[i].Kind == Absent {
			return false
		}
	}
	return true
}

// Line finds the fields in a line of any syntax.
func (f *Finder) Line(line []byte) Syntax {
	if BeginsObject(line) {
		if f.JSON(line) {
			return JSONLine
		}
		f.Pairs(line)
		return MalformedLine
	}
	if f.Access(line) {
		return AccessLine
	}
	before, object, after := embeddedObject(line)
	f.Pairs(before)
	if object != nil {
		f.JSON(object)
		f.Pairs(after)
	}
	return TextLine
}

// Access finds the fields in an access log's line. It reports whether the line is one.
func (f *Finder) Access(line []byte) bool {
	if !f.access.Parse(line) {
		return false
	}
	if f.othersWanted {
		f.findPairs(f.access.Rest(), true)
		f.findPairs(f.access.queryText(), true)
	}
	for i, column := range f.columns {
		if column >= 0 && !f.Values[i].Present() {
			f.Values[i] = f.access.Column(column)
		}
	}
	return true
}

// Pairs finds the fields among the key=value pairs of text. The first of equal keys counts.
func (f *Finder) Pairs(text []byte) {
	if len(text) == 0 || f.pairLayouts.find(text, f.Values) {
		return
	}
	learns := f.pairLayouts.wants(f.Values)
	if len(text) > scan.SignsWindow || f.repeats || !f.findSpacedPairs(text) {
		f.findPairs(text, false)
	}
	if learns {
		f.pairLayouts.learn(text, f.Values, pairStops, pairGaps)
	}
}

// JSON finds the fields in the object that the line begins with. If the line's strings and
// brackets are unbalanced it finds none, and returns false.
func (f *Finder) JSON(line []byte) bool {
	if f.jsonLayouts.find(line, f.Values) {
		return true
	}
	learns := f.jsonLayouts.wants(f.Values)
	balanced := f.walkJSON(line)
	if balanced && learns {
		f.jsonLayouts.learn(line, f.Values, jsonStops, jsonGaps)
	}
	return balanced
}

// findPairs reads every pair.
func (f *Finder) findPairs(text []byte, exceptColumns bool) {
	for p := Pairs(text); p.Next(); {
		for i, name := range f.names {
			if f.Values[i].Present() || len(name) < len(p.Key) || name[:len(p.Key)] != string(p.Key) || exceptColumns && f.columns[i] >= 0 {
				continue
			}
			if len(name) == len(p.Key) {
				f.Values[i] = p.Value
			} else if p.Value.Kind == Object && name[len(p.Key)] == '.' {
				f.Values[i] = Lookup(p.Value.Raw, name[len(p.Key)+1:])
			}
		}
	}
}

// findSpacedPairs is the quick way for logfmt. A key that follows a space is a pair's unless it
// is inside quotes, so only the wanted pairs and the quoted ones need to be read. It returns
// false at the first of those that is not so plain.
func (f *Finder) findSpacedPairs(text []byte) bool {
	wanted := 0
	for i := range f.Values {
		if !f.Values[i].Present() {
			wanted++
		}
	}
	done := 0
	for _, position := range f.signs.In(text) {
		sign := int(position)
		if sign <= done {
			continue
		}
		name, start := f.keyBefore(text, sign)
		if name < 0 {
			if sign+1 == len(text) || !mayEnclose[text[sign+1]] {
				continue
			}
			for start > 0 && keyByte[text[start-1]] {
				start--
			}
		}
		if start == sign || start > 0 && text[start-1] != ' ' || text[start] == '-' || text[start] == '.' {
			return false
		}
		var value Value
		value, done = pairValue(text, sign+1, false)
		if value.Kind == Object {
			return false
		}
		if name >= 0 {
			f.Values[name] = value
			wanted--
		}
		if wanted == 0 {
			break
		}
	}
	return true
}

// keyBefore returns the absent field whose name is the key before text[sign], and where that
// starts. If there is none, it returns -1 and sign.
func (f *Finder) keyBefore(text []byte, sign int) (name, start int) {
	word := wordBefore(text, sign)
	for i := range f.keys {
		key := &f.keys[i]
		if !key.ends(text, sign, word) || f.Values[i].Present() {
			continue
		}
		// Dashes before a key are not part of it, which the slow way sorts out.
		if start := sign - len(key.text); start == 0 || !keyByte[text[start-1]] || text[start-1] == '-' || text[start-1] == '.' {
			return i, start
		}
	}
	return -1, sign
}
