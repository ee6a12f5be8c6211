package cursor

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

func TestRelocate(t *testing.T) {
	content := []byte("first\n" + strings.Repeat("a line of the log\n", 1000))
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write(content)
	_ = w.Close()
	write := func(path string, b []byte) error { return os.WriteFile(path, b, 0o600) }
	other := []byte("other\n")

	for _, c := range []struct {
		name   string
		change func(path string) error
		want   string // "" if the file is gone
	}{
		{"grown", func(p string) error { return write(p, append(content, other...)) }, "app.log"},
		{"rotated", func(p string) error { return errors.Join(os.Rename(p, p+".1"), write(p, other)) }, "app.log.1"},
		{"renamed", func(p string) error { return os.Rename(p, filepath.Join(filepath.Dir(p), "kept")) }, "kept"},
		{"copied and truncated", func(p string) error { return errors.Join(write(p+".1", content), write(p, other)) }, "app.log.1"},
		{"compressed", func(p string) error { return errors.Join(write(p+".1.gz", zipped.Bytes()), os.Remove(p)) }, "app.log.1.gz"},
		{"rewritten", func(p string) error { return write(p, bytes.ToUpper(content)) }, ""},
		{"rewritten from the same first line on", func(p string) error { return write(p, bytes.ReplaceAll(content, []byte("log"), []byte("LOG"))) }, ""},
		{"rewritten in the first line alone", func(p string) error { return write(p, append([]byte("other"), content[5:]...)) }, ""},
		{"truncated", func(p string) error { return os.Truncate(p, 100) }, ""},
		{"removed", os.Remove, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "app.log")
			if err := write(path, content); err != nil {
				t.Fatal(err)
			}
			mark := markFile(t, path, 9000)
			if err := c.change(path); err != nil {
				t.Fatal(err)
			}
			text, err := Relocate(nil, path, mark, source.Options{})
			if err != nil {
				if c.want != "" || fault.HintOf(err) != fault.FileChanged {
					t.Fatal(err)
				}
				return
			}
			defer text.Close()
			if got := filepath.Base(text.Path()); got != c.want {
				t.Errorf("found %s, want %q", got, c.want)
			}
		})
	}
}

func markFile(t *testing.T, path string, offset int64) Mark {
	t.Helper()
	f, err := osfile.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	text, err := source.New(f, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer text.Close()
	mark, err := MarkAt(text, offset)
	if err != nil {
		t.Fatal(err)
	}
	return mark
}
