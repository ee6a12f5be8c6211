package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

// fakeRelease has one program, which holds the name of its target.
func fakeRelease(t *testing.T) *release {
	t.Helper()
	r := &release{version: "v1.2.3", root: t.TempDir(), out: filepath.Join(t.TempDir(), "dist"), targets: []string{"linux/arm64", "windows/amd64"}}
	if err := os.CopyFS(r.root, fstest.MapFS{"LICENSE": {}, "README.md": {}, "docs/tools.md": {Data: []byte("tools")}, "go.mod": {}}); err != nil {
		t.Fatal(err)
	}
	r.compile = func(_ context.Context, target, dir string) error {
		return os.WriteFile(filepath.Join(dir, "rr-mcp"), []byte(target), 0o600)
	}
	return r
}

func TestArchivesAndChecksums(t *testing.T) {
	r := fakeRelease(t)
	if err := r.build(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	read := func(name string) []byte { return must.Get(os.ReadFile(filepath.Join(r.out, name))) }
	const linux, windows = "rapidread_1.2.3_linux_arm64", "rapidread_1.2.3_windows_amd64"
	tarball, zipFile := read(linux+".tar.gz"), read(windows+".zip")

	var got []string
	archive := tar.NewReader(must.Get(gzip.NewReader(bytes.NewReader(tarball))))
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		got = append(got, fmt.Sprintf("%s %o %s", header.Name, header.Mode, must.Get(io.ReadAll(archive))))
	}
	want := []string{linux + "/rr-mcp 755 linux/arm64", linux + "/LICENSE 644 ", linux + "/README.md 644 ", linux + "/docs/tools.md 644 tools"}
	if !slices.Equal(got, want) {
		t.Errorf("the tar holds %q", got)
	}
	if program := must.Get(fs.ReadFile(must.Get(zip.NewReader(bytes.NewReader(zipFile), int64(len(zipFile)))), windows+"/rr-mcp")); string(program) != "windows/amd64" {
		t.Errorf("the zip's program holds %q", program)
	}

	checksums := fmt.Sprintf("%x  %s.tar.gz\n%x  %s.zip\n", sha256.Sum256(tarball), linux, sha256.Sum256(zipFile), windows)
	for range 2 {
		if got := string(read(checksumsName)); got != checksums {
			t.Errorf("checksums:\n%swant:\n%s", got, checksums)
		}
		if err := r.build(t.Context(), io.Discard); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAFailedReleaseHasNoChecksums(t *testing.T) {
	for want, spoil := range map[string]func(*release){
		"such as v1.2.3":      func(r *release) { r.version = "1.2 -X main.x=y" },
		"choose among":        func(r *release) { r.targets = []string{"plan9/mips"} },
		"there is no LICENSE": func(r *release) { r.root = t.TempDir() },
		"linux/arm64: broken": func(r *release) {
			r.compile = func(context.Context, string, string) error { return errors.New("broken") }
		},
	} {
		r := fakeRelease(t)
		spoil(r)
		if err := r.build(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if _, err := os.Stat(filepath.Join(r.out, checksumsName)); err == nil {
			t.Errorf("%s: checksums were written", want)
		}
	}
}
