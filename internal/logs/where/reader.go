package where

import (
	"time"

	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/logs/field"
	"github.com/rapidread/rapidread/internal/logs/template"
)

// A Reader applies a Filter to one entry after another.
type Reader struct {
	filter *Filter
	path   []byte
	entry  *entry.Entry
	syntax field.Syntax

	finder *field.Finder
	values []field.Value // for each of the Filter's names; the finder's own if all are stored
	stored []int         // for each of the finder's names, its place in values
	others []otherField  // for each of the Filter's names, if any is not stored

	// The extract's match in the entry's plain text, once extracted is set.
	extracted bool
	plain     []byte
	groups    []int

	walker  field.Walker
	masker  *template.Masker
	scratch []byte
}

// An otherField is extracted or computed, when it is first needed.
type otherField struct {
	pending bool
	text    []byte
}

// Reader returns a Reader for the entries of a file, whose path is their @file. Release it afterwards.
func (f *Filter) Reader(path string) *Reader {
	r, ok := f.readers.Get().(*Reader)
	if !ok {
		r = &Reader{filter: f}
		var names []string
		for i, name := range f.names {
			if f.cost(name) == 0 {
				names, r.stored = append(names, name), append(r.stored, i)
			}
		}
		r.finder = field.NewFinder(names...)
		r.values = r.finder.Values
		if len(names) < len(f.names) {
			r.values, r.others = make([]field.Value, len(f.names)), make([]otherField, len(f.names))
		}
	}
	r.path = append(r.path[:0], path...)
	return r
}

// Release gives the Reader back to its Filter.
func (r *Reader) Release() {
	r.entry, r.plain = nil, nil
	r.filter.readers.Put(r)
}

// Admit reads an entry, and reports whether all conditions hold. Once the entry's context has
// ended, the answer may be wrong, so callers check that.
func (r *Reader) Admit(e *entry.Entry) bool {
	r.entry, r.extracted = e, false
	r.syntax = e.Find(r.finder)
	if r.others != nil {
		for i := range r.others {
			r.others[i].pending = true
		}
		for i, place := range r.stored {
			r.values[place], r.others[place].pending = r.finder.Values[i], false
		}
	}
	for i, place := range r.filter.ofCondition {
		if r.others != nil {
			r.complete(place)
		}
		if !r.filter.Conditions[i].holds(e.Context(), r.values[place], &r.scratch) {
			return false
		}
	}
	return true
}

// Values returns the Spec's Fields of the entry that Admit last read. They are valid as long as it is.
func (r *Reader) Values() []field.Value {
	if r.others != nil {
		for place := range r.filter.wanted {
			r.complete(place)
		}
	}
	return r.values[:r.filter.wanted]
}

// Malformed reports whether the entry that Admit last read is JSON that is not balanced.
func (r *Reader) Malformed() bool { return r.syntax == field.MalformedLine }

// Walk visits an entry's extracted fields, and then its stored ones.
func (r *Reader) Walk(e *entry.Entry, visit field.Visitor) {
	r.entry, r.extracted = e, false
	if r.filter.extract == nil {
		e.Walk(&r.walker, visit)
		return
	}
	for group, name := range r.filter.extract.SubexpNames() {
		if text, ok := r.group(group); ok && name != "" {
			r.scratch = append(r.scratch[:0], name...)
			visit(r.scratch, field.Plain(text))
		}
	}
	e.Walk(&r.walker, func(name []byte, v field.Value) {
		if !r.filter.IsExtracted(string(name)) {
			visit(name, v)
		}
	})
}

// complete fills in a value that is not stored. Its text is copied, because an entry reuses its buffers.
func (r *Reader) complete(place int) {
	other := &r.others[place]
	if !other.pending {
		return
	}
	var present bool
	other.text, present = r.appendOther(other.text[:0], r.filter.names[place])
	other.pending, r.values[place] = false, field.Value{}
	if present {
		r.values[place] = field.Plain(other.text)
	}
}

func (r *Reader) appendOther(dst []byte, name string) (text []byte, present bool) {
	e := r.entry
	switch name {
	case File:
		return append(dst, r.path...), true
	case Time:
		stamp, timed := e.Stamp()
		if timed {
			dst = e.File().Clock().Time(stamp).AppendFormat(dst, time.RFC3339Nano)
		}
		return dst, timed
	case Level:
		return append(dst, e.Level().String()...), e.Level() != 0
	case Message:
		message := e.Message()
		return append(dst, message...), message != nil
	case Template:
		if r.masker == nil {
			r.masker = new(template.Masker)
		}
		return append(dst, r.masker.Of(e).String()...), true
	}
	for group, groupName := range r.filter.extract.SubexpNames() {
		if text, ok := r.group(group); ok && groupName == name {
			return append(dst, text...), true
		}
	}
	return dst, false
}

// group returns what one group of the extract matched.
func (r *Reader) group(number int) (text []byte, ok bool) {
	if !r.extracted {
		r.plain = r.entry.Plain()
		r.groups, r.extracted = r.filter.extract.groups(r.entry.Context(), r.plain), true
	}
	if r.groups == nil || r.groups[2*number] < 0 {
		return nil, false
	}
	return r.plain[r.groups[2*number]:r.groups[2*number+1]], true
}
