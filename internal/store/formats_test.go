package store_test

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/store"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestNewerFormatIsLeftAlone(t *testing.T) {
	s := newSite(t)
	write("a.log", logText(0, 300))
	write("b.log", logText(0, 300))
	s.build("a.log")
	manifest := files(s.state, "manifest")[0]
	content := must.Get(os.ReadFile(manifest))
	content[4] = 99
	check(os.WriteFile(manifest, content, 0o600))
	write(filepath.Join(s.Dir(), "v99-f-1-2", "manifest"), "anything")
	before := files(s.state, "")

	fresh := s.open(store.Options{StateDir: s.state, MaxBytes: 1})
	if stats := s.findsLine(fresh, "a.log", 7); stats.Index != "none" {
		t.Errorf("%+v", stats)
	}
	if _, err := fresh.Build(t.Context(), "a.log", nil); err == nil || !strings.Contains(err.Error(), "newer format") {
		t.Errorf("a build over it: %v", err)
	}
	must.Get(fresh.Verify(t.Context(), "a.log", nil))
	must.Get(fresh.Build(t.Context(), "b.log", nil))
	must.Get(fresh.Remove("b.log"))
	s.hasNoLitter()
	if after := files(s.state, ""); !slices.Equal(after, before) || !bytes.Equal(must.Get(os.ReadFile(manifest)), content) {
		t.Errorf("the files changed from %v to %v", before, after)
	}
}

func TestBuildLeavesAnOlderFormatToItsRelease(t *testing.T) {
	fixture := must.Get(filepath.Abs(filepath.Join("..", "..", "testdata", "index-v1")))
	s := newSite(t)
	dir := must.Get(os.Getwd())
	check(os.CopyFS(dir, os.DirFS(filepath.Join(fixture, "sources"))))
	check(s.Transplant(filepath.Join(fixture, "log"), dir))
	older := files(s.state, "")
	s.build("app.log")
	now := files(s.state, "")
	if slices.ContainsFunc(older, func(f string) bool { return !slices.Contains(now, f) }) || len(files(s.state, "manifest")) != 2 {
		t.Errorf("%v became %v", older, now)
	}
	must.Get(s.Remove("app.log"))
	if left := files(s.state, "manifest"); len(left) > 0 {
		t.Errorf("Remove left %v", left)
	}
}

func TestPanicFailsOneBackgroundBuild(t *testing.T) {
	s := newSite(t)
	write("a.log", logText(0, 300))
	var logged bytes.Buffer
	panicky := s.open(store.Options{StateDir: s.state, Logger: slog.New(slog.NewTextHandler(&logged, nil))})
	panicky.UseDisk(0).PanicOnce()
	check(panicky.Start("a.log"))
	panicky.Drain()
	if !strings.Contains(logged.String(), "a broken disk") {
		t.Errorf("the log has %q", logged.String())
	}
	check(panicky.Start("a.log"))
	s.await(panicky, "a.log", "full")
}
