package workspace

// JSON cannot carry a file name that is not UTF-8, so results spell its stray bytes as in a URL:
// caf%E9.log. A percent sign in such a name is escaped too. Names that are UTF-8 are never changed,
// and a name is unescaped only if no file has it as it stands.

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// Escape returns path, which is absolute or relative to dir, as valid UTF-8 that Resolve accepts.
// The nil Workspace serves Go programs and terminals, which take any bytes, so it changes nothing.
func (w *Workspace) Escape(dir, path string) string {
	if w == nil || utf8.ValidString(path) {
		return path
	}
	names := strings.Split(path, separator)
	parent := dir
	if rooted(path) {
		parent = ""
	} else {
		parent += separator
	}
	for i, name := range names {
		if !utf8.ValidString(name) {
			names[i] = unusedSpelling(parent, name)
		}
		parent += name + separator
	}
	return strings.Join(names, separator)
}

// unusedSpelling escapes more of name than it must if another file in dir has the shorter spelling.
func unusedSpelling(dir, name string) string {
	for forced := 0; ; forced++ {
		spelling := escapeName(name, forced)
		if _, err := os.Lstat(filepath.Join(dir, spelling)); err != nil || forced == len(name) {
			return spelling
		}
	}
}

// escapeName escapes the first forced bytes of name, and those that need it.
func escapeName(name string, forced int) string {
	var spelling strings.Builder
	for at := 0; at < len(name); {
		r, size := utf8.DecodeRuneInString(name[at:])
		if at < forced || r == '%' || r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&spelling, "%%%02X", name[at])
			size = 1
		} else {
			spelling.WriteString(name[at : at+size])
		}
		at += size
	}
	return spelling.String()
}

// unescapeName accepts only what escapeName can return, so it never yields ".." or a separator.
func unescapeName(spelling string) (name string, ok bool) {
	name, err := url.PathUnescape(spelling)
	ok = err == nil && name != spelling && !utf8.ValidString(name) && !strings.ContainsAny(name, "/\x00"+separator)
	return name, ok
}
