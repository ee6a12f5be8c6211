// Package product builds Rapidread's commands and runs them as a user would, but cut off from the
// user's own indexes and settings.
package product

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rapidread/rapidread/bench/internal/proc"
)

const module = "github.com/rapidread/rapidread"

// Binaries is a directory that holds rr-mcp, rr-index and rr-grep.
type Binaries string

// Build compiles the commands of the checkout that holds the current directory into dir.
func Build(ctx context.Context, dir string) (Binaries, error) {
	if _, _, err := buildCommand("", dir).Output(ctx); err != nil {
		return "", fmt.Errorf("%w\nrun this inside a Rapidread checkout, or pass --bin", err)
	}
	return Find(dir)
}

// buildCommand leaves git's state out of the programs, so that equal sources give equal ones.
func buildCommand(source, dir string) proc.Command {
	return proc.Command{Path: "go", Dir: source, Args: []string{"build", "-buildvcs=false", "-o", dir + string(filepath.Separator), module + "/cmd/..."}}
}

// Find checks that dir holds the commands.
func Find(dir string) (Binaries, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for _, name := range []string{"rr-mcp", "rr-index", "rr-grep"} {
		if _, err := exec.LookPath(filepath.Join(dir, name)); err != nil {
			return "", fmt.Errorf("%s has no program %s; `go build -o %[1]s/ ./cmd/...` puts it there", dir, name)
		}
	}
	return Binaries(dir), nil
}

// A Sandbox is a home and a state directory in which the commands know only of each other's indexes.
type Sandbox struct {
	bin Binaries
	dir string
}

// NewSandbox makes an empty sandbox below parent.
func (b Binaries) NewSandbox(parent string) (*Sandbox, error) {
	dir, err := os.MkdirTemp(parent, "sandbox-")
	if err != nil {
		return nil, err
	}
	s := &Sandbox{bin: b, dir: dir}
	return s, s.Clear()
}

// StateDir returns the directory below which the indexes lie.
func (s *Sandbox) StateDir() string { return filepath.Join(s.dir, "state") }

// Clear removes all indexes.
func (s *Sandbox) Clear() error {
	if err := os.RemoveAll(s.StateDir()); err != nil {
		return err
	}
	return os.Mkdir(s.StateDir(), 0o700)
}

func (s *Sandbox) command(name string, args ...string) proc.Command {
	home := filepath.Join(s.dir, "home")
	return proc.Command{
		Path: filepath.Join(string(s.bin), name),
		Args: append([]string{"--state-dir", s.StateDir()}, args...),
		Dir:  s.dir,
		// Between them, the first three decide os.UserCacheDir on every system.
		Env: []string{"HOME=" + home, "XDG_CACHE_HOME=" + home, "LocalAppData=" + home, "RR_WORKSPACE=", "RR_STATE_DIR=", "RR_TOKEN="},
	}
}

// Index runs rr-index.
func (s *Sandbox) Index(ctx context.Context, path string, flags ...string) (proc.Usage, error) {
	_, usage, err := s.command("rr-index", append(flags, path)...).Output(ctx)
	return usage, err
}

// Grep returns the rr-grep command with those arguments.
func (s *Sandbox) Grep(args ...string) proc.Command {
	c := s.command("rr-grep", args...)
	c.Greps = true
	return c
}

// IndexBytes adds up the files in the state directory, rather than trust the product's own account.
func (s *Sandbox) IndexBytes() (int64, error) {
	var total int64
	err := filepath.WalkDir(s.StateDir(), func(_ string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		info, err := d.Info()
		if err == nil {
			total += info.Size()
		}
		return err
	})
	return total, err
}

// CheckoutDir returns the top of the checkout that holds the current directory.
func CheckoutDir(ctx context.Context) (string, error) {
	out, _, err := proc.Command{Path: "go", Args: []string{"list", "-m", "-f", "{{.Dir}}", module}}.Output(ctx)
	return strings.TrimSpace(string(out)), err
}
