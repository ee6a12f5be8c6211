package grep

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/files/glob"
)

// fileTypes are the globs that --type stands for.
var fileTypes = map[string]string{
	"asm":      "*.{s,asm}",
	"c":        "*.{c,h}",
	"cpp":      "*.{cc,cpp,cxx,h,hh,hpp,hxx}",
	"cs":       "*.cs",
	"css":      "*.{css,scss}",
	"csv":      "*.csv",
	"go":       "*.go",
	"html":     "*.{htm,html}",
	"java":     "*.java",
	"js":       "*.{js,jsx,cjs,mjs}",
	"json":     "*.{json,jsonl,ndjson}",
	"kotlin":   "*.{kt,kts}",
	"log":      "*.{log,log.*,log-*}",
	"make":     "{makefile,gnumakefile,*.mk}",
	"markdown": "*.{md,markdown}",
	"md":       "*.{md,markdown}",
	"php":      "*.php",
	"py":       "*.{py,pyi}",
	"ruby":     "*.rb",
	"rust":     "*.rs",
	"sh":       "*.{sh,bash,zsh}",
	"sql":      "*.sql",
	"swift":    "*.swift",
	"toml":     "*.toml",
	"ts":       "*.{ts,tsx,cts,mts}",
	"txt":      "*.txt",
	"xml":      "*.xml",
	"yaml":     "*.{yaml,yml}",
}

func listTypes(w io.Writer) error {
	var list strings.Builder
	for _, name := range slices.Sorted(maps.Keys(fileTypes)) {
		list.WriteString(name + ": " + fileTypes[name] + "\n")
	}
	_, err := io.WriteString(w, list.String())
	return err
}

// selection returns the globs that choose among a directory's files.
func (o *options) selection() (include, exclude []string, err error) {
	for _, pattern := range o.globs {
		negated, ok := strings.CutPrefix(pattern, "!")
		switch {
		case !ok:
			include = append(include, pattern)
		case negated == "" || strings.HasSuffix(negated, "/") || strings.HasPrefix(negated, "*."):
			exclude = append(exclude, negated)
		default: // !vendor also leaves out a directory of that name
			exclude = append(exclude, negated, negated+"/")
		}
	}
	if len(include) > 0 && len(o.types) > 0 {
		return nil, nil, errors.New("--type and --glob both choose files; use one of them, or a glob such as 'src/**/*.go'")
	}
	if include, err = withTypes(include, o.types); err != nil {
		return nil, nil, err
	}
	exclude, err = withTypes(exclude, o.typesNot)
	return include, exclude, err
}

// withTypes adds the globs of some types, and checks them all.
func withTypes(globs, types []string) ([]string, error) {
	for _, name := range types {
		pattern, known := fileTypes[name]
		if !known {
			return nil, fmt.Errorf("unknown file type %q; see --type-list, or use --glob", name)
		}
		globs = append(globs, pattern)
	}
	_, err := glob.Compile(globs)
	return globs, err
}
