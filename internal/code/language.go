package code

import (
	"bytes"
	"path"
	"strings"
)

// A Language is the table that steers the scanner through one kind of source file.
type Language struct {
	Name string
	// files are its extensions and whole file names; interpreters are what a "#!" line may name.
	files, interpreters string
	// headings marks Markdown, to which nothing below applies.
	headings bool

	// How the text is cut into tokens.
	slashComments  bool   // "//" and "/* */"
	nestedComments bool   // "/* /* */ */"
	hashComments   bool   // "#"
	wordBytes      string // what a name may hold besides letters, digits and "_"
	quotes         []quote
	// literals are tried, by their first byte, before the quotes.
	literals     map[byte]literalScanner
	preprocessor bool

	// How the tokens are cut into statements.
	layout layout
	// continuers are the words that carry on the statement of the line before.
	continuers wordSet
	// beforeTypeLiteral are the tokens after which a brace opens a type, and not a body.
	beforeTypeLiteral wordSet

	// Which statements declare something.
	keywords  map[string]keyword
	modifiers wordSet // may stand before a keyword or a name
	ignored   wordSet // start a statement that declares nothing
	// constructors says that "Name(…);" may declare one.
	constructors bool
	typed        bool // a type before a name declares it: "int f(void)"
	tags         bool // C's "struct s {…} x", with declarators and macros around it
	// assignments says that "name = value" declares the name.
	assignments bool
	// bareFunctions says where "name(…)" needs no keyword or type.
	bareFunctions place
	// functionValues says that a name whose value is a function literal is a function.
	functionValues bool
	// objects says that object literals have methods, and that "a.b = function" declares one.
	objects bool
	// nested says that the bodies of functions and of other statements are searched too.
	nested bool
	// ruby allows Ruby's names of methods, such as "size=" and "<=>", and arguments without parentheses.
	ruby bool

	classes [256]byteClass // derived from the above
}

// A layout says what ends a statement.
type layout uint8

const (
	semicolons  layout = iota // ";" or a body in braces
	lineEnds                  // those, or the end of a line that is complete
	indentation               // the next line that is not indented further
)

type place uint8

const (
	nowhere place = iota
	inTypes
	anywhere
)

// A quote is one way to write a string.
type quote struct {
	open, close string
	raw         bool   // a backslash escapes nothing
	multiline   bool   // it may span lines
	code        string // opens code inside it, such as "${"
}

// A keyword starts a declaration.
type keyword struct {
	kind Kind // 0 for one that only holds others, such as a namespace
	body bodyKind
	// valued says that it goes on past braces, to the end of the statement: "const a = {…};".
	valued bool
	// grouped allows Go's "const ( … )".
	grouped bool
	// next, if set, lists the tokens that may follow the name. It keeps apart a keyword that may
	// also be a name.
	next string
}

// A bodyKind says what a body holds.
type bodyKind uint8

const (
	opaque      bodyKind = iota // nothing that is looked for
	statements                  // those of a function
	members                     // those of a type
	enumerators                 // names between commas, and perhaps members after ";"
	namespace                   // the same as the scope around it
	extension                   // members of a type that is declared elsewhere: Rust's "impl"
)

type wordSet map[string]bool

func words(list string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

var byFile, byInterpreter = map[string]*Language{}, map[string]*Language{}

func init() {
	for _, l := range languages {
		l.classifyBytes()
		for name := range strings.FieldsSeq(l.files) {
			byFile[name] = l
		}
		for name := range strings.FieldsSeq(l.interpreters) {
			byInterpreter[name] = l
		}
	}
}

// LanguageNames lists the languages, for a message.
func LanguageNames() string {
	var names []string
	for _, l := range languages {
		names = append(names, l.Name)
	}
	return strings.Join(names, ", ")
}

// MayBeSource reports whether Detect could find a language for a base name.
func MayBeSource(name string) bool {
	return path.Ext(name) == "" || Detect(name, nil) != nil
}

// Detect returns the language of a file, or nil. If its base name has no extension, head is called
// for its first bytes, which may name an interpreter.
func Detect(name string, head func() []byte) *Language {
	extension := path.Ext(name)
	if l := byFile[strings.ToLower(extension)]; l != nil {
		return l
	}
	if l := byFile[name]; l != nil || extension != "" {
		return l
	}
	text := head()
	command, ok := bytes.CutPrefix(text[:lineEnd(text, 0)], []byte("#!"))
	if !ok {
		return nil
	}
	for word := range strings.FieldsSeq(string(command)) {
		if l := byInterpreter[strings.TrimRight(path.Base(word), "0123456789.")]; l != nil {
			return l
		}
	}
	return nil
}
