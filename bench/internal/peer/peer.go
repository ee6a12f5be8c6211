// Package peer finds the programs that Rapidread is compared with, and puts a question to each in
// the way that suits it best.
package peer

import (
	"context"
	"fmt"
	"io"
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/bench/internal/proc"
)

// The peers, by the names of their programs.
const (
	Ripgrep = "rg"
	Ugrep   = "ugrep"
	Grep    = "grep"
	Csearch = "csearch"
	Cindex  = "cindex"
	DuckDB  = "duckdb"
	Sed     = "sed"
	Wc      = "wc"
	Cat     = "cat"
)

// All lists every peer. Of those that answer a question, the first is the one to be believed.
var All = []string{Ripgrep, Ugrep, Grep, Csearch, Cindex, DuckDB, Sed, Wc, Cat}

// A Peer is an installed program.
type Peer struct {
	Name    string
	Version string // "" if it does not say
	// FileFlags are the flags with which it read one large file fastest.
	FileFlags []string

	path string
}

// A Set holds the peers that were found, in the order of All.
type Set []*Peer

var versionNumber = regexp.MustCompile(`[0-9]+(\.[0-9]+)+`)

// Find looks for the named peers on PATH.
func Find(ctx context.Context, names []string) (found Set, missing []string, err error) {
	for _, name := range names {
		if !slices.Contains(All, name) {
			return nil, nil, fmt.Errorf("unknown peer %q; the peers are %s", name, strings.Join(All, ", "))
		}
	}
	for _, name := range All {
		if !slices.Contains(names, name) {
			continue
		}
		path, err := exec.LookPath(name)
		if err != nil {
			missing = append(missing, name)
			continue
		}
		p := &Peer{Name: name, path: path}
		out, _, _ := p.Command("--version").Output(ctx) // not all know the flag
		p.Version = string(versionNumber.Find(out))
		found = append(found, p)
	}
	return found, missing, nil
}

// Only returns those of the named peers that were found.
func (s Set) Only(names ...string) Set {
	return slices.DeleteFunc(slices.Clone(s), func(p *Peer) bool { return !slices.Contains(names, p.Name) })
}

// Greps returns the peers that search a file without an index.
func (s Set) Greps() Set { return s.Only(Ripgrep, Ugrep, Grep) }

// Command runs the peer in the C locale, where the classic tools are fastest.
func (p *Peer) Command(args ...string) proc.Command {
	return proc.Command{Path: p.path, Args: args, Env: []string{"LC_ALL=C"}}
}

// SQL runs a query in DuckDB, which uses every core, and prints rows of tab-separated values.
func (p *Peer) SQL(query string) proc.Command {
	return p.Command("-no-init", "-batch", "-noheader", "-list", "-separator", "\t", "-c", query)
}

// Tune times the peers that can either map or read a file, and keeps the faster way for each.
func (s Set) Tune(ctx context.Context, q Query) error {
	ways := map[string][][]string{
		Ripgrep: {{"--mmap"}, {"--no-mmap"}},
		Ugrep:   {nil, {"--mmap=17179869184"}}, // with no size, it maps only small files
	}
	for _, p := range s {
		best, least := p.FileFlags, time.Duration(math.MaxInt64)
		for _, flags := range slices.Repeat(ways[p.Name], 2) {
			p.FileFlags = flags
			usage, err := p.Search(q).Run(ctx, io.Discard)
			if err != nil {
				return err
			}
			if usage.Elapsed < least {
				best, least = flags, usage.Elapsed
			}
		}
		p.FileFlags = best
	}
	return nil
}

// First returns a set of just the first peer, if there is one.
func (s Set) First() Set { return s[:min(len(s), 1)] }
