package grep

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/remote"
)

const (
	stdinArgument = "-"
	stdinName     = "<stdin>"
)

// A target is one PATH argument.
type target struct {
	path string      // as given; "" for the current directory when none was
	info fs.FileInfo // nil for standard input, and if it could not be examined
	// members is set if it is an archive, or a directory in one. It is the prefix of its members' paths.
	members string
}

func targetsOf(paths []string, piped bool) []target {
	switch {
	case len(paths) == 0 && piped:
		return []target{{path: stdinArgument}}
	case len(paths) == 0:
		info, _ := os.Stat(".") // the search reports what is wrong
		return []target{{info: info}}
	}
	targets := make([]target, len(paths))
	for i, path := range paths {
		if targets[i].path = path; path != stdinArgument {
			targets[i].info, _ = os.Stat(path)
			targets[i].members = targets[i].membersPrefix()
		}
	}
	return targets
}

func (t target) isDir() bool { return t.info != nil && t.info.IsDir() || t.members != "" }

func (t target) isRemote() bool { return remote.Serves(t.path, "") }

// membersPrefix returns "" unless t has members. The search reports whatever else is wrong.
func (t target) membersPrefix() string {
	if t.isDir() || t.isStream() {
		return ""
	}
	stored, _, err := archive.OpenPath(nil, t.path, source.Options{})
	if errors.Is(err, archive.ErrDirectory) {
		return t.path
	}
	if err != nil {
		return ""
	}
	defer stored.Close()
	if archive.IsFile(stored) {
		return t.path + archive.DirSuffix
	}
	return ""
}

// isStream reports whether t can be read only once, like the pipe that the shell makes of <(command).
func (t target) isStream() bool {
	return t.path == stdinArgument || t.path == "/dev/stdin" ||
		t.info != nil && !t.info.IsDir() && !t.info.Mode().IsRegular()
}

func (t target) name() string {
	switch t.path {
	case stdinArgument:
		return stdinName
	case "":
		return "."
	}
	return t.path
}

// A speller rewrites the engine's paths to begin with a target as it was given.
type speller func(found string) string

func (t target) speller() speller {
	if t.isRemote() {
		return func(found string) string { return found }
	}
	if !t.isDir() {
		return func(string) string { return t.name() }
	}
	given := cmp.Or(t.members, t.path)
	if given != "" && !os.IsPathSeparator(given[len(given)-1]) {
		given += string(filepath.Separator)
	}
	logical, _ := os.Getwd()
	cwd, _ := filepath.EvalSymlinks(logical)
	root, _ := filepath.EvalSymlinks(workspace.Absolute(cwd, t.path))
	if dir, err := archive.Resolve(nil, t.members); t.members != "" && err == nil {
		root = dir.Real
	}
	usual := (*workspace.Workspace)(nil).Display(root) + string(filepath.Separator)
	return func(found string) string {
		if below, ok := strings.CutPrefix(found, usual); ok {
			return given + below
		}
		if root == cwd && !filepath.IsAbs(found) {
			return given + found
		}
		for _, from := range [][2]string{{cwd, root}, {cwd, workspace.Absolute(cwd, t.path)}, {logical, workspace.Absolute(logical, t.path)}} {
			prefix := strings.TrimSuffix(from[1], string(filepath.Separator)) + string(filepath.Separator)
			if below, ok := strings.CutPrefix(workspace.Absolute(from[0], found), prefix); ok {
				return given + below
			}
		}
		return found
	}
}
