package workspace

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	separator = string(filepath.Separator)
	onWindows = runtime.GOOS == "windows"

	// IndexDirName is the directory that holds indexes. Nothing in one is ever served.
	IndexDirName = ".rr-index"
)

// Protected reports whether a path without links is a system directory, which is never a root.
func Protected(resolved string) bool {
	dirs := []string{"/", "/bin", "/sbin", "/usr", "/etc", "/var", "/tmp"}
	if onWindows {
		system := os.Getenv("SystemRoot")
		dirs = []string{filepath.VolumeName(system) + separator, system, filepath.Join(system, "System32")}
	}
	return slices.ContainsFunc(dirs, func(dir string) bool { return leadsTo(dir, resolved) })
}

// isHome reports whether a path without links is the user's home directory.
func isHome(resolved string) bool {
	home, err := os.UserHomeDir()
	return err == nil && leadsTo(home, resolved)
}

// leadsTo allows for links, as /bin is on Debian and /tmp on macOS, and for volumes that ignore case.
func leadsTo(dir, resolved string) bool {
	if samePath(filepath.Clean(dir), resolved) {
		return true
	}
	target, err := filepath.EvalSymlinks(dir)
	if err != nil || !strings.EqualFold(target, resolved) {
		return false
	}
	a, _ := os.Stat(target) // nil on failure, which is the same as no file
	b, _ := os.Stat(resolved)
	return os.SameFile(a, b)
}

func samePath(a, b string) bool { return a == b || onWindows && strings.EqualFold(a, b) }

// below returns path relative to dir, "" for dir itself. Both are clean and absolute.
func below(dir, path string) (rel string, ok bool) {
	if dir == "" || len(path) < len(dir) || !samePath(dir, path[:len(dir)]) {
		return "", false
	}
	rel = path[len(dir):]
	if rel == "" || strings.HasSuffix(dir, separator) {
		return rel, true
	}
	return strings.CutPrefix(rel, separator)
}

// Within reports whether path is dir or lies below it.
func Within(dir, path string) bool {
	_, ok := below(dir, path)
	return ok
}

// expandHome does what no shell has done for a path from a configuration file or a model.
func expandHome(path string) string {
	if path != "~" && !strings.HasPrefix(path, "~/") && !strings.HasPrefix(path, "~"+separator) {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return path
	}
	return home + path[1:]
}

// rooted reports whether path ignores the directory it is tried against. On Windows that holds
// for \logs too.
func rooted(path string) bool {
	return filepath.VolumeName(path) != "" || path != "" && os.IsPathSeparator(path[0])
}

// Absolute anchors path at base, without regard to links.
func Absolute(base, path string) string {
	switch {
	case !rooted(path):
		return filepath.Join(base, path)
	case filepath.VolumeName(path) == "":
		return filepath.Clean(filepath.VolumeName(base) + path)
	}
	return filepath.Clean(path)
}
