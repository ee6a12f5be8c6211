package collect

// A ranked search scans its whole scope for each page, and keeps the best items that come after the
// last one shown. The scan meets items by path and line, which is also how ties are broken, so one
// list for each rank keeps them sorted.
//
// If the time runs out, the part that was scanned is ranked and paged by itself. The search then
// goes on after it, so no item is lost or repeated.

import (
	"cmp"
	"slices"

	"github.com/rapidread/rapidread/internal/code"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A rank is better the lower it is. Cursors store these values, and 0 for none.
type rank int

const (
	// A declaration has one of three ranks, or of the next three in a test, vendored or generated file.
	rankDefinition rank = 1 + iota
	rankForward
	rankHeading
	secondaryDeclaration = 3 // what such a file adds
	otherCase            = 6 // what it adds that the name is in another case than the query

	// Each of these is followed by its rank in a test, vendored or generated file.
	rankWord  rank = 13
	rankOther rank = 15
	ranks          = 17
)

func rankOfDeclaration(f *pipeline.File, d *code.Declaration) rank {
	r := rankDefinition
	switch {
	case d.Kind == code.Heading:
		r = rankHeading
	case d.Forward:
		r = rankForward
	}
	if f.Secondary() {
		r += secondaryDeclaration
	}
	return r
}

// A Place is where an item stands in a ranking.
type Place struct {
	Rank   int
	Rel    string
	Offset int64
}

func (p Place) after(other Place) bool {
	if p.Rank != other.Rank {
		return p.Rank > other.Rank
	}
	return cmp.Or(pipeline.ComparePaths(p.Rel, other.Rel), cmp.Compare(p.Offset, other.Offset)) > 0
}

// RankState is what a ranked search passes from one page to the next.
type RankState struct {
	// Shown is the last item that was returned.
	Shown Place
	// Until, unless it is at the Start, is where the part of the scope that is being paged ends.
	Until pipeline.Position
	// Floor is what Shown was before any timeout. All parts have been shown up to it.
	Floor Place
}

// InPart reports whether a timeout has limited the ranking to a part of the scope. A page of that
// part needs no timeout of its own, since the part was scanned within one.
func (s *RankState) InPart() bool { return s.Until.Where != pipeline.Start }

// beyond reports whether an offset in a file lies after the part.
func (s *RankState) beyond(rel string, offset int64) bool {
	if !s.InPart() {
		return false
	}
	if order := pipeline.ComparePaths(rel, s.Until.Rel); order != 0 {
		return order > 0
	}
	return s.Until.Where == pipeline.Before || s.Until.Where == pipeline.Within && offset >= s.Until.Mark.Offset
}

// A ranking keeps the best items of a page, and one more to know whether there are more.
type ranking[T any] struct {
	scope  *pipeline.Scope
	state  *RankState
	from   pipeline.Position // where the scan starts
	want   int
	byRank [ranks][]ranked[T]
}

type ranked[T any] struct {
	Place
	file osfile.Stamp
	item T
}

func newRanking[T any](scope *pipeline.Scope, state *RankState) ranking[T] {
	return ranking[T]{scope: scope, state: state, from: scope.Reached(), want: scope.Query().MaxMatches + 1}
}

// add keeps an item, unless enough that are as good have come before it.
func (r *ranking[T]) add(item ranked[T]) {
	ahead := 0
	for _, items := range r.byRank[:item.Rank+1] {
		ahead += len(items)
	}
	if ahead < r.want {
		r.byRank[item.Rank] = append(r.byRank[item.Rank], item)
	}
}

// step stops the scan once no later item could be on the page.
func (r *ranking[T]) step(c *pipeline.Chunk) pipeline.Step {
	best := min(max(r.state.Shown.Rank, int(rankDefinition)), ranks-1)
	if len(r.byRank[best]) >= r.want || r.state.InPart() && r.state.beyond(c.File.Rel(), c.Offset) {
		return pipeline.Stop
	}
	return pipeline.Continue
}

// wants reports whether a file lies in the part that is being paged.
func (r *ranking[T]) wants(rel string) bool { return !r.state.beyond(rel, 0) }

func (*ranking[T]) EndFile(*pipeline.File) (pipeline.Step, error) { return pipeline.Continue, nil }

// page offers show the best items, of which that takes at least the first. It prepares the state
// for the next page, and reports whether there is one.
func (r *ranking[T]) page(show func([]ranked[T]) (taken int, err error)) (more bool, _ error) {
	scope, state := r.scope, r.state
	if scope.TimedOut() {
		state.Until, state.Floor = scope.Reached(), state.Shown
	}
	if state.InPart() {
		scope.Report().Notify("The time did not suffice for all files, so each part of them is ranked by itself.")
	}
	items := slices.Concat(r.byRank[:]...)
	shown, err := show(items[:min(len(items), r.want-1)])
	switch {
	case err != nil:
		return false, err
	case shown < len(items):
		state.Shown = items[shown-1].Place
		return true, r.restartAt(r.from)
	case state.InPart():
		scope.StopAt(state.Until)
		*state = RankState{Shown: state.Floor}
		return true, nil
	}
	return scope.TimedOut(), nil
}

// restartAt makes the next page scan from a position again.
func (r *ranking[T]) restartAt(from pipeline.Position) error {
	r.scope.StopAt(from)
	if from.Where != pipeline.Start || r.scope.Files() != nil {
		return nil
	}
	// The cursor of a single file must tell it from a later one of the same name.
	return r.scope.WithFile("", osfile.ID{}, func(f *pipeline.File) error {
		head, err := f.PositionAt(lines.Position{}, 0)
		r.scope.StopAt(pipeline.Position{Where: pipeline.Before, Mark: head.Mark})
		return err
	})
}

// withFiles calls show with each item and its file, until it returns false, and returns how many it took.
func withFiles[T any](scope *pipeline.Scope, items []ranked[T], show func(*pipeline.File, *ranked[T]) (bool, error)) (taken int, err error) {
	for more := true; more && taken < len(items) && err == nil; {
		first := items[taken]
		err = scope.WithFile(first.Rel, first.file.ID, func(f *pipeline.File) (err error) {
			for taken < len(items) && items[taken].Rel == first.Rel {
				more, err = show(f, &items[taken])
				if !more || err != nil {
					return err
				}
				taken++
			}
			return nil
		})
	}
	return taken, err
}
