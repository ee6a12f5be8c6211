package segment

import (
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A Set is the segments that index the small files of a tree. The nil Set knows no file.
type Set struct {
	Segments  []*Segment
	OnFailure func(error)
}

// A Ref is a file's entry in a Set. Its Kind is Unknown if it has none.
type Ref struct {
	Entry
	Segment uint64 // an id and not a pointer, so that a remembered Ref keeps no segment alive
}

// StandsAlone reports whether a file of that size has, or should have, an index of its own.
func (r *Ref) StandsAlone(size int64) bool {
	return r.Kind == Standalone || r.Kind == Unknown && size >= tuning.LargeFileBytes
}

// Find looks up one version of a file.
func (s *Set) Find(name string, stamp osfile.Stamp) Ref {
	if s == nil {
		return Ref{}
	}
	key := KeyOf(name, stamp)
	for _, segment := range s.Segments {
		if entry, ok := segment.find(key); ok {
			return Ref{entry, segment.id}
		}
	}
	return Ref{}
}

// A Sieve is a Filter's verdict on all files of a Set.
type Sieve struct {
	set        *Set
	candidates []bitset
}

// Sieve applies a filter to every segment.
func (s *Set) Sieve(f *Filter) Sieve {
	sieve := Sieve{set: s}
	if s == nil {
		return sieve
	}
	for _, segment := range s.Segments {
		blocks, err := f.candidates(segment)
		if err != nil {
			s.OnFailure(err)
			blocks = fullBitset(segment.blocks)
		}
		sieve.candidates = append(sieve.candidates, blocks)
	}
	return sieve
}

// Passes reports whether a Text file of the set may hold a match.
func (s Sieve) Passes(ref *Ref) bool {
	blocks := s.candidates[s.set.position(ref)]
	if ref.Count == 1 {
		return blocks.has(int(ref.First))
	}
	end := int(ref.First + ref.Count)
	return blocks.next(int(ref.First), end) < end
}

// RulesOut reports whether no Text file in or below a bound directory may hold a match.
func (s Sieve) RulesOut(b *Binding) bool {
	for i, r := range b.blocks {
		if s.candidates[i].next(int(r.from), int(r.to)) < int(r.to) {
			return false
		}
	}
	return true
}

func (s *Set) position(ref *Ref) int {
	for i, segment := range s.Segments {
		if segment.id == ref.Segment {
			return i
		}
	}
	panic("segment: a Ref from another Set")
}

// Cover returns the cover of one of the set's files, or nil.
func (s *Set) Cover(ref Ref) *Cover {
	if ref.Kind != Text {
		return nil
	}
	cover := &Cover{Complete: true, Whole: true, TimeFormat: ref.TimeFormat, OnFailure: s.OnFailure}
	if ref.Count > 0 {
		part, err := NewPart(s.Segments[s.position(&ref)], int(ref.First), int(ref.Count))
		if err != nil {
			s.OnFailure(err)
			return nil
		}
		cover.Parts = []Part{part}
	}
	return cover
}
