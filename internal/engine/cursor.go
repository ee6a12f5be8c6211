package engine

// A search cursor is a token of package cursor, whose fields are:
//
//	cursor   = path:name inTree query position shown events rotation [ranking] [extra]
//	query    = terms also without patterns excludes  since until timezone encoding mode order
//	           regex caseSensitive wholeWord includeIgnored obeyIgnored reverse records
//	           contextBefore contextAfter maxPerFile now
//	position = where [rel mark line taken]
//	shown    = position [instant first]
//	events   = capacity count (rel device inode instant first offset line)[count]
//	rotation = dirHash resumeAfter count (device inode)[count]
//	ranking  = shown:place floor:place until:position; only in a search by relevance or a list of symbols
//	place    = rank rel offset
//	extra    = a string that holds api.Extra as JSON; left out if that is zero
//
// A list is a count and that many strings.

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/collect"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/read/cursor"
)

// A searchState is all that a cursor holds: a search, and how far it has come.
type searchState struct {
	request  api.Request
	spelling string    // of the path, in the first call
	now      time.Time // of the first call, from which an age counts back

	checkpoint pipeline.Checkpoint
	timeline   collect.TimelineState
	ranking    collect.RankState

	queryBytes int // see cursorBytes
}

func lists(r *api.Request) []*[]string {
	return []*[]string{&r.Terms, &r.Also, &r.Without, &r.Patterns, &r.Excludes}
}

func texts(r *api.Request) []*string {
	return []*string{&r.Since, &r.Until, &r.Timezone, &r.Encoding, (*string)(&r.Mode), (*string)(&r.Order)}
}

func switches(r *api.Request) []*bool {
	return []*bool{&r.Regex, &r.CaseSensitive, &r.WholeWord, &r.IncludeIgnored, &r.ObeyIgnored, &r.Reverse, &r.Records}
}

func counts(r *api.Request) []*int { return []*int{&r.ContextBefore, &r.ContextAfter, &r.MaxPerFile} }

// markOfSingleFile returns what identifies the file of a search that is not of a tree.
func (s *searchState) markOfSingleFile() cursor.Mark {
	if s.checkpoint.At.Where != pipeline.Start {
		return s.checkpoint.At.Mark
	}
	return s.timeline.Shown.Mark
}

// cursorBytes bounds the length of a cursor that names the file rel and carries no events.
func (s *searchState) cursorBytes(rel string) int {
	const numberBytes, idBytes = 100, 12
	if s.request.FromLine > 0 {
		return 0
	}
	if s.queryBytes == 0 {
		w := cursor.NewWriter(cursor.Search)
		s.writeQuery(w)
		s.writeExtra(w)
		s.queryBytes = len(w.Token())
	}
	if s.isRanked() {
		r := &s.ranking
		return s.queryBytes + (3*numberBytes+len(rel)+len(r.Floor.Rel)+2*max(len(r.Until.Rel), len(s.checkpoint.At.Rel)))*4/3
	}
	return s.queryBytes + (numberBytes+len(rel)+len(s.checkpoint.ResumeAfter)+idBytes*len(s.checkpoint.Finished))*4/3
}

func (s *searchState) cursor() string {
	w := cursor.NewWriter(cursor.Search)
	s.writeQuery(w)
	writePosition(w, s.checkpoint.At)
	writePosition(w, s.timeline.Shown)
	if s.timeline.Shown.Where != pipeline.Start {
		w.Int(s.timeline.ShownInstant)
		w.Int(s.timeline.ShownFirst)
	}
	w.Uint(uint64(s.timeline.Capacity))
	w.Uint(uint64(len(s.timeline.Carried)))
	for _, e := range s.timeline.Carried {
		w.String(e.File.Rel)
		w.Uint(e.File.ID.Dev)
		w.Uint(e.File.ID.Ino)
		w.Int(e.Instant)
		w.Int(e.File.First)
		w.Uint(uint64(e.Offset))
		w.Uint(uint64(e.Line))
	}
	w.Uint(uint64(s.checkpoint.DirHash))
	w.String(s.checkpoint.ResumeAfter)
	w.Uint(uint64(len(s.checkpoint.Finished)))
	for _, id := range s.checkpoint.Finished {
		w.Uint(id.Dev)
		w.Uint(id.Ino)
	}
	if s.isRanked() {
		for _, p := range []collect.Place{s.ranking.Shown, s.ranking.Floor} {
			w.Uint(uint64(p.Rank))
			w.String(p.Rel)
			w.Uint(uint64(p.Offset))
		}
		writePosition(w, s.ranking.Until)
	}
	s.writeExtra(w)
	return w.Token()
}

func (s *searchState) isRanked() bool {
	return s.request.Order == api.OrderRelevance || s.request.Mode == api.ModeSymbols
}

func (s *searchState) writeQuery(w *cursor.Writer) {
	r := &s.request
	w.Name(cursor.Name{Abs: r.Path, Spelling: s.spelling})
	w.Bool(s.checkpoint.InTree)
	for _, list := range lists(r) {
		w.Uint(uint64(len(*list)))
		for _, item := range *list {
			w.String(item)
		}
	}
	for _, value := range texts(r) {
		w.String(*value)
	}
	for _, on := range switches(r) {
		w.Bool(*on)
	}
	for _, n := range counts(r) {
		w.Uint(uint64(*n))
	}
	if r.Since != "" || r.Until != "" {
		w.Int(s.now.UnixNano())
	} else {
		w.Int(0)
	}
}

func (s *searchState) writeExtra(w *cursor.Writer) {
	if !reflect.ValueOf(&s.request.Extra).Elem().IsZero() {
		w.String(string(extraJSON(s.request.Extra)))
	}
}

func extraJSON(extra api.Extra) []byte {
	encoded, _ := json.Marshal(extra) // it has only strings, numbers and flags
	return encoded
}

func writePosition(w *cursor.Writer, p pipeline.Position) {
	w.Uint(uint64(p.Where))
	if p.Where != pipeline.Start {
		w.String(p.Rel)
		w.Mark(p.Mark)
		w.Uint(uint64(p.Line))
		w.Uint(uint64(p.Taken))
	}
}

// readCursor replaces the request's query with that of its cursor.
func (s *searchState) readCursor() error {
	given := s.request
	token, err := cursor.NewReader(given.Cursor, cursor.Search)
	if err != nil {
		return err
	}
	s.readQuery(token)
	s.readProgress(token)
	if s.isRanked() {
		for _, p := range []*collect.Place{&s.ranking.Shown, &s.ranking.Floor} {
			*p = collect.Place{Rank: int(min(token.Count(), api.Unlimited)), Rel: token.String(), Offset: token.Count()}
		}
		s.ranking.Until = readPosition(token)
	}
	if token.More() {
		// An argument of a later release must not be dropped in silence.
		decoder := json.NewDecoder(strings.NewReader(token.String()))
		decoder.DisallowUnknownFields()
		token.Require(decoder.Decode(&s.request.Extra) == nil)
	}
	at := s.checkpoint.At.Where
	token.Require(s.checkpoint.InTree || at == pipeline.Before || at == pipeline.Within || at == pipeline.Start && s.timeline.Shown.Where == pipeline.Within)
	if err := token.Err(); err != nil {
		return err
	}
	if s.contradicts(given) {
		return fault.New(fault.CursorDecode, "the cursor belongs to a search with other arguments; give it alone to go on, or leave it out to start anew")
	}
	if r := &s.request; given.ContextBefore != 0 || given.ContextAfter != 0 || given.Records {
		r.ContextBefore, r.ContextAfter, r.Records = given.ContextBefore, given.ContextAfter, given.Records
	}
	shown := &s.request.CodeOptions
	shown.Enclosing, shown.Block, shown.Body = shown.Enclosing || given.Enclosing, shown.Block || given.Block, shown.Body || given.Body
	return nil
}

// contradicts reports whether a request sets something to other than the cursor has it.
// What is a matter of display may differ, and so may Plain, which tools set unasked.
func (s *searchState) contradicts(given api.Request) bool {
	own, defaults := &s.request, []string{"", string(api.ModeLines), string(api.OrderPath)}
	given.Records, given.Plain = false, false
	given.Enclosing, given.Block, given.Body = false, false, false
	given.Encoding, _ = text.CheckEncoding(given.Encoding)
	var merged api.Extra
	same := slices.EqualFunc(lists(&given), lists(own), func(a, b *[]string) bool { return len(*a) == 0 || slices.Equal(*a, *b) }) &&
		slices.EqualFunc(texts(&given), texts(own), func(a, b *string) bool { return *a == *b || slices.Contains(defaults, *a) }) &&
		slices.EqualFunc(switches(&given), switches(own), func(a, b *bool) bool { return !*a || *b }) &&
		json.Unmarshal(extraJSON(own.Extra), &merged) == nil && json.Unmarshal(extraJSON(given.Extra), &merged) == nil &&
		bytes.Equal(extraJSON(merged), extraJSON(own.Extra))
	if !same || given.Path == "" || given.Path == "." || given.Path == s.spelling {
		return !same
	}
	target, err := archive.Resolve(own.Workspace, given.Path)
	return err != nil || target.Real != own.Path
}

func (s *searchState) readQuery(token *cursor.Reader) {
	r, name := &s.request, token.Name()
	r.Path, r.FromLine, r.Extra = name.Abs, 0, api.Extra{}
	s.spelling, s.checkpoint.InTree = name.Spelling, token.Bool()
	for _, list := range lists(r) {
		*list = nil
		for n := token.Count(); n > 0 && token.Err() == nil; n-- {
			*list = append(*list, token.String())
		}
	}
	for _, value := range texts(r) {
		*value = token.String()
	}
	for _, on := range switches(r) {
		*on = token.Bool()
	}
	for _, n := range counts(r) {
		*n = int(min(token.Count(), api.Unlimited))
	}
	token.Require(max(r.ContextBefore, r.ContextAfter) <= limits.ContextLines)
	s.now = time.Unix(0, token.Int())
}

func (s *searchState) readProgress(token *cursor.Reader) {
	c, t := &s.checkpoint, &s.timeline
	c.At, t.Shown = readPosition(token), readPosition(token)
	if t.Shown.Where != pipeline.Start {
		t.ShownInstant, t.ShownFirst = token.Int(), token.Int()
	}
	capacity, count := token.Count(), token.Count()
	token.Require(count <= capacity && capacity <= collect.MaxCarried && capacity != 1)
	for t.Capacity = int(capacity); count > 0 && token.Err() == nil; count-- {
		e := collect.Event{File: &collect.EventFile{Rel: token.String(), ID: osfile.ID{Dev: token.Uint(), Ino: token.Uint()}}}
		e.Instant, e.File.First, e.Offset, e.Line = token.Int(), token.Int(), token.Count(), token.Count()
		t.Carried = append(t.Carried, e)
	}
	c.DirHash, c.ResumeAfter, count = uint32(token.Uint()), token.String(), token.Count()
	for token.Require(count <= pipeline.MaxFinished); count > 0 && token.Err() == nil; count-- {
		c.Finished = append(c.Finished, osfile.ID{Dev: token.Uint(), Ino: token.Uint()})
	}
}

func readPosition(token *cursor.Reader) pipeline.Position {
	p := pipeline.Position{Where: pipeline.Where(token.Uint())}
	if p.Where != pipeline.Start {
		p.Rel, p.Mark, p.Line, p.Taken = token.String(), token.Mark(), token.Count(), token.Count()
	}
	token.Require(p.Where <= pipeline.After)
	return p
}
