package tree

import (
	"os"
	"path/filepath"
	"testing"
)

func must(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func tempDir(t testing.TB) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return dir
}

func write(t testing.TB, root, rel, content string) {
	t.Helper()
	path := filepath.Join(root, rel)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

func newCache(t testing.TB, watch bool) *Cache {
	cache := NewCache(watch)
	t.Cleanup(cache.Close)
	return cache
}

func snap(t testing.TB, cache *Cache, root string) Snapshot {
	snapshot, err := cache.Snapshot(t.Context(), nil, root, Options{})
	must(t, err)
	return snapshot
}
