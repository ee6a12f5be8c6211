package engine

// A search cursor is a token of package cursor, whose fields are:
//
//	cursor   = path:name inTree query position shown events detour
//	query    = terms also without patterns excludes  since until timezone encoding mode order
//	           regex caseSensitive wholeWord includeIgnored obeyIgnored reverse records
//	           contextBefore contextAfter maxPerFile now
//	position = stage [rel mark line taken]
//	shown    = position [instant first]
//	events   = capacity count (rel device inode instant first offset line)[count]
//	detour   = names slot count (device inode)[count]
//
// A list is a count and that many strings.

import (
	"slices"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/read/cursor"
)

// A state is how far a search has come.
type state struct {
	inTree bool
	at     position // of the scan

	// A timeline's scan starts anew for each page, and looks for what follows the last line shown.
	shown struct {
		position
		instant, first int64
	}
	// After a timeout, carried is the best that scan has found, which may be at most capacity.
	carried  []event
	capacity int

	// In a tree, these let the search go on after a rotation: see resume.go.
	names  uint32      // a hash of the directory that at lies in
	slot   string      // the name to go on after, if the file at at has moved on from it
	passed []osfile.ID // the files that were finished under a name still to come
}

// A position is a place among the files of a search, in the search's order.
type position struct {
	stage stage
	rel   string // slash-separated below the root of a tree

	mark  cursor.Mark // of the place if it lies within the file, and otherwise of the file's head
	line  int64       // the number of the line at the mark; 0 in a search that only counts
	taken int64       // the selected lines that came before it
}

type stage uint64

const (
	atStart stage = iota
	before        // the file rel
	within
	after
)

func (r *run) lists() []*[]string {
	return []*[]string{&r.Terms, &r.Also, &r.Without, &r.Patterns, &r.Excludes}
}

func (r *run) texts() []*string {
	return []*string{&r.Since, &r.Until, &r.Timezone, &r.Encoding, (*string)(&r.Mode), (*string)(&r.Order)}
}

func (r *run) switches() []*bool {
	return []*bool{&r.Regex, &r.CaseSensitive, &r.WholeWord, &r.IncludeIgnored, &r.ObeyIgnored, &r.Reverse, &r.Records}
}

func (r *run) counts() []*int { return []*int{&r.ContextBefore, &r.ContextAfter, &r.MaxPerFile} }

func (r *run) writeCursor() string {
	w := cursor.NewWriter(cursor.Search)
	w.Name(cursor.Name{Abs: r.target.Real, Spelling: r.spelling})
	w.Bool(r.inTree)
	for _, list := range r.lists() {
		w.Uint(uint64(len(*list)))
		for _, s := range *list {
			w.String(s)
		}
	}
	for _, s := range r.texts() {
		w.String(*s)
	}
	for _, b := range r.switches() {
		w.Bool(*b)
	}
	for _, n := range r.counts() {
		w.Uint(uint64(*n))
	}
	if r.period.Bounded() {
		w.Int(r.now.UnixNano())
	} else {
		w.Int(0)
	}
	r.at.write(w)
	if r.shown.write(w); r.shown.stage != atStart {
		w.Int(r.shown.instant)
		w.Int(r.shown.first)
	}
	w.Uint(uint64(r.capacity))
	w.Uint(uint64(len(r.carried)))
	for _, e := range r.carried {
		w.String(e.rel)
		w.Uint(e.file.Dev)
		w.Uint(e.file.Ino)
		w.Int(e.instant)
		w.Int(e.first)
		w.Uint(uint64(e.offset))
		w.Uint(uint64(e.line))
	}
	w.Uint(uint64(r.names))
	w.String(r.slot)
	w.Uint(uint64(len(r.passed)))
	for _, id := range r.passed {
		w.Uint(id.Dev)
		w.Uint(id.Ino)
	}
	return w.Token()
}

func (p position) write(w *cursor.Writer) {
	if w.Uint(uint64(p.stage)); p.stage != atStart {
		w.String(p.rel)
		w.Mark(p.mark)
		w.Uint(uint64(p.line))
		w.Uint(uint64(p.taken))
	}
}

// cursorBytes bounds the length of a cursor that names the file rel and carries no events.
func (r *run) cursorBytes(rel string) int {
	const numbers, lengthBytes = 120, 3
	size := numbers + len(r.target.Real) + len(r.spelling) + len(rel) + len(r.slot) + 12*len(r.passed)
	for _, list := range r.lists() {
		for _, s := range *list {
			size += lengthBytes + len(s)
		}
	}
	for _, s := range r.texts() {
		size += len(*s)
	}
	return size * 4 / 3
}

func (r *run) readCursor() error {
	token, err := cursor.NewReader(r.Cursor, cursor.Search)
	if err != nil {
		return err
	}
	given := r.Request
	r.FromLine = 0
	name := token.Name()
	r.Path, r.spelling, r.inTree = name.Abs, name.Spelling, token.Bool()
	r.readQuery(token)
	r.readState(token)
	token.Require(r.inTree || r.at.stage == within || r.at.stage == atStart && r.shown.stage == within)
	if err := token.Err(); err != nil {
		return err
	}
	if r.contradicts(given) {
		return fault.New(fault.CursorDecode, "the cursor belongs to a search with other arguments; give it alone to go on, or leave it out to start anew")
	}
	if given.ContextBefore != 0 || given.ContextAfter != 0 || given.Records {
		r.ContextBefore, r.ContextAfter, r.Records = given.ContextBefore, given.ContextAfter, given.Records
	}
	return nil
}

// contradicts reports whether a request sets something to other than the cursor has it.
// Records, which is a matter of display, may differ.
func (r *run) contradicts(given Request) bool {
	other, defaults := &run{query: query{Request: given}}, []string{"", string(ModeLines), string(OrderPath)}
	other.Records = false
	other.Encoding, _ = text.CheckEncoding(given.Encoding)
	same := slices.EqualFunc(other.lists(), r.lists(), func(a, b *[]string) bool { return len(*a) == 0 || slices.Equal(*a, *b) }) &&
		slices.EqualFunc(other.texts(), r.texts(), func(a, b *string) bool { return *a == *b || slices.Contains(defaults, *a) }) &&
		slices.EqualFunc(other.switches(), r.switches(), func(a, b *bool) bool { return !*a || *b })
	if !same || given.Path == "" || given.Path == "." || given.Path == r.spelling {
		return !same
	}
	target, err := r.Workspace.Resolve(given.Path)
	return err != nil || target.Real != r.Path
}

func (r *run) readQuery(token *cursor.Reader) {
	for _, list := range r.lists() {
		*list = nil
		for n := token.Count(); n > 0 && token.Err() == nil; n-- {
			*list = append(*list, token.String())
		}
	}
	for _, s := range r.texts() {
		*s = token.String()
	}
	for _, b := range r.switches() {
		*b = token.Bool()
	}
	for _, n := range r.counts() {
		*n = int(min(token.Count(), unlimited))
	}
	token.Require(max(r.ContextBefore, r.ContextAfter) <= limits.ContextLines)
	r.now = time.Unix(0, token.Int())
}

func (r *run) readState(token *cursor.Reader) {
	r.at, r.shown.position = readPosition(token), readPosition(token)
	if r.shown.stage != atStart {
		r.shown.instant, r.shown.first = token.Int(), token.Int()
	}
	capacity, count := token.Count(), token.Count()
	token.Require(count <= capacity && capacity <= maxCarried && capacity != 1)
	for r.capacity = int(capacity); count > 0 && token.Err() == nil; count-- {
		e := event{rel: token.String(), file: osfile.ID{Dev: token.Uint(), Ino: token.Uint()}}
		e.instant, e.first, e.offset, e.line = token.Int(), token.Int(), token.Count(), token.Count()
		r.carried = append(r.carried, e)
	}
	r.names, r.slot, count = uint32(token.Uint()), token.String(), token.Count()
	for token.Require(count <= maxPassed); count > 0 && token.Err() == nil; count-- {
		r.passed = append(r.passed, osfile.ID{Dev: token.Uint(), Ino: token.Uint()})
	}
}

func readPosition(token *cursor.Reader) (p position) {
	if p.stage = stage(token.Uint()); p.stage != atStart {
		p.rel, p.mark, p.line, p.taken = token.String(), token.Mark(), token.Count(), token.Count()
	}
	token.Require(p.stage <= after)
	return p
}
