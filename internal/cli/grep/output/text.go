package output

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/cli/terminal"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
)

// A Layout says what text output looks like.
type Layout struct {
	// Paths names each line's file; with Heading, once above its lines.
	Paths, Heading bool
	// Null ends each path with a NUL byte.
	Null bool
	// Numbers, Columns and Offsets each add a field before the text.
	Numbers, Columns, Offsets bool
	// Separators sets apart groups of lines that are not adjacent.
	Separators bool

	// EachMatch gives each match a row of its own, and OnlyMatching leaves out the rest of its line.
	EachMatch, OnlyMatching bool
	// MaxColumns, if set, shows a longer line as a window on its first match.
	MaxColumns int
	// Omit shows a note in place of such a line or, with Preview, after its beginning.
	Omit, Preview bool
	// Trim leaves out each line's indentation.
	Trim bool
	// Replace, if set, rewrites each match.
	Replace Replacer
	// Multiline says that a selected Line may hold line breaks.
	Multiline bool
	// Marks, if set, replace the usual separators.
	Marks *Marks

	// Counts shows a file's count beside its path. CountMatches counts matches, not lines.
	Counts, CountMatches bool
	Stats                bool

	Color, Escape bool
}

// Marks are what follows each field of a selected line and of a line of context, and the row
// between two groups of lines.
type Marks struct{ Match, Context, Group string }

type text struct {
	Layout
	out                               *Buffer
	pathStyle, numberStyle, markStyle terminal.Style
	cutter                            cutter

	path, label string // the label is the path as it is shown
	previous    int64  // the number of this file's last Line, or 0
	last        int64  // of the last line shown, which is later if that Line held several
	anyFile     bool   // an earlier file had lines
	windowed    bool   // this line's window has been shown
	matches     int64  // in this file, when they are counted
}

// Text returns a Printer in the manner of grep. find may be nil if no line has a match to show.
func Text(out *Buffer, layout Layout, find Finder) Printer {
	t := &text{Layout: layout, out: out}
	if t.Marks == nil {
		t.Marks = &Marks{":", "-", "--\n"}
	}
	if t.Color {
		t.pathStyle, t.numberStyle, t.markStyle = terminal.Magenta, terminal.Green, terminal.BoldRed
	}
	t.cutter.show = t.show
	if t.Color || t.Columns || t.EachMatch || t.CountMatches || t.MaxColumns > 0 || t.Replace != nil {
		t.cutter.find = find
	}
	return t
}

func (t *text) Begin(path string) {
	t.path, t.label, t.previous, t.last, t.matches = path, t.labelOf(path), 0, 0, 0
}

func (t *text) labelOf(path string) string {
	if t.Escape {
		path = strings.ReplaceAll(terminal.Escape(path), "\t", `\x09`)
	}
	return t.pathStyle.Paint(path)
}

func (t *text) Line(line api.Line) {
	if line.Number != t.previous && !t.CountMatches {
		t.separate(line.Number)
	}
	t.previous, t.last = line.Number, max(t.last, line.Number)
	t.cutter.add(line)
}

func (t *text) End() {
	t.cutter.abandon()
	if t.matches > 0 {
		t.File(t.path, t.matches)
	}
}

// separate writes what stands between the previous line and this one.
func (t *text) separate(number int64) {
	switch {
	case t.previous == 0 && t.Paths && t.Heading:
		if t.anyFile {
			t.out.add("\n")
		}
		t.addLabel(t.label, "\n")
	case t.Separators && t.anyFile && (t.previous == 0 || number != t.last+1):
		t.out.add(t.Marks.Group)
	}
	t.anyFile = true
}

func (t *text) show(p piece) {
	if t.CountMatches {
		t.matches += int64(len(p.spans))
		return
	}
	if t.Replace != nil {
		p = p.replaced(t.Replace)
	}
	if t.Multiline && !p.Context {
		p.eachLine(t.showLine)
	} else {
		t.showLine(p)
	}
}

func (t *text) showLine(p piece) {
	t.last = p.Number
	switch {
	case t.EachMatch && !p.Context:
		t.showEachMatch(p)
	case t.MaxColumns > 0:
		t.showWindow(p)
	default:
		if p.at == 0 {
			t.addFields(p, p.firstMatch()[0], p.Offset)
		}
		p = t.trimmed(p)
		t.addMarked(p, 0, len(p.Text))
		if !p.Partial {
			t.endLine(p)
		}
	}
	t.out.settle()
}

func (t *text) trimmed(p piece) piece {
	if t.Trim {
		return p.slice(p.indentation(), len(p.Text))
	}
	return p
}

func (t *text) endLine(p piece) {
	if p.CRLF && !t.Escape {
		t.out.add("\r")
	}
	t.out.add("\n")
}

func (p piece) firstMatch() [2]int {
	if len(p.spans) == 0 {
		return [2]int{}
	}
	return p.spans[0]
}

func (t *text) showEachMatch(p piece) {
	for i, span := range p.spans {
		t.addFields(p, span[0], p.Offset+p.at+int64(span[0]))
		one := p
		one.spans = p.spans[i : i+1]
		if t.OnlyMatching {
			t.addMarked(one, span[0], span[1])
			t.out.add("\n")
		} else {
			t.addWindow(one)
		}
		t.out.settle()
	}
}

// showWindow shows the first piece of a line that has a match, or else the last.
func (t *text) showWindow(p piece) {
	t.windowed = t.windowed && p.at > 0
	if !t.windowed && (len(p.spans) > 0 || !p.Partial || p.Context || t.cutter.find == nil) {
		t.addFields(p, p.firstMatch()[0], p.Offset)
		t.addWindow(p)
		t.windowed = true
	}
}

// addWindow ends a row with up to MaxColumns bytes around the first match, and marks what it leaves out.
func (t *text) addWindow(p piece) {
	const omitted = "[...]"
	p = t.trimmed(p)
	from, to := 0, len(p.Text)
	if t.Omit && t.MaxColumns > 0 && (to+len(p.lineBreak()) > t.MaxColumns || p.at > 0) { // ripgrep counts the line break
		t.addOmission(p)
		t.out.add("\n")
		return
	}
	if t.MaxColumns > 0 && to > t.MaxColumns {
		span := p.firstMatch()
		margin := max(t.MaxColumns-(span[1]-span[0]), 0) / 2
		from = max(min(span[0]-margin, to-t.MaxColumns), 0)
		to = from + len(lines.WholeChars(p.Text[from:from+t.MaxColumns]))
		for from < to && !utf8.RuneStart(p.Text[from]) {
			from++
		}
	}
	if from > 0 || p.at > 0 {
		t.out.add(omitted)
	}
	t.addMarked(p, from, to)
	if to < len(p.Text) || p.Partial {
		t.out.add(omitted)
	}
	t.endLine(p)
}

func (t *text) addFields(p piece, column int, offset int64) {
	separator := t.Marks.Match
	if p.Context {
		separator = t.Marks.Context
	}
	if t.Paths && !t.Heading {
		t.addLabel(t.label, separator)
	}
	if t.Numbers {
		t.addNumber(p.Number, t.numberStyle, separator)
	}
	if t.Columns && !p.Context {
		t.addNumber(p.at+int64(column)+1, "", separator)
	}
	if t.Offsets {
		t.addNumber(offset, "", separator)
	}
}

func (t *text) addLabel(label, separator string) {
	if t.Null {
		separator = "\x00"
	}
	t.out.bytes = append(append(t.out.bytes, label...), separator...)
}

func (t *text) addNumber(n int64, style terminal.Style, separator string) {
	b := strconv.AppendInt(append(t.out.bytes, style...), n, 10)
	t.out.bytes = append(append(b, style.End()...), separator...)
}

// addMarked adds p.Text[from:to] with its matches in colour.
func (t *text) addMarked(p piece, from, to int) {
	for _, span := range p.spans {
		if start, end := max(span[0], from), min(span[1], to); start < end {
			t.addPlain(p.Text[from:start])
			t.out.add(string(t.markStyle))
			t.addPlain(p.Text[start:end])
			t.out.add(t.markStyle.End())
			from = end
		}
	}
	t.addPlain(p.Text[from:to])
}

func (t *text) addPlain(b []byte) {
	if t.Escape {
		t.out.bytes = terminal.AppendEscaped(t.out.bytes, b)
	} else {
		t.out.bytes = append(t.out.bytes, b...)
	}
}

func (t *text) File(path string, count int64) {
	if !t.Counts {
		t.addLabel(t.labelOf(path), "\n")
	} else {
		if t.Paths {
			t.addLabel(t.labelOf(path), ":")
		}
		t.addNumber(count, "", "\n")
	}
	t.out.settle()
}

func (t *text) Finish(totals Totals) {
	if t.Stats {
		t.out.add("\n" + totals.describe())
	}
}
