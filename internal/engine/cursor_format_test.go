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
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/collect"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/read/cursor"
)

// fullState sets every field that a cursor of format 1 holds.
func fullState() *searchState {
	return &searchState{
		request: api.Request{
			Path: "/var/log/shop", Terms: []string{"one", "two"}, Also: []string{"also"}, Without: []string{"not"},
			Patterns: []string{"*.log"}, Excludes: []string{"old"}, Since: "15m", Until: "1m", Timezone: "UTC", Encoding: "utf-8",
			Mode: api.ModeLines, Order: api.OrderTime, Regex: true, WholeWord: true, ObeyIgnored: true, Records: true,
			ContextBefore: 1, ContextAfter: 2, MaxPerFile: 3,
		},
		spelling: "shop",
		now:      time.Unix(1772377200, 0),
		checkpoint: pipeline.Checkpoint{
			InTree: true, DirHash: 18, ResumeAfter: "b/a.log", Finished: []osfile.ID{{Dev: 19, Ino: 20}},
			At: pipeline.Position{
				Where: pipeline.Within, Rel: "b/app.log", Line: 8, Taken: 9,
				Mark: cursor.Mark{ID: osfile.ID{Dev: 4, Ino: 5}, Offset: 600, MtimeNS: 7},
			},
		},
		timeline: collect.TimelineState{
			Shown: pipeline.Position{Where: pipeline.After, Rel: "a.log"}, ShownInstant: 11, ShownFirst: 10, Capacity: 31,
			Carried: []collect.Event{{Instant: 13, Offset: 1400, Line: 15, File: &collect.EventFile{Rel: "c.log", First: 12, ID: osfile.ID{Dev: 16, Ino: 17}}}},
		},
	}
}

func TestStoredCursorOpens(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stored cursor has a Unix path")
	}
	token, err := os.ReadFile(filepath.Join("..", "..", "testdata", "cursors-v1", "search-fields.cursor"))
	if err != nil {
		t.Fatal(err)
	}
	got, want := new(searchState), fullState()
	got.request.Cursor = strings.TrimSpace(string(token))
	err = got.readCursor()
	got.request.Cursor = ""
	if err != nil || !reflect.DeepEqual(got, want) {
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
	for _, req := range []api.Request{{}, {Reverse: true}, {Order: api.OrderTime}, {Mode: api.ModeFiles}, {Path: "a.log"}, {Path: "a.log", Order: api.OrderTime, Reverse: true}} {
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
		page, err := engine.Search(t.Context(), api.Request{Cursor: token, MaxMatches: 2, Workspace: ws})
		if err != nil && fault.HintOf(err) == "" || err == nil && (len(page.Matches) > 2 || page.HasMore == (page.Cursor == "")) {
			t.Fatalf("%+v, %v", page, err)
		}
	})
}
