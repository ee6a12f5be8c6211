package peer

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rapidread/rapidread/bench/internal/proc"
)

// A Query is a search that every grep can make. Literals ignore case, and regexps heed it.
type Query struct {
	Path  string
	Terms []string // any one must match
	Regex bool
	Count bool // else numbered lines
	Limit int  // stop after this many lines, if set
	Tree  bool
	Gzip  bool
	Cold  bool // the file is not in the page cache
	// CsearchIndex is the file that cindex wrote.
	CsearchIndex string
}

// Pattern returns the terms as one, and whether that is a regexp.
func (q Query) Pattern() (pattern string, regex bool) {
	if len(q.Terms) == 1 {
		return q.Terms[0], q.Regex
	}
	return q.regexp(), true
}

func (q Query) regexp() string {
	terms := slices.Clone(q.Terms)
	if !q.Regex {
		for i, term := range terms {
			terms[i] = regexp.QuoteMeta(term)
		}
	}
	return strings.Join(terms, "|")
}

// Flags returns the arguments that rr-grep and the greps have in common.
func (q Query) Flags() []string {
	args := []string{"-n"}
	if q.Count {
		args = []string{"-c"}
	}
	if !q.Regex {
		args = append(args, "-F")
		// Folding slows a grep down even where there is no letter to fold.
		if all := strings.Join(q.Terms, ""); strings.ToLower(all) != strings.ToUpper(all) {
			args = append(args, "-i")
		}
	}
	if q.Limit > 0 {
		args = append(args, "-m", strconv.Itoa(q.Limit))
	}
	for _, term := range q.Terms {
		args = append(args, "-e", term)
	}
	return append(args, q.Path)
}

// Search returns the command with which a grep, or csearch, answers q.
func (p *Peer) Search(q Query) proc.Command {
	if p.Name == Csearch {
		return p.csearch(q)
	}
	var args []string
	switch {
	case q.Tree:
		args = p.treeFlags(q.Path)
	case q.Gzip:
		args = []string{"-a", "-z"}
	case q.Cold: // page faults fetch less at a time than reads do
		args = []string{"-a"}
		if p.Name == Ripgrep {
			args = append(args, "--no-mmap")
		}
	default:
		args = append([]string{"-a"}, p.FileFlags...)
	}
	if p.Name == Ripgrep {
		args = append(args, "--no-config")
	}
	if p.Name == Grep && q.Regex {
		args = append(args, "-E")
	}
	c := p.Command(append(args, q.Flags()...)...)
	c.Greps = true
	if all := strings.Join(q.Terms, ""); utf8.RuneCountInString(all) != len(all) && strings.ToLower(all) != strings.ToUpper(all) {
		c.Env = []string{"LC_ALL=C.UTF-8"} // the C locale folds only ASCII
	}
	return c
}

// treeFlags selects the files that Rapidread does, as nearly as the peer can.
func (p *Peer) treeFlags(root string) []string {
	flags := map[string][]string{Ripgrep: {"--hidden"}, Ugrep: {"-r", "-I", "--hidden"}, Grep: {"-r", "-I"}}[p.Name]
	for _, hidden := range []string{".git", ".rr-index"} {
		if _, err := os.Lstat(filepath.Join(root, hidden)); err != nil {
			continue
		}
		if p.Name == Ripgrep {
			flags = append(flags, "--glob=!"+hidden)
		} else {
			flags = append(flags, "--exclude-dir="+hidden)
		}
		if p.Name == Ugrep && hidden == ".git" {
			flags = append(flags, "--ignore-files")
		}
	}
	return flags
}

// ListFiles returns the command with which ripgrep lists the files that it searches, each ended by a NUL.
func (p *Peer) ListFiles(root string) proc.Command {
	return p.Command(append(p.treeFlags(root), "--no-config", "--files", "--null", root)...)
}

func (p *Peer) csearch(q Query) proc.Command {
	c := p.Command("-n", "-i="+strconv.FormatBool(!q.Regex), "--", q.regexp())
	c.Env, c.Greps = append(c.Env, "CSEARCHINDEX="+q.CsearchIndex), true
	return c
}

// BuildIndex returns the command with which cindex indexes root afresh.
func (p *Peer) BuildIndex(root, index string) proc.Command {
	c := p.Command("-reset", root)
	c.Env = append(c.Env, "CSEARCHINDEX="+index)
	return c
}
