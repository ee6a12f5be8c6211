package cursor_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/mcp/tools"
	"github.com/rapidread/rapidread/internal/store"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

const fixtures = "../../../testdata/cursors-v1"

// moved points a token at another directory, and leaves its other fields as they are.
func moved(token, from, to string, join func(...string) string) string {
	field := func(s string) []byte { return append(binary.AppendUvarint(nil, uint64(len(s))), s...) }
	b := must.Get(base64.RawURLEncoding.DecodeString(strings.TrimSpace(token)))
	b = bytes.Replace(b[:len(b)-4], field(from+"/app.log"), field(join(to, "app.log")), 1)
	b = bytes.Replace(b, field(from), field(to), 1)
	return base64.RawURLEncoding.EncodeToString(binary.LittleEndian.AppendUint32(b, uint32(xxh3.Hash(b))))
}

func openTools(t *testing.T, dir string) *tools.Set {
	set := must.Get(tools.Open(tools.Options{
		Workspace: workspace.Config{WorkDir: dir}, Index: store.Options{StateDir: t.TempDir()},
		MaxResponseBytes: 1 << 20, MaxReadLines: 10, MaxSearchResults: 10, Log: slog.Default(),
	}))
	t.Cleanup(set.Close)
	return set
}

// The cursors were made in /logs, when app.log had the first four of its five lines.
func TestCursorsOfVersion1StillWork(t *testing.T) {
	dir := must.Get(filepath.EvalSymlinks(t.TempDir()))
	if err := os.CopyFS(dir, os.DirFS(fixtures)); err != nil {
		t.Fatal(err)
	}
	set := openTools(t, dir)
	for _, c := range []struct {
		kind, tool string
		want       []string
	}{
		{"bytes", "rr.read_next", []string{`"file_changed"`, `"expected_size":141`, `"expected_mtime_ns":1772377200000000000`}},
		{"follow", "rr.follow", []string{`"path":"app.log"`, `"content":"5|2026-03-01T14:05:05Z ERROR fifth"`}},
		{"search", "rr.search", []string{`"matches":[{"path":"app.log","line":4,`, `"line":5,`, `"has_more":false`}},
		{"search-by-time", "rr.search", []string{`"matches":[{"path":"app.log","line":2,`, `"has_more":false`}},
		{"list", "read", []string{`"entries":[{"name":"bytes.cursor"`}},
	} {
		token := string(must.Get(os.ReadFile(filepath.Join(fixtures, c.kind+".cursor"))))
		arguments := fmt.Sprintf(`{"cursor":%q}`, moved(token, "/logs", dir, filepath.Join))
		reply := set.Call(t.Context(), tools.Call{Name: c.tool, Arguments: arguments})
		reply.Release()
		for _, want := range c.want {
			if !strings.Contains(reply.Text, want) {
				t.Errorf("%s: no %s in %s", c.kind, want, reply.Text)
			}
		}
	}
}
