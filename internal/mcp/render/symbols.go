package render

import (
	"fmt"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
)

// A SymbolList is an api.SymbolList as JSON has it.
type SymbolList struct {
	Symbols []Symbol `json:"symbols"`
	HasMore bool     `json:"has_more"`
	Cursor  string   `json:"cursor"`
	Report
}

// A Symbol is an api.Symbol as JSON has it. Its Content is NUMBER|text rows.
type Symbol struct {
	Name        string `json:"name"`
	Kind        string `json:"kind"`
	Path        string `json:"path"`
	Line        int64  `json:"line"`
	StartLine   int64  `json:"start_line,omitempty"` // left out if it is Line
	EndLine     int64  `json:"end_line"`
	Parent      string `json:"parent"`
	Signature   string `json:"signature"`
	Declaration bool   `json:"declaration,omitempty"`
	Content     string `json:"content,omitempty"`
}

// An Enclosing is the declaration around a match.
type Enclosing struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	Line int64  `json:"line"`
}

// NewSymbolList writes out a page of symbols.
func NewSymbolList(l *api.SymbolList) *SymbolList {
	return &SymbolList{Symbols: newSymbols(l.Symbols), HasMore: l.HasMore, Cursor: l.Cursor, Report: NewReport(&l.Report)}
}

func newSymbols(symbols []api.Symbol) []Symbol {
	out := make([]Symbol, len(symbols))
	for i := range symbols {
		s := &symbols[i]
		out[i] = Symbol{
			Name: s.Name, Kind: s.Kind, Path: s.Path, Line: s.Line, EndLine: s.EndLine,
			Parent: s.Parent, Signature: s.Signature, Declaration: s.Declaration,
		}
		if s.StartLine != s.Line {
			out[i].StartLine = s.StartLine
		}
		if s.Body != nil {
			out[i].Content = Rows(s.Body) + cutDeclaration(s, s.StartLine, s.StartLine+int64(len(s.Body))-1)
		}
	}
	return out
}

func newEnclosing(s *api.Symbol) Enclosing {
	if s == nil {
		return Enclosing{}
	}
	return Enclosing{s.Name, s.Kind, s.Line}
}

// appendEnclosingRow names, in the compact format, the declaration around the matches that follow.
func appendEnclosingRow(dst []byte, s *api.Symbol) []byte {
	return lines.AppendValid(dst, fmt.Appendf(nil, "%d=%s %s\n", s.Line, s.Kind, s.Name))
}

// cutDeclaration returns a row that gives the lines of a declaration, unless first to last holds them all.
func cutDeclaration(s *api.Symbol, first, last int64) string {
	if s == nil || first <= s.StartLine && last >= s.EndLine {
		return ""
	}
	return fmt.Sprintf("\n… [clipped: the declaration is lines %d-%d]", s.StartLine, s.EndLine)
}

// The JSON of each part without its texts, for line numbers of up to 8 digits.
const (
	symbolBytes         = len(`,"definitions":[{"name":"","kind":"constant","path":"","line":,"start_line":,"end_line":,"parent":"","signature":"","declaration":true}]`) + 3*8
	enclosingBytes      = len(`,"in":{"name":"","kind":"constant","line":}`) + 8
	cutDeclarationBytes = len(`,"content":"\n… [clipped: the declaration is lines -]"`) + 2*8
)

func (*searchSizer) Symbol(s *api.Symbol, withBody bool) int {
	size := symbolBytes + JSONLen([]byte(s.Name+s.Path+s.Parent+s.Signature))
	if withBody {
		size += cutDeclarationBytes
	}
	return size
}

// declarationBytes is what the declaration around a match adds to it, without its lines.
func declarationBytes(m *api.Match) (size int) {
	if m.In != nil {
		size += enclosingBytes + JSONLen([]byte(m.In.Name))
	}
	if m.Block != nil {
		size += cutDeclarationBytes
	}
	return size
}
