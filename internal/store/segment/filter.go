package segment

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/logs/plain"
	"github.com/rapidread/rapidread/internal/query/plan"
)

// Reading a row costs about a tenth of scanning a block. These bound the rows read in vain; giving
// up only leaves more candidates.
const (
	// A leaf is given up after so many consecutive rows that rule out nothing: the least, and one
	// more for each candidate left, up to the most.
	minIdleRows, maxIdleRows = 5, 32
	// maxRows bounds a whole plan, at a few percent of scanning a full segment.
	maxRows = 2000
)

// A Filter applies one plan to segments, each at most once. It is safe for concurrent use.
type Filter struct {
	plan, format1Plan func() *plan.Node
	plain             bool // whether plain text is matched too

	mu       sync.Mutex
	selected map[*Segment]BlockSet
}

// NewFilter returns a filter that calls makePlan if and when it meets a segment.
func NewFilter(makePlan func() *plan.Node) *Filter {
	f := &Filter{plan: sync.OnceValue(makePlan), selected: map[*Segment]BlockSet{}}
	f.format1Plan = sync.OnceValue(func() *plan.Node {
		if f.plain {
			return plan.ForFormat1(plan.ForStoredText(f.plan()))
		}
		return plan.ForFormat1(f.plan())
	})
	return f
}

// NewPlainFilter is NewFilter for a search in which a term may match a line as stored or its plain
// text. For a line that was split, the candidate is the block of its first piece.
func NewPlainFilter(makePlan func() *plan.Node) *Filter {
	f := NewFilter(makePlan)
	f.plain = true
	return f
}

// NewValueFilter is NewPlainFilter for a run of bare characters in the value of a field, any of which
// may be stored as an escape. Format 2 marks the blocks that have such escapes, so there the run alone is
// asked for, which rules out far more than the plan that allows for them.
func NewValueFilter(run, runOrEscapes func() *plan.Node) *Filter {
	f := NewPlainFilter(run)
	f.format1Plan = NewPlainFilter(runOrEscapes).format1Plan
	return f
}

// Candidates returns the blocks of s that may hold a match. With an error, that is all of them.
func (f *Filter) Candidates(s *Segment) (BlockSet, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if set, ok := f.selected[s]; ok {
		return set, nil
	}
	makePlan := f.plan
	if s.version == 1 {
		makePlan = f.format1Plan
	}
	set, err := s.apply(makePlan())
	if f.plain && err == nil {
		err = s.addUnsigned(set)
	}
	if err != nil {
		return allBlocks(s.blocks), err
	}
	f.selected[s] = set
	return set, nil
}

// addUnsigned adds the blocks whose signatures lack some of their plain text. Format 1 does not mark
// them, so there it is all that may hold a piece of a split line, which is worked out once.
func (s *Segment) addUnsigned(set BlockSet) error {
	unsigned := s.unsigned
	if known := s.mayBeSplit.Load(); known != nil {
		unsigned = *known
	} else if s.version == 1 {
		found, err := s.apply(plan.ForFormat1(plan.AnyText(plain.PieceMarkers)))
		if err != nil {
			return err
		}
		s.mayBeSplit.Store(&found)
		unsigned = found
	}
	for i, word := range unsigned {
		set[i] |= word
	}
	return nil
}

func (s *Segment) apply(condition *plan.Node) (BlockSet, error) {
	if condition == nil || !tuning.Prune {
		return allBlocks(s.blocks), nil
	}
	r := s.reader()
	defer r.release()
	var blocks BlockSet
	for class, m := range s.matrices {
		if len(m.columns) == 0 {
			continue
		}
		e := evaluation{reader: r, at: m.at, rows: s.rows(class), stride: rowBytes(len(m.columns))}
		live := allBlocks(len(m.columns))
		e.narrow(live, condition)
		if e.err != nil {
			return nil, e.err
		}
		if len(m.columns) == s.blocks {
			return live, nil
		}
		if blocks == nil {
			blocks = make(BlockSet, (s.blocks+63)/64)
		}
		for c := live.next(0, len(m.columns)); c < len(m.columns); c = live.next(c+1, len(m.columns)) {
			blocks.add(int(m.columns[c]))
		}
	}
	return blocks, nil
}

// An evaluation runs a plan on one matrix.
type evaluation struct {
	reader       *pageReader
	at           int64
	rows, stride int
	rowsRead     int
	err          error
}

// narrow clears the columns of live for which n does not hold.
func (e *evaluation) narrow(live BlockSet, n *plan.Node) {
	switch {
	case e.rowsRead >= maxRows || e.err != nil:
	case n.Bits != nil:
		e.narrowByBits(live, n.Bits)
	case !n.Any:
		for _, sub := range n.Subs {
			e.narrow(live, sub)
		}
	default:
		// Each choice is tried only on the columns that no earlier one has let through.
		failing, passing := slices.Clone(live), make(BlockSet, len(live))
		for _, sub := range n.Subs {
			copy(passing, failing)
			e.narrow(passing, sub)
			failing.remove(passing)
		}
		live.remove(failing)
	}
}

// narrowByBits reads only the part of each row that still has candidates.
func (e *evaluation) narrowByBits(live BlockSet, gramBits []uint16) {
	at, left, idle := 0, live.count(), 0
	for _, bit := range gramBits {
		if left == 0 || idle >= min(minIdleRows+left, maxIdleRows) {
			return
		}
		for live[0] == 0 {
			live, at = live[1:], at+8
		}
		for live[len(live)-1] == 0 {
			live = live[:len(live)-1]
		}
		row, err := e.reader.read(e.at+int64(int(bit)%e.rows)*int64(e.stride)+int64(at), min(8*len(live), e.stride-at), 0)
		if err != nil {
			e.err = err
			return
		}
		e.rowsRead++
		idle++
		if now := live.intersect(row); now < left {
			left, idle = now, 0
		}
	}
}

// A BlockSet has a bit for each block of a segment, or for each column of a matrix.
type BlockSet []uint64

func allBlocks(n int) BlockSet {
	set := slices.Repeat(BlockSet{^uint64(0)}, (n+63)/64)
	if n%64 != 0 {
		set[n/64] = 1<<(n%64) - 1
	}
	return set
}

// HasAny reports whether the set has a member in [from, to).
func (s BlockSet) HasAny(from, to int) bool {
	if to == from+1 { // most files are one block
		return s[from/64]>>(from%64)&1 != 0
	}
	return s.next(from, to) < to
}

func (s BlockSet) add(i int) { s[i/64] |= 1 << (i % 64) }

func (s BlockSet) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s BlockSet) remove(other BlockSet) {
	for i := range s {
		s[i] &^= other[i]
	}
}

// intersect returns the new count. row may stop short within the last word.
func (s BlockSet) intersect(row []byte) (count int) {
	for len(row) >= 8 && len(s) > 0 {
		word := s[0] & le.Uint64(row)
		s[0], count, s, row = word, count+bits.OnesCount64(word), s[1:], row[8:]
	}
	if len(s) > 0 {
		var last [8]byte
		copy(last[:], row)
		s[0] &= le.Uint64(last[:])
	}
	return count + s.count()
}

// next returns the first member in [from, to), or to.
func (s BlockSet) next(from, to int) int {
	for from < to {
		if word := s[from/64] >> (from % 64); word != 0 {
			return min(from+bits.TrailingZeros64(word), to)
		}
		from = from/64*64 + 64
	}
	return to
}

// previous returns the last member in [from, to), or from-1.
func (s BlockSet) previous(from, to int) int {
	for last := to - 1; last >= from; last = last/64*64 - 1 {
		if word := s[last/64] << (63 - last%64); word != 0 {
			return max(last-bits.LeadingZeros64(word), from-1)
		}
	}
	return from - 1
}
