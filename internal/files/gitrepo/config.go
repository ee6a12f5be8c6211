package gitrepo

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/gcfg"
)

// maxIncludes bounds the files that one lookup includes, and so ends a cycle.
const maxIncludes = 32

// GlobalExcludes returns the contents of the file that core.excludesFile names, which by default is
// git/ignore in the user's configuration directory.
func (r Repo) GlobalExcludes() []byte {
	home := os.Getenv("HOME") // git prefers it on Windows too
	if home == "" {
		home, _ = os.UserHomeDir()
	}
	userDir := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	l := lookup{repo: r, home: home, section: "core", key: "excludesfile", value: filepath.Join(userDir, "git", "ignore")}
	if skip, _ := strconv.ParseBool(os.Getenv("GIT_CONFIG_NOSYSTEM")); !skip {
		l.read(cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	if global, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		l.read(global)
	} else {
		l.read(filepath.Join(userDir, "git", "config"))
		l.read(filepath.Join(home, ".gitconfig"))
	}
	if r.common != "" {
		l.read(filepath.Join(r.common, "config"))
		l.read(filepath.Join(r.gitDir, "config.worktree"))
	}
	return ReadFile(l.path(r.workTree, l.value))
}

// hashBytes returns the length of the repository's object names.
func (r Repo) hashBytes() int {
	l := lookup{repo: r, section: "extensions", key: "objectformat"}
	l.read(filepath.Join(r.common, "config"))
	if strings.EqualFold(l.value, "sha256") {
		return 32
	}
	return 20
}

// A lookup finds the last value of one key in a series of configuration files.
type lookup struct {
	repo         Repo
	home         string
	section, key string // in lower case
	value        string
	includes     int
}

func (l *lookup) read(file string) {
	text := bytes.TrimPrefix(ReadFile(file), []byte("\uFEFF"))
	// Every search reads these files, and few of them need parsing.
	if lower := bytes.ToLower(text); !bytes.Contains(lower, []byte(l.key)) && !bytes.Contains(lower, []byte("[include")) {
		return
	}
	// What precedes a syntax error still counts.
	_ = gcfg.ReadWithCallback(bytes.NewReader(text), func(section, subsection, key, value string, _ bool) error {
		section, key = strings.ToLower(section), strings.ToLower(key)
		switch {
		case section == l.section && subsection == "" && key == l.key:
			l.value = value
		case key != "path" || l.includes == maxIncludes:
		case section == "include", section == "includeif" && l.holds(subsection, filepath.Dir(file)):
			l.includes++
			l.read(l.path(filepath.Dir(file), value))
		}
		return nil
	})
}

// path resolves a value that names a file.
func (l *lookup) path(dir, value string) string {
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		return filepath.Join(l.home, rest)
	}
	return pointedTo(dir, value)
}

// holds evaluates the condition of an includeIf section in a file in dir.
func (l *lookup) holds(condition, dir string) bool {
	kind, pattern, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	var subject string
	switch {
	case l.repo.gitDir == "":
		return false
	case kind == "onbranch":
		subject = strings.TrimPrefix(strings.TrimSpace(string(ReadFile(filepath.Join(l.repo.gitDir, "HEAD")))), "ref: refs/heads/")
	case kind != "gitdir" && kind != "gitdir/i":
		return false
	case strings.HasPrefix(pattern, "~/") || strings.HasPrefix(pattern, "./") || filepath.IsAbs(pattern):
		subject, pattern = filepath.ToSlash(l.repo.gitDir), filepath.ToSlash(l.path(dir, pattern))
	default:
		subject, pattern = filepath.ToSlash(l.repo.gitDir), "**/"+pattern
	}
	if kind == "gitdir/i" {
		subject, pattern = strings.ToLower(subject), strings.ToLower(pattern)
	}
	matched, _ := doublestar.Match(pattern, subject) // a malformed pattern matches nothing
	return matched
}
