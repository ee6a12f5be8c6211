package summary

import (
	"bytes"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/logs/field"
)

// Reading every field of every entry would cost several times as much as the rest of a summary, so
// fields are described from a sample: the entries with the smallest hashes. Which those are depends
// on no order or chunking, and an entry of a subset is in the subset's sample if it is in the whole's.

const (
	sampleEntries = 4096
	// An entry's fields are sampled until they fill maxSampledBytes. A length must fit in a byte.
	maxSampledBytes, maxSampledName, maxSampledValue = 3 << 10, 100, 200
	hashedBytes                                      = 64
)

// A sample keeps the fields of the sampleEntries entries with the smallest hashes.
type sample struct {
	entries []sampledEntry // in order of appearance, and perhaps too many until shrink
	// excluded is the complement of the greatest hash that may still be kept. Workers read it to
	// spare themselves the others; a stale value only costs time.
	excluded atomic.Uint64
}

type sampledEntry struct {
	hash uint64
	path string
	// fields = { kind:u8 nameLength:u8 name valueLength:u8 value }
	fields []byte
}

type sampledExtent struct {
	hash uint64
	extent
}

// A sampledField is a field of a sampled entry. Its value has no escapes.
type sampledField struct {
	name      []byte
	value     field.Value
	isMessage bool
}

// messageFlag is set in the kind of the field that holds the entry's message.
const messageFlag = 0x80

func (s *sample) admits(hash uint64) bool { return hash <= ^s.excluded.Load() }

// offer keeps an entry's fields if the sample may want them.
func (p *Part) offer(e *entry.Entry, s *sample) {
	text := e.Head()
	hash := xxh3.Hash(text[:min(len(text), hashedBytes)]) + uint64(e.Offset())*0x9e3779b97f4a7c15
	if s.admits(hash) {
		p.sampled = append(p.sampled, sampledExtent{hash, p.keepFields(e)})
	}
}

func (p *Part) keepFields(e *entry.Entry) extent {
	start, message := len(p.arena), e.Message()
	p.fields.Walk(e, func(name []byte, v field.Value) {
		if len(name) > maxSampledName || len(p.arena)-start > maxSampledBytes {
			return
		}
		text, kind := v.Text(&p.scratch), byte(v.Kind)
		if v.IsString() {
			kind = byte(field.String)
			if len(message) > 0 && (bytes.Equal(text, message) || bytes.HasPrefix(text, message) && text[len(message)] == '\n') {
				kind |= messageFlag
			}
		}
		p.arena = append(append(p.arena, kind, byte(len(name))), name...)
		at := len(p.arena)
		p.arena = appendClipped(append(p.arena, 0), text, maxSampledValue)
		p.arena[at] = byte(len(p.arena) - at - 1)
	})
	return extent{uint32(start), uint32(len(p.arena))}
}

func (s *sample) merge(p *Part) {
	for _, e := range p.sampled {
		if s.admits(e.hash) {
			s.entries = append(s.entries, sampledEntry{e.hash, p.path, bytes.Clone(p.bytes(e.extent))})
		}
		if len(s.entries) == sampleEntries+sampleEntries/2 {
			s.shrink()
		}
	}
}

// shrink drops the entries that are too many, and returns the rest.
func (s *sample) shrink() []sampledEntry {
	if len(s.entries) <= sampleEntries {
		return s.entries
	}
	hashes := make([]uint64, len(s.entries))
	for i, e := range s.entries {
		hashes[i] = e.hash
	}
	slices.Sort(hashes)
	greatest := hashes[sampleEntries-1]
	// Copies of one file give equal hashes. Of those with the greatest, the first are kept.
	smaller, _ := slices.BinarySearch(hashes, greatest)
	ties := sampleEntries - smaller
	s.entries = slices.DeleteFunc(s.entries, func(e sampledEntry) bool {
		if e.hash == greatest {
			ties--
			return ties < 0
		}
		return e.hash > greatest
	})
	s.excluded.Store(^greatest)
	return s.entries
}

func (e sampledEntry) all() iter.Seq[sampledField] {
	return func(yield func(sampledField) bool) {
		for rest := e.fields; len(rest) > 0; {
			kind, nameEnd := rest[0], 2+int(rest[1])
			valueEnd := nameEnd + 1 + int(rest[nameEnd])
			value := field.Value{Raw: rest[nameEnd+1 : valueEnd], Kind: field.Kind(kind &^ messageFlag)}
			if !yield(sampledField{rest[2:nameEnd], value, kind&messageFlag != 0}) {
				return
			}
			rest = rest[valueEnd:]
		}
	}
}

// A column holds one field's values in some sampled entries, in their order and one for each
// entry that has the field.
type column struct {
	name     string
	values   []field.Value
	messages int // how many of them are their entry's message
	last     int // the entry that gave the last value
}

// columnsOf returns the fields of some entries, in order of appearance.
func columnsOf(entries []sampledEntry) []*column {
	var columns []*column
	byName := map[string]*column{}
	for i, e := range entries {
		for f := range e.all() {
			c := byName[string(f.name)]
			if c == nil {
				c = &column{name: string(f.name), last: -1}
				byName[c.name], columns = c, append(columns, c)
			}
			if c.last == i {
				continue
			}
			c.values, c.last = append(c.values, f.value), i
			if f.isMessage {
				c.messages++
			}
		}
	}
	return columns
}

// numbers returns the column's values as numbers, if nearly all are.
func (c *column) numbers() (numbers []sampledNumber, ok bool) {
	others := 0
	for _, v := range c.values {
		if n, ok := v.Number(); ok {
			numbers = append(numbers, sampledNumber{n.Float, v.Raw})
			continue
		}
		others++
		if others > len(c.values)/10 {
			return nil, false
		}
	}
	return numbers, true
}

type sampledNumber struct {
	value float64
	text  []byte
}
