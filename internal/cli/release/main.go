// Command release builds the archives of a release, and their checksums. See docs/releasing.md.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

const (
	module        = "github.com/rapidread/rapidread"
	checksumsName = "checksums.txt"
)

var (
	allTargets      = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
	semanticVersion = regexp.MustCompile(`^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$`)
)

// A release is a version of the module at root, to be built for targets into the directory out.
type release struct {
	version, root, out string
	targets            []string
	// compile puts a target's programs into dir.
	compile func(ctx context.Context, target, dir string) error
}

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	r := &release{}
	r.compile = r.goBuild
	cmd := &cobra.Command{
		Use:           "release VERSION",
		Short:         "Build the archives of a release, and their checksums",
		Example:       "  go run ./internal/cli/release v1.2.3",
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			r.version = strings.Join(args, " ")
			root, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
			if err != nil {
				return fmt.Errorf("find the module: %w; run this inside a Rapidread checkout", err)
			}
			r.root = strings.TrimSpace(string(root))
			return r.build(ctx, cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&r.out, "out", "dist", "the `directory` for the archives")
	cmd.Flags().StringSliceVar(&r.targets, "targets", allTargets, "the `systems` to build for")
	if err := cmd.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		return 1
	}
	return 0
}

func (r *release) check() error {
	if !semanticVersion.MatchString(r.version) {
		return fmt.Errorf("the version is %q; give one such as v1.2.3 or v1.2.3-rc.1", r.version)
	}
	if len(r.targets) == 0 || slices.ContainsFunc(r.targets, func(t string) bool { return !slices.Contains(allTargets, t) }) {
		return fmt.Errorf("--targets is %q; choose among %s", strings.Join(r.targets, ","), strings.Join(allTargets, ", "))
	}
	return nil
}

// build prints the path of each file that it writes. The checksums come last, so they mark a whole release.
func (r *release) build(ctx context.Context, w io.Writer) error {
	if err := r.check(); err != nil {
		return err
	}
	checksumsPath := filepath.Join(r.out, checksumsName)
	if err := errors.Join(os.MkdirAll(r.out, 0o755), os.RemoveAll(checksumsPath)); err != nil {
		return err
	}
	var checksums []byte
	for _, target := range r.targets {
		name, archive, err := r.archive(ctx, target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		path := filepath.Join(r.out, name)
		if err := os.WriteFile(path, archive, 0o644); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Fprintln(w, path)
	}
	if err := os.WriteFile(checksumsPath, checksums, 0o644); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w, checksumsPath)
	return err
}

func (r *release) archive(ctx context.Context, target string) (name string, archive []byte, err error) {
	dir, err := os.MkdirTemp("", "rapidread-release-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(dir)
	if err := r.compile(ctx, target, dir); err != nil {
		return "", nil, err
	}
	programs, err1 := collect(os.DirFS(dir), 0o755, "*")
	manual, err2 := collect(os.DirFS(r.root), 0o644, "LICENSE", "README.md", "docs/*.*")
	if err := errors.Join(err1, err2); err != nil {
		return "", nil, err
	}
	top := "rapidread_" + strings.TrimPrefix(r.version, "v") + "_" + strings.ReplaceAll(target, "/", "_")
	pack, suffix := tarGzip, ".tar.gz"
	if strings.HasPrefix(target, "windows/") {
		pack, suffix = zipped, ".zip"
	}
	archive, err = pack(top, append(programs, manual...))
	return top + suffix, archive, err
}

// goBuild sets all that could make the programs depend on who built them, or where.
func (r *release) goBuild(ctx context.Context, target, dir string) error {
	system, arch, _ := strings.Cut(target, "/")
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false",
		"-ldflags=-s -w -X "+module+"/internal/base/version.Version="+r.version, "-o", dir+string(filepath.Separator), "./cmd/...")
	cmd.Dir = r.root
	cmd.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
}
