package render

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
)

// NewCompactPage is NewSearchPage with one Content string in place of Matches: each path once, then
// its NUMBER:match and NUMBER-context rows. A line that several matches share comes once.
func NewCompactPage(r *api.Result, budget api.Budget) *SearchPage {
	if r.Matches == nil {
		return NewSearchPage(r, budget)
	}
	var paths []string
	byPath := map[string][]*api.Match{}
	for i := range r.Matches {
		m := &r.Matches[i]
		if byPath[m.Path] == nil {
			paths = append(paths, m.Path)
		}
		byPath[m.Path] = append(byPath[m.Path], m)
	}
	var content []byte
	for _, path := range paths {
		content = append(append(content, heading(path)...), '\n')
		var named *api.Symbol
		for _, row := range mergeRows(byPath[path]) {
			if in := row.in; in != nil && (named == nil || in.Line != named.Line) {
				content, named = appendEnclosingRow(content, in), in
			}
			separator := len(content) + digits(row.Number)
			content = append(AppendRow(content, row.Line), '\n')
			content[separator] = row.separator
			if row.fields != nil {
				content = append(append(append(content[:len(content)-1], ' '), fieldsJSON(row.fields)...), '\n')
			}
			if row.ends != nil {
				content = append(appendCutMarker(content[:len(content)-1], row.ends), '\n')
			}
		}
	}
	rest := *r
	rest.Matches = nil
	page := NewSearchPage(&rest, budget)
	page.Content = new(strings.TrimSuffix(string(content), "\n"))
	return page
}

type compactRow struct {
	lines.Line
	separator byte
	ends      *api.Match // if it is the last row of that match
	fields    []api.Field
	in        *api.Symbol // around the match on this row
}

// mergeRows returns the lines of one file's matches in the file's order.
func mergeRows(matches []*api.Match) (rows []compactRow) {
	for _, m := range matches {
		rows = append(rows, compactRow{Line: m.Line, separator: ':', fields: m.Fields, in: m.In})
		if len(m.After) == 0 {
			rows[len(rows)-1].ends = m
		}
	}
	for _, m := range matches {
		for _, line := range slices.Concat(m.Before, m.After) {
			row := compactRow{Line: line, separator: '-'}
			if m.Line.Number < line.Number && line.Number <= m.LastLine {
				row.separator = ':'
			}
			rows = append(rows, row)
		}
		if len(m.After) > 0 {
			rows[len(rows)-1].ends = m
		}
	}
	slices.SortStableFunc(rows, func(a, b compactRow) int { return cmp.Compare(a.Number, b.Number) })
	// Several entries on one line are matches of their own.
	return slices.CompactFunc(rows, func(a, b compactRow) bool { return a.Number == b.Number && (a.separator == '-' || b.separator == '-') })
}

var startsLikeRow = regexp.MustCompile(`^\d+[:-]`)

// heading spells a path so that it cannot be taken for rows.
func heading(path string) string {
	switch {
	case strings.ContainsFunc(path, unicode.IsControl):
		return strconv.Quote(path)
	case startsLikeRow.MatchString(path):
		return "./" + path
	}
	return path
}

// CompactBudget is SearchBudget for NewCompactPage.
func CompactBudget(bytes int) api.Budget { return api.Budget{Bytes: bytes, Sizer: new(compactSizer)} }

type compactSizer struct{ searchSizer }

// Match counts the path each time, since it cannot know whether the page has that already.
func (s *compactSizer) Match(m *api.Match) int {
	size := declarationBytes(m) + JSONLen([]byte(heading(m.Path))) + len(`\n`) + s.ContextLine(m.Line) + JSONLen(fieldsJSON(m.Fields))
	if m.Entry != nil && m.Entry.Lines > 1 {
		size += entryBytes
	}
	return size
}
