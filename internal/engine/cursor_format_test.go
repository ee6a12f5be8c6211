package engine

import (
	"encoding/base64"
	"encoding/binary"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/read/cursor"
)

// fullRun sets every field that a cursor holds.
func fullRun() *run {
	r := &run{target: workspace.Target{Real: "/var/log/shop"}}
	r.Request = Request{
		Path: "/var/log/shop", Terms: []string{"one", "two"}, Also: []string{"also"}, Without: []string{"not"},
		Patterns: []string{"*.log"}, Excludes: []string{"old"}, Since: "15m", Until: "1m", Timezone: "UTC", Encoding: "utf-8",
		Mode: ModeLines, Order: OrderTime, Regex: true, WholeWord: true, ObeyIgnored: true, Records: true,
		ContextBefore: 1, ContextAfter: 2, MaxPerFile: 3,
	}
	r.now, r.inTree = time.Unix(1772377200, 0), true
	r.at = position{within, "b/app.log", cursor.Mark{ID: osfile.ID{Dev: 4, Ino: 5}, Offset: 600, MtimeNS: 7}, 8, 9}
	r.shown.position = position{stage: after, rel: "a.log"}
	r.spelling, r.names, r.slot, r.passed = "shop", 18, "b/a.log", []osfile.ID{{Dev: 19, Ino: 20}}
	r.shown.instant, r.shown.first = 11, 10
	r.capacity, r.carried = 31, []event{{13, 12, "c.log", 1400, 15, osfile.ID{Dev: 16, Ino: 17}}}
	return r
}

func TestStoredCursorOpens(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stored cursor has a Unix path")
	}
	token, err := os.ReadFile(filepath.Join("..", "..", "testdata", "cursors-v1", "search-fields.cursor"))
	if err != nil {
		t.Fatal(err)
	}
	got, want := new(run), fullRun()
	got.Cursor = strings.TrimSpace(string(token))
	err = got.readCursor()
	if got.Cursor, got.target = "", want.target; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
	}
}

// FuzzCursor adds the checksum to its input, so that it gets past that, and runs the search.
func FuzzCursor(f *testing.F) {
	dir, _ := filepath.EvalSymlinks(f.TempDir())
	for _, name := range []string{"a.log", "b.log"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(strings.Repeat("2026-03-01 14:05:00 hit\n", 5)), 0o600); err != nil {
			f.Fatal(err)
		}
	}
	ws, err := workspace.New(workspace.Config{Roots: []string{dir}, WorkDir: dir})
	engine, _ := New(Options{})
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(engine.Close)
	// The path differs from run to run, so it is left out of the input.
	head := func(inTree bool) []byte {
		w := cursor.NewWriter(cursor.Search)
		w.Name(cursor.Name{Abs: map[bool]string{true: dir, false: filepath.Join(dir, "a.log")}[inTree], Spelling: map[bool]string{false: "a.log"}[inTree]})
		b, _ := base64.RawURLEncoding.DecodeString(w.Token())
		return b[:len(b)-4]
	}
	for _, req := range []Request{{}, {Reverse: true}, {Order: OrderTime}, {Mode: ModeFiles}, {Path: "a.log"}, {Path: "a.log", Order: OrderTime, Reverse: true}} {
		req.Terms, req.MaxMatches, req.Workspace = []string{"hit"}, 1, ws
		page, err := engine.Search(f.Context(), req)
		if err != nil {
			f.Fatal(err)
		}
		b, _ := base64.RawURLEncoding.DecodeString(page.Cursor)
		f.Add(req.Path == "", b[len(head(req.Path == "")):len(b)-4])
	}
	f.Fuzz(func(t *testing.T, inTree bool, rest []byte) {
		b := append(head(inTree), rest...)
		token := base64.RawURLEncoding.EncodeToString(binary.LittleEndian.AppendUint32(b, uint32(xxh3.Hash(b))))
		page, err := engine.Search(t.Context(), Request{Cursor: token, MaxMatches: 2, Workspace: ws})
		if err != nil && fault.HintOf(err) == "" || err == nil && (len(page.Matches) > 2 || page.HasMore == (page.Cursor == "")) {
			t.Fatalf("%+v, %v", page, err)
		}
	})
}
