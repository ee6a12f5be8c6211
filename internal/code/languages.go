package code

var (
	doubleQuoted = quote{open: `"`, close: `"`}
	singleQuoted = quote{open: `'`, close: `'`}

	function    = keyword{kind: Function, body: statements}
	class       = keyword{kind: Type, body: members}
	enumeration = keyword{kind: Type, body: enumerators}
	alias       = keyword{kind: Type, valued: true}
	constant    = keyword{kind: Constant, valued: true}
	variable    = keyword{kind: Variable, valued: true}
	module      = keyword{body: namespace}
)

const controlWords = "if else for while do switch case return goto break continue throw catch "

// languages has a sample of each in testdata. A header counts as C++, whose table also suits C.
var languages = []*Language{
	{
		Name: "Go", files: ".go",
		slashComments: true,
		quotes:        []quote{doubleQuoted, singleQuoted, {open: "`", close: "`", raw: true, multiline: true}},
		layout:        lineEnds, beforeTypeLiteral: words("struct interface"),
		keywords: map[string]keyword{
			"func":  function,
			"type":  {kind: Type, body: members, valued: true, grouped: true},
			"const": {kind: Constant, valued: true, grouped: true},
			"var":   {kind: Variable, valued: true, grouped: true},
		},
		bareFunctions: inTypes,
	},
	cFamily("C", ".c", false),
	cFamily("C++", ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tcc .tpp .cu .cuh .ino .cppm .ixx", true),
	{
		Name: "Java", files: ".java",
		slashComments: true, wordBytes: "$",
		quotes:   []quote{{open: `"""`, close: `"""`, multiline: true}, doubleQuoted, singleQuoted},
		keywords: map[string]keyword{"class": class, "interface": class, "enum": enumeration, "record": {kind: Type, body: members, next: "(<"}},
		modifiers: words("public protected private static final abstract sealed non strictfp default synchronized " +
			"native transient volatile"),
		continuers: words("throws extends implements permits"),
		ignored:    words(controlWords + "package import"),
		typed:      true,
	},
	{
		Name: "Kotlin", files: ".kt .kts",
		slashComments: true, nestedComments: true,
		quotes: []quote{
			{open: `"""`, close: `"""`, raw: true, multiline: true, code: "${"}, {open: `"`, close: `"`, code: "${"},
			singleQuoted, {open: "`", close: "`", raw: true},
		},
		layout: lineEnds, continuers: words("where by get set else catch finally"),
		keywords: map[string]keyword{
			"fun": function, "class": class, "interface": class, "object": class, "enum": enumeration,
			"typealias": alias, "const": constant, "val": variable, "var": variable,
		},
		modifiers: words("public protected private internal open final abstract sealed data inner value annotation companion " +
			"override lateinit inline infix operator suspend tailrec external expect actual"),
		ignored: words("package import"),
		nested:  true,
	},
	{
		Name: "C#", files: ".cs .csx",
		slashComments: true, preprocessor: true,
		quotes: []quote{
			{open: `"""`, close: `"""`, raw: true, multiline: true}, {open: `$"""`, close: `"""`, raw: true, multiline: true},
			{open: `$"`, close: `"`, code: "{"}, doubleQuoted, singleQuoted,
		},
		literals: map[byte]literalScanner{'@': verbatimString},
		keywords: map[string]keyword{
			"class": class, "interface": class, "struct": class, "record": class, "enum": enumeration, "namespace": module,
		},
		modifiers: words("public protected private internal file static sealed abstract partial readonly ref unsafe new " +
			"virtual override async extern const volatile required implicit explicit delegate event"),
		continuers: words("where"),
		ignored:    words(controlWords + "using global foreach lock await"),
		typed:      true,
	},
	{
		Name: "Python", files: ".py .pyi .pyw", interpreters: "python pypy",
		hashComments: true,
		quotes: []quote{
			{open: `"""`, close: `"""`, multiline: true}, {open: "'''", close: "'''", multiline: true}, doubleQuoted, singleQuoted,
		},
		layout:      indentation,
		keywords:    map[string]keyword{"def": function, "class": class, "type": {kind: Type, valued: true, next: "=["}},
		modifiers:   words("async"),
		assignments: true, functionValues: true, nested: true,
	},
	{
		Name: "JavaScript, TypeScript", files: ".js .jsx .mjs .cjs .ts .tsx .mts .cts", interpreters: "node nodejs deno bun tsx",
		slashComments: true, wordBytes: "$#",
		quotes:   []quote{doubleQuoted, singleQuoted, {open: "`", close: "`", multiline: true, code: "${"}},
		literals: map[byte]literalScanner{'/': regexpLiteral},
		layout:   lineEnds, continuers: words("extends implements instanceof"),
		beforeTypeLiteral: words(": | & ? => is keyof readonly extends"),
		keywords: map[string]keyword{
			"function": {kind: Function, body: statements, next: "(<"}, "class": class, "interface": class, "enum": enumeration,
			"type": {kind: Type, body: members, valued: true, next: "=<"}, "namespace": module, "module": module, "global": module,
			"const": constant, "let": variable, "var": variable,
		},
		modifiers:     words("export default declare abstract async public protected private static readonly override accessor get set return"),
		ignored:       words("import"),
		bareFunctions: inTypes, functionValues: true, objects: true, nested: true,
	},
	{
		Name: "Rust", files: ".rs",
		slashComments: true, nestedComments: true,
		quotes:   []quote{{open: `"`, close: `"`, multiline: true}},
		literals: map[byte]literalScanner{'"': rustRawString, '\'': rustCharacter},
		keywords: map[string]keyword{
			"fn": function, "struct": {kind: Type}, "union": {kind: Type, next: "{<"}, "enum": enumeration, "trait": class,
			"type": alias, "const": {kind: Constant, valued: true, next: ":"}, "static": {kind: Variable, valued: true, next: ":"},
			"macro_rules": {kind: Macro}, "macro": {kind: Macro}, "mod": module, "impl": {body: extension},
		},
		modifiers: words("pub unsafe safe async extern default auto mut ref"),
		ignored:   words("use"),
		nested:    true,
	},
	{
		Name: "Ruby", files: ".rb .rake .gemspec .ru Rakefile Gemfile", interpreters: "ruby",
		hashComments: true, wordBytes: "$@?!",
		quotes: []quote{
			{open: `"`, close: `"`, multiline: true, code: "#{"}, {open: "'", close: "'", multiline: true}, {open: "`", close: "`"},
		},
		literals: map[byte]literalScanner{
			'/': regexpLiteral, '<': heredoc, '%': percentLiteral, '=': rubyBlockComment, '"': rubyCharacter, '\'': rubyCharacter,
		},
		layout: indentation, continuers: words("end rescue ensure else"),
		keywords:    map[string]keyword{"def": function, "class": class, "module": class, "alias": function, "alias_method": function},
		modifiers:   words("private protected public module_function private_class_method"),
		assignments: true, nested: true, ruby: true,
	},
	{
		Name: "PHP", files: ".php .phtml", interpreters: "php",
		slashComments: true, hashComments: true, wordBytes: "$",
		quotes:   []quote{{open: `"`, close: `"`, multiline: true}, {open: "'", close: "'", multiline: true}},
		literals: map[byte]literalScanner{'<': heredoc, '?': markup},
		keywords: map[string]keyword{
			"function": function, "class": class, "interface": class, "trait": class, "enum": class, "namespace": module,
			"const": constant, "case": {kind: Constant, valued: true, next: "=;"},
		},
		modifiers: words("public protected private static final abstract readonly"),
		ignored:   words("use"),
		nested:    true,
	},
	{
		Name: "shell", files: ".sh .bash .zsh .ksh .bats .bashrc .zshrc .profile .bash_profile", interpreters: "sh bash zsh ksh dash ash",
		hashComments: true, wordBytes: "$#-:./*?@+",
		quotes: []quote{
			{open: `"`, close: `"`, multiline: true, code: "$("}, {open: "'", close: "'", raw: true, multiline: true}, {open: `\`},
		},
		literals:    map[byte]literalScanner{'<': heredoc, '\'': dollarQuoted, '{': shellParameter},
		layout:      lineEnds,
		keywords:    map[string]keyword{"function": function, "readonly": {kind: Constant, valued: true, next: "="}},
		modifiers:   words("then else do export declare typeset -r -x -a -A -i -g -rx -gr -ra -ar -gA -ga"),
		assignments: true, bareFunctions: anywhere, nested: true,
	},
	{Name: "Markdown", files: ".md .markdown .mdx .mdown .mkd", headings: true},
}

func cFamily(name, files string, constructors bool) *Language {
	return &Language{
		Name: name, files: files, constructors: constructors,
		slashComments: true, preprocessor: true, wordBytes: "$",
		quotes:   []quote{doubleQuoted, singleQuoted},
		literals: map[byte]literalScanner{'"': cppRawString, '\'': digitSeparator},
		modifiers: words("static extern inline const constexpr consteval constinit volatile register virtual explicit " +
			"friend mutable thread_local typedef export __inline __inline__ __extension__"),
		continuers: words("const noexcept override final requires try throw"),
		ignored:    words(controlWords + "static_assert _Static_assert asm __asm__ import"),
		typed:      true, tags: true,
	}
}
