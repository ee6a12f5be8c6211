package field

import "slices"

// maxWalkDepth is how many objects deep a Walker goes. A deeper object is visited as one value.
const maxWalkDepth = 16

// A Visitor is given each field of a line. The name is valid only during the call.
type Visitor func(name []byte, v Value)

// A Walker visits all the fields of lines, under the names by which a Finder finds them. Objects
// are entered and not visited, arrays are visited whole, and nulls are left out. A key that a
// line repeats is visited each time. The zero Walker is ready for use.
type Walker struct {
	name   []byte
	access Access
}

// Line visits the fields of a line of any syntax.
func (w *Walker) Line(line []byte, visit Visitor) Syntax {
	if BeginsObject(line) {
		if Balanced(line) {
			w.JSON(line, visit)
			return JSONLine
		}
		w.Pairs(line, visit)
		return MalformedLine
	}
	if w.Access(line, visit) {
		return AccessLine
	}
	before, object, after := embeddedObject(line)
	w.Pairs(before, visit)
	w.JSON(object, visit)
	w.Pairs(after, visit)
	return TextLine
}

// JSON visits the fields of an object.
func (w *Walker) JSON(object []byte, visit Visitor) {
	w.name = w.name[:0]
	w.members(object, visit, 1)
}

func (w *Walker) members(object []byte, visit Visitor, depth int) {
	prefix := len(w.name)
	for m := Members(object); m.Next(); {
		w.name = m.Key.AppendText(w.name[:prefix])
		if m.Value.Kind == Object && depth < maxWalkDepth {
			w.name = append(w.name, '.')
			w.members(m.Value.Raw, visit, depth+1)
		} else if m.Value.Present() {
			visit(w.name, m.Value)
		}
	}
}

// Pairs visits the key=value pairs of text.
func (w *Walker) Pairs(text []byte, visit Visitor) {
	for p := Pairs(text); p.Next(); {
		if p.Value.Kind == Object {
			w.name = append(append(w.name[:0], p.Key...), '.')
			w.members(p.Value.Raw, visit, 1)
		} else {
			visit(p.Key, p.Value)
		}
	}
}

// Access visits the fields of an access log's line. It reports whether the line is one.
func (w *Walker) Access(line []byte, visit Visitor) bool {
	if !w.access.Parse(line) {
		return false
	}
	for i := range AccessNames {
		if v := w.access.Column(i); v.Present() {
			w.name = append(w.name[:0], AccessNames[i]...)
			visit(w.name, v)
		}
	}
	visitOthers := func(name []byte, v Value) {
		if !slices.Contains(AccessNames[:], string(name)) {
			visit(name, v)
		}
	}
	w.Pairs(w.access.Rest(), visitOthers)
	w.Pairs(w.access.queryText(), visitOthers)
	return true
}
