package rotation

import (
	"cmp"
	"slices"

	"github.com/rapidread/rapidread/internal/files/osfile"
)

// After returns the generations that followed f, oldest first. The live file, if any, is the last.
//
// Names give the order where they can, because mtimes tie when files rotate quickly, and change
// when a late writer appends or a compressor doesn't keep them.
func (s *Set) After(f File) []File {
	if f.Live {
		return nil
	}
	chain := s.chain(f.family)
	i := slices.IndexFunc(chain, func(g File) bool { return g.Path == f.Path })
	if i < 0 || len(f.numbers) == 0 {
		return s.Since(f.Stamp.MtimeNS)
	}
	return chain[i+1:]
}

// Since is like After, for a generation of which only the last mtime is known.
func (s *Set) Since(mtimeNS int64) []File {
	for _, newest := range slices.Backward(s.rotated) {
		if newest.certain {
			return slices.DeleteFunc(s.chain(newest.family), func(f File) bool {
				return !f.Live && f.Stamp.MtimeNS <= mtimeNS
			})
		}
	}
	return slices.Clone(s.live)
}

// chain returns one family's files, oldest first, and then the live file.
func (s *Set) chain(family string) []File {
	chain := slices.DeleteFunc(slices.Clone(s.rotated), func(f File) bool { return f.family != family })
	slices.SortStableFunc(chain, func(a, b File) int { return slices.Compare(a.numbers, b.numbers) })
	shifted := s.countsBackInTime(chain)
	if shifted {
		slices.Reverse(chain)
	}
	chain = append(chain, s.live...)
	for i := 1; i < len(chain); i++ {
		previous, counted := chain[i-1].counter()
		if number, ok := chain[i].counter(); ok {
			chain[i].AfterGap = counted && max(number-previous, previous-number) > 1
		} else {
			chain[i].AfterGap = shifted && chain[i].Live && previous > 1
		}
	}
	return chain
}

// countsBackInTime reports whether higher numbers are older, as with logrotate, in a family
// sorted by number. Some rotators count upwards instead, which only the files' mtimes can show.
func (s *Set) countsBackInTime(family []File) bool {
	upwards := 0
	for i, f := range family {
		if _, ok := f.counter(); !ok {
			return false
		}
		if i > 0 && f.compressed == family[i-1].compressed && !f.Unreadable && !family[i-1].Unreadable {
			upwards += cmp.Compare(f.Stamp.MtimeNS, family[i-1].Stamp.MtimeNS)
		}
	}
	if upwards != 0 || len(family) < 2 {
		return upwards <= 0
	}
	position := func(id osfile.ID) int {
		return slices.IndexFunc(family, func(f File) bool { return f.Stamp.ID == id && !f.Unreadable })
	}
	if s.older == (osfile.ID{}) {
		return position(s.newer) != 0
	}
	return position(s.older) < 0 || position(s.older) > position(s.newer)
}

// Orient records that one file came before another, or with a zero older, that none did.
// That settles which way the numbers run when the mtimes tie.
func (s *Set) Orient(older, newer osfile.ID) { s.older, s.newer = older, newer }
