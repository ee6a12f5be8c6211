package engine

// The cursor of a list of files is a token of package cursor, whose fields are:
//
//	cursor   = path:name paths patterns excludes types notTypes  query order  includeIgnored followLinks
//	           depth lastFile:position lastDirectory:position
//	position = key rel
//
// A list is a count and that many strings.

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/list"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/read/cursor"
)

const defaultFiles = 100

// A filesState is all that the cursor of a list holds.
type filesState struct {
	request           api.FilesRequest
	spelling          string // of the path, in the first call
	lastFile, lastDir list.Position
}

// Files returns one page of the files that a search would select.
func (e *Engine) Files(ctx context.Context, req api.FilesRequest) (*api.FileList, error) {
	s := &filesState{request: req, spelling: req.Path}
	if req.Cursor != "" {
		if err := s.readCursor(); err != nil {
			return nil, err
		}
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	q, err := pipeline.Compile(s.request.Request, time.Now())
	if err != nil {
		return nil, err
	}
	scope, err := pipeline.OpenListing(ctx, e.caches, q)
	if err != nil {
		return nil, err
	}
	defer scope.Close()
	s.request.Path = scope.Path()
	result := &api.FileList{HasMore: scope.TimedOut()}
	if scope.TimedOut() {
		scope.Report().Notify("The time ran out; go on with the cursor.")
	} else if err := s.fill(result, scope); err != nil {
		return nil, err
	}
	if result.HasMore {
		result.Cursor = s.cursor()
	}
	result.Report = scope.FinalReport()
	result.Stats.Index = "none"
	return result, nil
}

// check also fills in the defaults.
func (s *filesState) check() error {
	r := &s.request
	words := len(strings.Fields(r.Query))
	r.MaxFiles = min(cmp.Or(r.MaxFiles, defaultFiles), api.Unlimited/2)
	if r.Sort == "" && words > 0 {
		r.Sort = api.FilesByRelevance
	}
	if r.Sort == "" || r.Sort == api.FilesByRelevance && words == 0 {
		r.Sort = api.FilesByPath
	}
	switch {
	case !slices.Contains([]api.FileOrder{api.FilesByPath, api.FilesByRelevance, api.FilesByModified, api.FilesBySize}, r.Sort):
		return fault.New(fault.Argument, "order is %q; use path, relevance, modified or size", r.Sort)
	case r.MaxFiles < 0 || r.Depth < 0:
		return fault.New(fault.Range, "the depth or the number of files is negative; give 0 for its default")
	case len(r.Query) > limits.QueryBytes || words > limits.Terms:
		return fault.New(fault.TooLarge, "the query is over the limit of %d words or %d bytes; shorten it", limits.Terms, limits.QueryBytes)
	}
	return nil
}

func (s *filesState) fill(result *api.FileList, scope *pipeline.Scope) error {
	r, report := &s.request, scope.Report()
	page, err := list.Find(scope, r, s.lastFile, s.lastDir)
	if err != nil {
		return err
	}
	result.Total = page.Total
	if r.Cursor == "" && len(page.Files)+len(page.Directories) == 0 {
		s.explainEmpty(report)
	}
	room := api.Unlimited
	if r.Room != nil {
		room = r.Room(report, len(s.cursor()))
	}
	// The directories come first, since a page cut short of them would misrepresent the tree.
	take := func(items []list.Item, last *list.Position) []api.ListedFile {
		taken := slices.Grow([]api.ListedFile(nil), min(len(items), r.MaxFiles))
		for _, item := range items[:min(len(items), r.MaxFiles)] {
			if r.Room != nil {
				room -= r.ItemBytes(&item.ListedFile)
			}
			// The last path is in the cursor too, where it takes four bytes for three.
			if room < 2*len(item.Rel) && len(taken)+len(result.Directories) > 0 {
				report.Notify("The page is full; go on with the cursor.")
				break
			}
			taken, *last = append(taken, item.ListedFile), item.Position
		}
		result.HasMore = result.HasMore || len(taken) < len(items)
		return taken
	}
	result.Directories = take(page.Directories, &s.lastDir)
	room -= 2 * len(s.lastDir.Rel)
	result.Files = take(page.Files, &s.lastFile)
	return nil
}

func (s *filesState) explainEmpty(report *api.Report) {
	switch {
	case report.Stats.FilesSelected == 0 && report.Unselected > 0:
		report.Notify("The globs or types select no file.")
	case strings.ContainsAny(s.request.Query, "*?{"):
		report.Notify("The query is plain words; give a glob as pattern.")
	}
}

func (s *filesState) lists() []*[]string {
	r := &s.request
	return []*[]string{&r.Paths, &r.Patterns, &r.Excludes, &r.Types, &r.NotTypes}
}

func (s *filesState) cursor() string {
	r, w := &s.request, cursor.NewWriter(cursor.Files)
	w.Name(cursor.Name{Abs: r.Path, Spelling: s.spelling})
	for _, items := range s.lists() {
		w.Uint(uint64(len(*items)))
		for _, item := range *items {
			w.String(item)
		}
	}
	w.String(r.Query)
	w.String(string(r.Sort))
	w.Bool(r.IncludeIgnored)
	w.Bool(r.FollowLinks)
	w.Uint(uint64(r.Depth))
	for _, p := range []list.Position{s.lastFile, s.lastDir} {
		w.Int(p.Key)
		w.String(p.Rel)
	}
	return w.Token()
}

// readCursor replaces the request's arguments with those of its cursor, which they must not contradict.
func (s *filesState) readCursor() error {
	r, given := &s.request, s.request
	token, err := cursor.NewReader(r.Cursor, cursor.Files)
	if err != nil {
		return err
	}
	name, same := token.Name(), true
	r.Path, s.spelling = name.Abs, name.Spelling
	for _, items := range s.lists() {
		var stored []string
		for n := token.Count(); n > 0 && token.Err() == nil; n-- {
			stored = append(stored, token.String())
		}
		same, *items = same && (len(*items) == 0 || slices.Equal(*items, stored)), stored
	}
	r.Query, r.Sort = token.String(), api.FileOrder(token.String())
	r.IncludeIgnored, r.FollowLinks, r.Depth = token.Bool(), token.Bool(), int(min(token.Count(), api.Unlimited))
	s.lastFile, s.lastDir = list.Position{Key: token.Int(), Rel: token.String()}, list.Position{Key: token.Int(), Rel: token.String()}
	if err := token.Err(); err != nil {
		return err
	}
	same = same && slices.Contains([]string{"", ".", s.spelling, r.Path}, given.Path) &&
		unsetOr(given.Query, r.Query) && (unsetOr(given.Sort, r.Sort) || r.Query == "" && given.Sort == api.FilesByRelevance) &&
		unsetOr(given.Depth, r.Depth) && unsetOr(given.IncludeIgnored, r.IncludeIgnored) && unsetOr(given.FollowLinks, r.FollowLinks)
	if !same {
		return fault.New(fault.CursorDecode, "the cursor belongs to a list with other arguments; give it alone to go on, or leave it out to start anew")
	}
	return nil
}

func unsetOr[T comparable](given, stored T) bool { return cmp.Or(given, stored) == stored }
