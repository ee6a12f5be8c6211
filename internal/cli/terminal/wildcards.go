package terminal

import (
	"path/filepath"
	"runtime"
	"strings"
)

// ExpandWildcards replaces each path that holds * or ? with the names that it matches, on Windows,
// whose shells leave that to the program. A path that matches nothing stays, to be reported as missing.
func ExpandWildcards(paths []string) []string {
	if runtime.GOOS != "windows" {
		return paths
	}
	var expanded []string
	for _, path := range paths {
		volume := filepath.VolumeName(path)
		var names []string
		if rest := path[len(volume):]; strings.ContainsAny(rest, "*?") {
			names, _ = filepath.Glob(volume + windowsPattern(rest)) // windowsPattern leaves no syntax to get wrong
		}
		if len(names) == 0 {
			names = []string{path}
		}
		expanded = append(expanded, names...)
	}
	return expanded
}

// windowsPattern spells a path for filepath.Glob so that, as in Windows' own commands, brackets are
// plain characters and a name with a wildcard matches in any case.
func windowsPattern(path string) string {
	names := strings.Split(filepath.ToSlash(path), "/")
	for i, name := range names {
		var pattern strings.Builder
		for _, r := range name {
			lower, upper := strings.ToLower(string(r)), strings.ToUpper(string(r))
			switch {
			case r == '[':
				pattern.WriteString("[[]")
			case lower != upper && strings.ContainsAny(name, "*?["):
				pattern.WriteString("[" + lower + upper + "]")
			default:
				pattern.WriteRune(r)
			}
		}
		names[i] = pattern.String()
	}
	return filepath.FromSlash(strings.Join(names, "/"))
}
