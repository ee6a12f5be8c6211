package suite

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/peer"
)

// An answer is what a contender found, in a form that all of them can be brought to.
type answer struct {
	lines []line
	more  bool  // a further line matches
	total int64 // a count, or a checksum
	// figures has one for each line, if any. They may differ by the 1% that a sketch is allowed.
	figures []float64
}

type line struct {
	path   string // below the tree; "" in a single file
	number int64
	text   string
}

// wholeLineBytes is safely under the length at which Rapidread shows only a window of a line.
const wholeLineBytes = 1500

// same compares texts only where Rapidread shows a line as it is stored.
func (l line) same(other line) bool {
	verbatim := func(s string) bool { return len(s) < wholeLineBytes && utf8.ValidString(s) }
	return l.path == other.path && l.number == other.number &&
		(l.text == other.text || !verbatim(l.text) || !verbatim(other.text))
}

func (l line) String() string { return fmt.Sprintf("%s:%d:%.120q", l.path, l.number, l.text) }

// difference describes how a differs from want, or is "".
func (a answer) difference(want answer) string {
	for i := range min(len(a.lines), len(want.lines)) {
		if !a.lines[i].same(want.lines[i]) {
			return fmt.Sprintf("%v in place of %v", a.lines[i], want.lines[i])
		}
		if i < min(len(a.figures), len(want.figures)) && math.Abs(a.figures[i]-want.figures[i]) > 0.01*math.Abs(want.figures[i]) {
			return fmt.Sprintf("%v for %v in place of %v", a.figures[i], a.lines[i], want.figures[i])
		}
	}
	switch {
	case len(a.lines) > len(want.lines):
		return fmt.Sprintf("the extra line %v", a.lines[len(want.lines)])
	case len(a.lines) < len(want.lines):
		return fmt.Sprintf("no line %v", want.lines[len(a.lines)])
	case a.more != want.more:
		return fmt.Sprintf("has_more %t in place of %t", a.more, want.more)
	case a.total != want.total:
		return fmt.Sprintf("the total %d in place of %d", a.total, want.total)
	}
	return ""
}

// sorted orders a tree's lines, which parallel greps print as they come.
func (a answer) sorted() answer {
	slices.SortFunc(a.lines, func(x, y line) int {
		return cmp.Or(strings.Compare(x.path, y.path), cmp.Compare(x.number, y.number))
	})
	return a
}

// page keeps the first n lines.
func (a answer) page(n int) answer {
	if len(a.lines) > n {
		a.lines, a.more = a.lines[:n], true
	}
	return a
}

func newLine(path string, number int64, text string) line {
	text = strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
	return line{path, number, strings.TrimPrefix(text, "\uFEFF")}
}

func below(root, path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, root+string(filepath.Separator)))
}

var treeRow = regexp.MustCompile(`^(.*?):([0-9]+):`)

// parseGrep reads what a grep printed for q.
func parseGrep(q peer.Query, out string) (answer, error) {
	if q.Count {
		return parseCount(out)
	}
	if !q.Tree {
		lines, err := parseRows(out, ":")
		return answer{lines: lines}, err
	}
	var a answer
	for row := range strings.Lines(out) {
		m := treeRow.FindStringSubmatch(row)
		if m == nil {
			return a, fmt.Errorf("cannot parse the output %.200q", row)
		}
		number, _ := strconv.ParseInt(m[2], 10, 64) // too large is a difference like any other
		a.lines = append(a.lines, newLine(below(q.Path, m[1]), number, row[len(m[0]):]))
	}
	return a.sorted(), nil
}

// parseCount reads a leading number. Ripgrep prints nothing for 0.
func parseCount(out string) (answer, error) {
	total, err := strconv.ParseInt(strings.Fields(out + " 0")[0], 10, 64)
	return answer{total: total}, err
}

// parseRows reads lines that each hold a number, a separator and a text.
func parseRows(rows, separator string) ([]line, error) {
	var lines []line
	for row := range strings.Lines(rows) {
		digits, text, _ := strings.Cut(row, separator)
		number, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("cannot parse the output %.200q", row)
		}
		lines = append(lines, newLine("", number, text))
	}
	return lines, nil
}

// matchedLine returns the line of a match of either search tool.
func matchedLine(q peer.Query, m mcp.Match) (line, error) {
	if q.Tree {
		return newLine(below(q.Path, m.Path), m.Line, m.Text), nil
	}
	if m.MatchLine == 0 {
		return newLine("", m.Line, m.Text), nil
	}
	excerpt, err := parseRows(m.Excerpt, "|")
	i := slices.IndexFunc(excerpt, func(l line) bool { return l.number == m.MatchLine })
	if i < 0 {
		return line{}, cmp.Or(err, fmt.Errorf("the excerpt %.200q lacks its line %d", m.Excerpt, m.MatchLine))
	}
	return excerpt[i], nil
}
