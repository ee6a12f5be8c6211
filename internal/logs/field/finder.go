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
	// keyEnds holds the last byte of each name, to pass over most pairs at a glance.
	keyEnds [256]bool

	marks  scan.JSONMarks
	signs  scan.Positions
	access Access
}

// NewFinder returns a Finder for the names, which mind case.
func NewFinder(names ...string) *Finder {
	f := &Finder{Values: make([]Value, len(names)), names: names, paths: newPathTable(names)}
	for _, name := range names {
		column := slices.Index(AccessNames[:], name)
		f.columns = append(f.columns, column)
		f.othersWanted = f.othersWanted || column < 0
		if name != "" {
			f.keyEnds[name[len(name)-1]] = true
		}
	}
	return f
}

// Reset makes every value absent.
func (f *Finder) Reset() {
	for i := range f.Values {
		f.Values[i].Kind = Absent
		f.Values[i].Raw = nil
	}
}

// Complete reports whether every field has been found.
func (f *Finder) Complete() bool {
	for i := range f.Values {
		if !f.Values[i].Present() {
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
		f.findPairs(f.access.Rest, true)
		f.findPairs(f.access.queryText(), true)
	}
	for i, column := range f.columns {
		if column >= 0 && !f.Values[i].Present() {
			f.Values[i] = f.access.Values[column]
		}
	}
	return true
}

// Pairs finds the fields among the key=value pairs of text. The first of equal keys counts.
func (f *Finder) Pairs(text []byte) {
	if len(text) > scan.PositionsWindow || !f.findSpacedPairs(text) {
		f.findPairs(text, false)
	}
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
	for _, position := range f.signs.Of(text, '=') {
		sign := int(position)
		if sign <= done {
			continue
		}
		enclosed := sign+1 < len(text) && mayEnclose[text[sign+1]]
		if !enclosed && !f.keyEnds[text[sign-1]] {
			continue
		}
		start := sign
		for start > 0 && keyByte[text[start-1]] {
			start--
		}
		if start == sign || start > 0 && text[start-1] != ' ' || text[start] == '-' || text[start] == '.' {
			return false
		}
		var value Value
		value, done = pairValue(text, sign+1, false)
		if value.Kind == Object {
			return false
		}
		for i, name := range f.names {
			if name == string(text[start:sign]) && !f.Values[i].Present() {
				f.Values[i] = value
				wanted--
			}
		}
		if wanted == 0 {
			break
		}
	}
	return true
}
