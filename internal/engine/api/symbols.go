package api

import (
	"github.com/rapidread/rapidread/internal/content/lines"
)

// ModeSymbols is the Mode of the cursors that page declarations. Search refuses it.
const ModeSymbols Mode = "symbols"

// CodeOptions are the arguments that concern declarations.
type CodeOptions struct {
	// Enclosing gives each match the declaration around it, and Block shows all of that as its context.
	Enclosing bool `json:"enclosing,omitzero"`
	Block     bool `json:"block,omitzero"`

	// The rest is for a list of symbols. Name is a code.NamePattern, without which the list is in
	// path and line order. Kind is the name of a code.Kind. Body asks for each symbol's lines.
	Name string `json:"symbol_name,omitempty"`
	Kind string `json:"symbol_kind,omitempty"`
	Body bool   `json:"symbol_body,omitzero"`
}

// A Symbol is a declaration in a source file, or a heading.
type Symbol struct {
	Name, Kind, Path string
	// Line holds its name. It runs from StartLine, which may hold a result type or an attribute, to EndLine.
	Line, StartLine, EndLine int64
	Parent, Signature        string
	// Declaration says that it is defined elsewhere, as a prototype is.
	Declaration bool
	// NameLine is the line of its name or, if that is long, the signature in its place.
	NameLine lines.Line
	// Body holds its lines if they were asked for, or as many of the first as fit.
	Body []lines.Line
	// Offset is that of the start of StartLine.
	Offset int64
}

// A SymbolList is one page of symbols.
type SymbolList struct {
	Symbols []Symbol
	HasMore bool
	Cursor  string
	Report
}
