package filetype

// builtIn holds each type's globs, separated by spaces. A glob such as *.c is matched far more
// quickly than one with a class, so classes are spelled out.
var builtIn = map[string]string{
	// Languages.
	"asm":     "*.s *.S *.asm",
	"awk":     "*.awk",
	"c":       "*.c *.h *.H *.cats *.[chH].in",
	"clojure": "*.clj *.cljs *.cljc *.cljx",
	"cpp":     "*.cc *.cpp *.cxx *.C *.h *.hh *.hpp *.hxx *.H *.inl *.{cc,cpp,cxx,C,h,hh,hpp,hxx,H}.in",
	"cs":      "*.cs",
	"cuda":    "*.cu *.cuh",
	"cython":  "*.pyx *.pxd *.pxi",
	"d":       "*.d",
	"dart":    "*.dart",
	"elisp":   "*.el",
	"elixir":  "*.ex *.exs *.eex *.heex *.leex *.livemd",
	"elm":     "*.elm",
	"erlang":  "*.erl *.hrl",
	"fortran": "*.f *.F *.f77 *.F77 *.f90 *.F90 *.f95 *.F95 *.pfo",
	"fsharp":  "*.fs *.fsi *.fsx",
	"go":      "*.go",
	"groovy":  "*.groovy *.gradle",
	"h":       "*.h *.hh *.hpp",
	"haskell": "*.hs *.lhs *.hsc *.c2hs *.cpphs",
	"java":    "*.java *.jsp *.jspx *.properties",
	"js":      "*.js *.jsx *.mjs *.cjs *.vue",
	"julia":   "*.jl",
	"kotlin":  "*.kt *.kts",
	"lisp":    "*.lisp *.lsp *.el *.scm *.sc *.jl",
	"lua":     "*.lua",
	"matlab":  "*.m",
	"nim":     "*.nim *.nims *.nimf *.nimble",
	"objc":    "*.m *.h",
	"objcpp":  "*.mm *.h",
	"ocaml":   "*.ml *.mli *.mll *.mly",
	"perl":    "*.pl *.pm *.t *.PL *.perl *.plh *.plx",
	"php":     "*.php *.phtml *.pht *.php3 *.php4 *.php5 *.php7 *.php8",
	"py":      "*.py *.pyi",
	"r":       "*.r *.R *.rmd *.Rmd *.rnw *.Rnw",
	"ruby":    "*.rb *.rbw *.rake *.gemspec Gemfile Rakefile config.ru .irbrc",
	"rust":    "*.rs",
	"scala":   "*.scala *.sbt",
	"sql":     "*.sql *.psql",
	"swift":   "*.swift",
	"tcl":     "*.tcl",
	"ts":      "*.ts *.tsx *.mts *.cts",
	"vb":      "*.vb",
	"verilog": "*.v *.vh *.sv *.svh",
	"vhdl":    "*.vhd *.vhdl",
	"yacc":    "*.y",
	"zig":     "*.zig",

	"solidity": "*.sol",

	// Shells.
	"bat":  "*.bat",
	"cmd":  "*.cmd *.bat",
	"fish": "*.fish",
	"ps":   "*.ps1 *.psm1 *.psd1 *.ps1xml *.cdxml",
	"sh": "*.sh *.bash *.zsh *.ksh *.csh *.tcsh *.env *.bashrc *.kshrc *.cshrc .tcshrc .login .logout " +
		"{.,}{profile,bashrc,bash_login,bash_logout,bash_profile,zshrc,zshenv,zprofile,zlogin,zlogout}",
	"vim": "*.vim {.,_,}{vimrc,gvimrc}",
	"zsh": "*.zsh {.,}{zshrc,zshenv,zprofile,zlogin,zlogout}",

	// The web.
	"css":      "*.css *.scss",
	"erb":      "*.erb",
	"graphql":  "*.graphql *.graphqls",
	"html":     "*.html *.htm *.ejs",
	"jinja":    "*.jinja *.jinja2 *.j2",
	"less":     "*.less",
	"minified": "*.min.js *.min.css *.min.html",
	"sass":     "*.sass *.scss",
	"svelte":   "*.svelte *.svelte.ts",
	"svg":      "*.svg",
	"vue":      "*.vue",

	// Building and deploying.
	"bazel":   "*.bzl *.bazel *.bazelrc *.BUILD BUILD WORKSPACE WORKSPACE.bzlmod",
	"cmake":   "*.cmake CMakeLists.txt",
	"docker":  "*Dockerfile*",
	"dts":     "*.dts *.dtsi",
	"gradle":  "*.gradle *.gradle.kts gradle.properties gradle-wrapper.* gradlew gradlew.bat",
	"kconfig": "Kconfig Kconfig.*",
	"lock":    "*.lock package-lock.json",
	"make":    "*.mk *.mak Makefile.* {[Mm],[Gg][Nn][Uu]m}akefile{,.am,.in}",
	"meson":   "meson.build meson.options meson_options.txt",
	"msbuild": "*.sln *.slnf *.proj *.csproj *.fsproj *.vcxproj *.props *.targets",
	"nix":     "*.nix",
	"tf":      "*.tf *.tfvars *.tf.json *.tfvars.json *.tfrc *.terraformrc *.terraform.lock.hcl terraform.rc",

	// Data and settings.
	"config":   "*.conf *.config *.cfg *.ini",
	"csv":      "*.csv",
	"diff":     "*.diff *.patch",
	"json":     "*.json *.sarif composer.lock",
	"jsonl":    "*.jsonl",
	"jupyter":  "*.ipynb *.jpynb",
	"log":      "*.log",
	"protobuf": "*.proto",
	"thrift":   "*.thrift",
	"toml":     "*.toml Cargo.lock",
	"xml":      "*.xml *.xsd *.xsl *.xslt *.xhtml *.dtd *.rng *.sch *.xjb *.xml.dist",
	"yaml":     "*.yaml *.yml",

	// Prose.
	"asciidoc": "*.adoc *.asciidoc *.asc",
	"markdown": "*.md *.markdown *.mdx *.mdown *.mdwn *.mkd *.mkdn",
	"org":      "*.org *.org_archive",
	"po":       "*.po",
	"readme":   "README* *README",
	"rst":      "*.rst",
	"tex":      "*.tex *.bib *.sty *.cls *.ltx *.dtx *.ins",
	"txt":      "*.txt",

	// Compressed files.
	"bzip2": "*.bz2 *.tbz2",
	"gzip":  "*.gz *.tgz",
	"xz":    "*.xz *.txz",
	"zstd":  "*.zst *.zstd",
}

// aliases are second names for built-in types.
var aliases = map[string]string{
	"batch": "bat", "csharp": "cs", "jl": "julia", "md": "markdown", "proto": "protobuf",
	"python": "py", "typescript": "ts", "vimscript": "vim",
}

// beyondRipgrep adds rotated logs, JSON logs, and makefiles in any case.
var beyondRipgrep = map[string]string{
	"json": "*.jsonl *.ndjson",
	"log":  "*.log.* *.log-*",
	"make": "makefile gnumakefile",
}
