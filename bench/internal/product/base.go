package product

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rapidread/rapidread/bench/internal/proc"
)

// Base returns the programs to compare a change with. The name is a directory that holds them, or
// a commit of the checkout, which is built once and then kept below cache.
func Base(ctx context.Context, name, cache string) (Binaries, error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return Find(name)
	}
	commit, err := Commit(ctx, name)
	if err != nil {
		return "", err
	}
	kept := filepath.Join(cache, "base-"+commit+"-"+runtime.Version())
	if bin, err := Find(kept); err == nil {
		return bin, nil
	}
	temp, err := os.MkdirTemp(cache, "making-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(temp)
	source, built := filepath.Join(temp, "source"), filepath.Join(temp, "bin")
	if err := export(ctx, commit, source); err != nil {
		return "", err
	}
	if _, _, err := buildCommand(source, built).Output(ctx); err != nil {
		return "", fmt.Errorf("build the base %s: %w", name, err)
	}
	_ = os.Rename(built, kept) // if another run was first, its build serves as well
	return Find(kept)
}

// Commit returns the full hash of a revision of the checkout.
func Commit(ctx context.Context, revision string) (string, error) {
	out, err := git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%q is neither a directory nor a commit of this clone; a shallow clone needs `git fetch --unshallow`", revision)
	}
	return strings.TrimSpace(string(out)), nil
}

// RecordedCommit returns the commit that a file of the checkout names. A rebase or a squash gives
// commits new hashes, so one that is gone is replaced by the commit that last changed the file.
// A shallow clone can't tell which that is.
func RecordedCommit(ctx context.Context, revision, file string) (string, error) {
	commit, missing := Commit(ctx, revision)
	if missing == nil {
		return commit, nil
	}
	if shallow, err := git(ctx, "rev-parse", "--is-shallow-repository"); err != nil || !bytes.HasPrefix(shallow, []byte("false")) {
		return "", missing
	}
	last, err := git(ctx, "log", "-1", "--format=%H", "--", file)
	if err != nil || len(last) == 0 {
		return "", missing
	}
	return strings.TrimSpace(string(last)), nil
}

// export writes a commit's files into dir, and leaves the checkout as it is.
func export(ctx context.Context, commit, dir string) error {
	packed, err := git(ctx, "archive", "--format=zip", "-0", commit)
	if err != nil {
		return err
	}
	files, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return err
	}
	return os.CopyFS(dir, files)
}

func git(ctx context.Context, args ...string) ([]byte, error) {
	checkout, err := CheckoutDir(ctx)
	if err != nil {
		return nil, err
	}
	out, _, err := proc.Command{Path: "git", Args: args, Dir: checkout}.Output(ctx)
	return out, err
}
