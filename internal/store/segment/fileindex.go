package segment

import (
	"iter"
	"slices"
	"sort"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/logs"
)

// A FileIndex is the indexed beginning of one file's text. Its methods do not fail: where a segment
// cannot be read they report that to OnFailure and answer as if nothing there could be ruled out.
type FileIndex struct {
	Parts []Part // consecutive
	// Complete says that only an unterminated last line can follow the parts.
	Complete bool
	// Whole says that nothing follows them, and that the text was read without damage.
	Whole bool
	// Current says that no build would change it: it is complete, of this very version, and in the present format.
	Current bool
	// TimeFormat is the ID of the logs.Format behind the blocks' spans, or 0.
	TimeFormat uint32
	OnFailure  func(error)
}

// FileIndex returns the blocks of a small file whose Kind is Text, or nil if they cannot be read.
func (s *Segment) FileIndex(e Entry, onFailure func(error)) *FileIndex {
	x := &FileIndex{Complete: true, Whole: true, TimeFormat: e.TimeFormat, OnFailure: onFailure}
	if e.Count > 0 {
		part, err := NewPart(s, int(e.First), int(e.Count))
		if err != nil {
			onFailure(err)
			return nil
		}
		x.Parts = []Part{part}
	}
	return x
}

// A Part is consecutive blocks of a segment.
type Part struct {
	Extent
	Segment      *Segment
	First, Count int
}

// An Extent is the lines from Start up to End.
type Extent struct {
	Start, End lines.Position
	Counted    bool // see Walk
}

// NewPart returns the part made of count blocks from first on, of which there is at least one.
func NewPart(s *Segment, first, count int) (Part, error) {
	if count < 1 {
		return Part{}, s.corrupt("it has no blocks")
	}
	r := s.reader()
	defer r.release()
	extent, err := r.extent(first, first+count-1)
	return Part{extent, s, first, count}, err
}

func (r *pageReader) extent(first, last int) (Extent, error) {
	start, err := r.block(first, 0)
	if err != nil {
		return Extent{}, err
	}
	end, err := r.block(last, 0)
	return Extent{Start: start.Start, End: end.End()}, err
}

// End returns where the indexed text ends, or false if it has no parts.
func (x *FileIndex) End() (lines.Position, bool) {
	if x == nil || len(x.Parts) == 0 {
		return lines.Position{}, false
	}
	return x.Parts[len(x.Parts)-1].End, true
}

// HeadEnd returns where the first few blocks end, if they are only a small part of the index.
func (x *FileIndex) HeadEnd(blocks int) (lines.Position, bool) {
	if x == nil || len(x.Parts) == 0 || blocks < 1 || x.Parts[0].Count < 16*blocks {
		return lines.Position{}, false
	}
	last, err := x.Parts[0].Segment.Block(x.Parts[0].First + blocks - 1)
	if err != nil {
		x.OnFailure(err)
	}
	return last.End(), err == nil
}

// Checkpoint returns the last known line start at or before the given line.
func (x *FileIndex) Checkpoint(line int64) (lines.Position, bool) {
	end, ok := x.End()
	if !ok || line >= end.Number {
		return end, ok
	}
	part := x.Parts[sort.Search(len(x.Parts), func(i int) bool { return x.Parts[i].End.Number > line })]
	r := part.Segment.reader()
	defer r.release()
	i, err := r.search(0, part.Count-1, func(b Block) bool { return b.End().Number > line })
	var block Block
	if err == nil {
		block, err = r.block(i, 0)
	}
	if err != nil {
		x.OnFailure(err)
		return part.Start, true
	}
	return block.Start, true
}

// Excludes reports whether the file is known to have no line that passes the filter.
func (x *FileIndex) Excludes(f *Filter) bool {
	return x.Whole && !slices.ContainsFunc(x.Parts, func(p Part) bool {
		set, err := f.Candidates(p.Segment)
		return err != nil || set.HasAny(p.First, p.First+p.Count)
	})
}

// A Walk asks for the parts of a file that may hold a match.
type Walk struct {
	Filter *Filter
	// Wanted, if set, rules out blocks by their times. It may become stricter during the walk.
	Wanted func(logs.Span) bool
	// Counted, if set as well, picks the wanted blocks that need not be read. They get extents of their own.
	Counted func(Block) bool
	// Only blocks that overlap the bytes [From, To) are of interest.
	From, To int64
	Reverse  bool
}

// maxRun bounds the blocks in one extent, so that the first is known soon and Wanted is asked late.
const maxRun = 32

// spanReadAhead is how much of the block table is read at once when every block's span is needed.
const spanReadAhead = 32 << 10

// Extents returns the candidates in the walk's order. A segment is consulted when it is reached.
func (x *FileIndex) Extents(w Walk) iter.Seq[Extent] {
	return func(yield func(Extent) bool) {
		parts := slices.All(x.Parts)
		if w.Reverse {
			parts = slices.Backward(x.Parts)
		}
		for _, part := range parts {
			if part.End.Offset <= w.From || part.Start.Offset >= w.To || w.Wanted != nil && !w.Wanted(part.Segment.span) {
				continue
			}
			rest, more := part.Extent, true
			err := part.walk(w, func(e Extent) bool {
				if w.Reverse {
					rest.End = e.Start
				} else {
					rest.Start = e.End
				}
				more = yield(e)
				return more
			})
			if err != nil {
				x.OnFailure(err)
				more = yield(rest)
			}
			if !more {
				return
			}
		}
	}
}

func (p Part) walk(w Walk, yield func(Extent) bool) error {
	set, err := w.Filter.Candidates(p.Segment)
	if err != nil {
		return err
	}
	r := p.Segment.reader()
	defer r.release()
	runs := runFinder{Walk: w, reader: r, set: set}
	runs.from, runs.to, runs.err = p.blocksWithin(r, w.From, w.To)
	if runs.err == nil && w.Wanted != nil && p.Count > groupBlocks {
		runs.groups, runs.err = r.groupSpans()
	}
	for {
		first, last, ok := runs.next()
		if runs.err != nil || !ok {
			return runs.err
		}
		extent, err := r.extent(first, last)
		extent.Counted = runs.counted
		if err != nil || !yield(extent) {
			return err
		}
	}
}

func (p Part) blocksWithin(r *pageReader, fromByte, toByte int64) (from, to int, err error) {
	from, to = p.First, p.First+p.Count
	if fromByte > p.Start.Offset {
		from, err = r.search(from, to, func(b Block) bool { return b.End().Offset > fromByte })
	}
	if toByte < p.End.Offset && err == nil {
		to, err = r.search(from, to, func(b Block) bool { return b.Start.Offset >= toByte })
	}
	return from, to, err
}

// A runFinder takes runs of adjacent candidates off one end of the blocks [from, to).
type runFinder struct {
	Walk
	reader   *pageReader
	set      BlockSet
	groups   []logs.Span // nil unless they are of use
	counted  bool        // of the last run
	from, to int
	err      error
}

func (f *runFinder) next() (first, last int, ok bool) {
	for n := 0; n < maxRun; {
		i := f.set.next(f.from, f.to)
		if f.Reverse {
			i = f.set.previous(f.from, f.to)
		}
		if i < f.from || i >= f.to || f.err != nil || ok && i != first-1 && i != last+1 {
			break
		}
		low, high, wanted, counted := i, i+1, false, false
		if f.groups != nil && !f.groups[i/groupBlocks].Empty() && !f.Wanted(f.groups[i/groupBlocks]) {
			low, high = i-i%groupBlocks, i-i%groupBlocks+groupBlocks
		} else {
			wanted, counted = f.judge(i)
		}
		if wanted && ok && counted != f.counted {
			break
		}
		if f.Reverse {
			f.to = max(low, f.from)
		} else {
			f.from = min(high, f.to)
		}
		if !wanted {
			continue
		}
		f.counted = counted
		if !ok {
			first, last, ok = i, i, true
		}
		first, last, n = min(first, i), max(last, i), n+1
	}
	return first, last, ok
}

func (f *runFinder) judge(i int) (wanted, counted bool) {
	if f.Wanted == nil {
		return true, false
	}
	ahead := spanReadAhead
	if f.Reverse {
		ahead = -ahead
	}
	var block Block
	block, f.err = f.reader.block(i, ahead)
	wanted = f.err == nil && f.Wanted(block.Span)
	return wanted, wanted && f.Counted != nil && f.Counted(block)
}

// groupBlocks is how many blocks a walk can rule out by one span.
const groupBlocks = 32

// groupSpans returns the joint span of each group of blocks, which is worked out once. It is empty
// for a group in which some block has no time.
func (r *pageReader) groupSpans() ([]logs.Span, error) {
	s := r.segment
	if known := s.groups.Load(); known != nil {
		return *known, nil
	}
	groups := make([]logs.Span, (s.blocks+groupBlocks-1)/groupBlocks)
	for g := range groups {
		for i := g * groupBlocks; i < min((g+1)*groupBlocks, s.blocks); i++ {
			block, err := r.block(i, spanReadAhead)
			if err != nil {
				return nil, err
			}
			if block.Span.Empty() {
				groups[g] = logs.Span{}
				break
			}
			groups[g].Merge(block.Span)
		}
	}
	s.groups.Store(&groups)
	return groups, nil
}
