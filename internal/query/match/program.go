package match

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// endOfLine is fed to the DFA in place of a line's terminator.
const endOfLine rune = -1

// A before is what assertions can tell about the text before a position.
type before uint8

const (
	beforeOther before = iota
	beforeASCIIWord
	beforeUnicodeWord
	beforeNothing // the start of a line
	beforeKinds
)

// sample is a rune of each kind, as syntax.EmptyOpContext takes it.
var sample = [beforeKinds]rune{beforeOther: ' ', beforeASCIIWord: 'a', beforeUnicodeWord: 'é', beforeNothing: -1}

// A program is an NFA and its alphabet: the classes of runes that it cannot tell apart.
type program struct {
	*syntax.Prog
	trie      *trie // replaces the instructions; nil unless the tree is a list of literals
	wholeWord bool
	seesWords bool // it matters whether the previous rune was part of a word
	anchored  bool // matches begin only at the start of a line

	// columns maps a byte to its column in the DFA's table. Column 0, which is never
	// filled in, takes the bytes whose meaning depends on the next: '\r' and all but ASCII.
	columns [256]uint8
	stride  int
	bounds  []rune // sorted; each begins a class outside ASCII

	barriers byteSet // ASCII bytes that no match holds
}

func newProgram(tree *syntax.Regexp, wholeWord bool) *program {
	prog, _ := syntax.Compile(tree) // its error is always nil
	p := &program{Prog: prog, trie: newTrie(tree, wholeWord), wholeWord: wholeWord, seesWords: wholeWord}
	p.anchored = prog.StartCond()&(syntax.EmptyBeginLine|syntax.EmptyBeginText) != 0
	bounds := map[rune]bool{0: true, utf8.RuneSelf: true}
	var consumed [utf8.RuneSelf]bool
	split := func(ranges ...rune) {
		for i := 0; i < len(ranges); i += 2 {
			bounds[ranges[i]], bounds[ranges[i+1]+1] = true, true
			for c := ranges[i]; c <= min(ranges[i+1], utf8.RuneSelf-1); c++ {
				consumed[c] = true
			}
		}
	}
	split('\n', '\n', '\r', '\r', '0', '9', 'A', 'Z', '_', '_', 'a', 'z')
	clear(consumed[:])
	seen := map[*rune]bool{} // the copies of a repeated class share their ranges
	for _, inst := range prog.Inst {
		switch {
		case inst.Op == syntax.InstEmptyWidth:
			p.seesWords = p.seesWords || syntax.EmptyOp(inst.Arg)&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0
		case len(inst.Rune) == 1:
			for _, r := range appendCases(nil, inst.Rune[0], syntax.Flags(inst.Arg)) {
				split(r, r)
			}
		case len(inst.Rune) > 1 && !seen[&inst.Rune[0]]:
			seen[&inst.Rune[0]] = true
			split(inst.Rune...)
		}
	}
	p.numberClasses(bounds)
	for c := range byte(utf8.RuneSelf) {
		if !consumed[c] || c == '\n' {
			p.barriers.add(c)
		}
	}
	return p
}

func (p *program) numberClasses(bounds map[rune]bool) {
	column := uint8(0)
	for c := range rune(utf8.RuneSelf) {
		if bounds[c] {
			column++
		}
		p.columns[c] = column
	}
	p.columns['\r'] = 0
	p.stride = int(column) + 1
	for r := range bounds {
		if r >= utf8.RuneSelf {
			p.bounds = append(p.bounds, r)
		}
	}
	slices.Sort(p.bounds)
}

// lastBarrier returns the index of the last byte of text that no match can hold, or -1.
func (p *program) lastBarrier(text []byte) int {
	if p.barriers.size() == 1 {
		return scan.LastNewline(text)
	}
	i := len(text) - 1
	for i >= 0 && !p.barriers.has(text[i]) {
		i--
	}
	return i
}

// wideClass numbers the class of a rune that has no column: '\r' or one outside ASCII.
func (p *program) wideClass(r rune) int32 {
	i, _ := slices.BinarySearch(p.bounds, r+1)
	if p.wholeWord && isWordRune(r) {
		return int32(2*i + 1)
	}
	return int32(2 * i)
}

// kindOf says what r is to the position after it.
func (p *program) kindOf(r rune) before {
	switch {
	case r == endOfLine:
		return beforeNothing
	case p.seesWords && syntax.IsWordChar(r):
		return beforeASCIIWord
	case p.wholeWord && isWordRune(r):
		return beforeUnicodeWord
	default:
		return beforeOther
	}
}

// wordTables make up Unicode's definition of a word character (UTS #18).
var wordTables = []*unicode.RangeTable{
	unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic, unicode.Join_Control,
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return syntax.IsWordChar(r)
	}
	return unicode.In(r, wordTables...)
}
