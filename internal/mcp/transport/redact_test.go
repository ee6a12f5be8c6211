package transport

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/mcp/tools"
	"github.com/rapidread/rapidread/internal/store"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

// secretPart occurs in every secret of these tests, and nowhere else.
const secretPart = "Zq7"

// secretLog returns a log with secrets of each kind, and the same as it should be shown.
func secretLog() (stored, shown []byte) {
	write := func(secret func(length int) string) (log []byte) {
		for n := range 40 {
			log = fmt.Appendf(log, "2026-03-01 14:00:%02d ERROR login %d of 界 failed password=%s db=postgres://ann:%s@db.test with %s\n",
				n, n, secret(9), secret(6), strings.Replace("ghp_"+secret(36), "ghp_*", "*****", 1))
		}
		return fmt.Appendf(log, "-----BEGIN PRIVATE %s\n%s\n%s\n-----END PRIVATE %[1]s\n", "KEY-----", secret(63), secret(12))
	}
	return write(func(length int) string { return strings.Repeat(secretPart, length/len(secretPart)) }),
		write(func(length int) string { return strings.Repeat("*", length) })
}

func startRedacting(t *testing.T, dir, stateDir string, redact bool) (*Server, *wire) {
	set, err := tools.Open(tools.Options{
		Workspace: workspace.Config{WorkDir: dir, Redact: redact}, Index: store.Options{StateDir: stateDir},
		MaxResponseBytes: 2 << 20, MaxReadLines: 1000, MaxSearchResults: 30, DefaultPattern: "*", Log: quiet,
	})
	check(err)
	t.Cleanup(set.Close)
	s := New(set, NamesAuto, quiet)
	return s, startStdio(t, s)
}

func TestNoToolShowsASecret(t *testing.T) {
	t.Cleanup(tuning.Shrink(512))
	stored, _ := secretLog()
	dir := t.TempDir()
	writeFile(dir, "app.log", nil)
	writeFile(dir, "conf.go", []byte("package conf\n\nconst password = \""+secretPart+"\"\n"))
	s, w := startRedacting(t, dir, t.TempDir(), true)
	followed := w.result("rr.follow", `{"path":"app.log"}`).Get("cursor").Raw
	writeFile(dir, "app.log", stored)
	var bundle bytes.Buffer
	archive := zip.NewWriter(&bundle)
	must.Get(must.Get(archive.Create("old.log")).Write(stored))
	check(archive.Close())
	writeFile(dir, "bundle.zip", bundle.Bytes())
	// These return nothing of a file's text.
	called := map[string]bool{"rr.stat": true, "rr.index": true, "rr.make_cursor": true, "rr.files": true}
	for _, c := range [][2]string{
		{"rr.read_bytes", `{"path":"app.log","offset":60,"max_bytes":4}`},
		{"rr.read_bytes", `{"path":"app.log","raw":true}`},
		{"rr.read_next", `{"cursor":` + w.result("rr.make_cursor", `{"path":"app.log"}`).Get("cursor").Raw + `}`},
		{"rr.read_lines", `{"path":"app.log","start_line":42,"max_lines":1,"max_line_bytes":10}`},
		{"rr.read_lines", `{"path":"app.log","since":"2026-03-01"}`},
		{"rr.read_lines", `{"path":"bundle.zip!/old.log"}`},
		{"rr.read_tail", `{"path":"app.log","max_lines":2}`},
		{"rr.follow", `{"cursor":` + followed + `}`},
		{"rr.search_then_page", `{"path":"app.log","query":"login 39"}`},
		{"rr.search", `{"query":"password"}`},
		{"rr.search", `{"query":"const"}`},
		{"rr.symbols", `{"body":true}`},
		{"rr.search", `{"query":"login","order":"time","reverse":true,"records":true}`},
		{"rr.summarize", `{"path":"app.log","field":"password"}`},
		{"rr.stats", `{"path":"app.log","group_by":["password"],"metrics":["max(password)"]}`},
		{"rr.search", `{"path":"app.log","where":["password"],"fields":["password"]}`},
		{"read", `{"path":"app.log"}`},
		{"read", `{"query":"BEGIN","context":2}`},
	} {
		called[c[0]] = true
		if result := w.result(c[0], "%s", c[1]).Raw; strings.Contains(result, secretPart) || !strings.Contains(result, "***") {
			t.Errorf("%s %s gave %.600s", c[0], c[1], result)
		}
	}
	for _, tool := range s.toolbox.List() {
		if !called[tool.Name] {
			t.Errorf("%s was not called; add it to this test's table", tool.Name)
		}
	}
}

// Two servers share their indexes and decoded copies. Neither may change what the other answers.
func TestRedactionHoldsHoweverAFileIsStoredOrIndexed(t *testing.T) {
	t.Cleanup(tuning.Shrink(512))
	stored, shown := secretLog()
	for _, form := range texttest.Forms() {
		if !strings.HasPrefix(form.Format.Encoding, "utf-") {
			continue // this log has too little beyond ASCII for a legacy encoding to be guessed
		}
		t.Run(form.Name, func(t *testing.T) {
			dir, stateDir := t.TempDir(), t.TempDir()
			writeFile(dir, "app.log", form.Save(stored))
			_, redacting := startRedacting(t, dir, stateDir, true)
			_, plain := startRedacting(t, dir, stateDir, false)
			for _, index := range []string{"none", "full"} {
				for w, want := range map[*wire]struct {
					text               []byte
					secrets, asterisks int64
				}{redacting: {shown, 0, 40}, plain: {stored, 42, 0}} {
					got, err := base64.StdEncoding.DecodeString(w.result("rr.read_bytes", `{"path":"app.log","encoding":"base64"}`).Get("content").Str)
					got = bytes.ReplaceAll(bytes.TrimPrefix(got, []byte("\ufeff")), []byte("\r"), nil)
					if err != nil || !bytes.Equal(bytes.TrimSpace(got), bytes.TrimSpace(want.text)) {
						t.Errorf("index %s: the text is %.300q, %v", index, got, err)
					}
					for query, lines := range map[string]int64{secretPart + secretPart: want.secrets, "password=****": want.asterisks} {
						result := w.result("rr.search", `{"path":"app.log","query":%q,"mode":"count"}`, query)
						if result.Get("total").Int() != lines || result.Get("stats.index").Str != index {
							t.Errorf("index %s: %s gave %s, want %d lines", index, query, result, lines)
						}
					}
				}
				redacting.result("rr.index", `{"path":"app.log","action":"build","wait":true}`)
			}
			hint := ""
			if !form.Format.Plain() {
				hint = "argument"
			}
			redacting.wantHint("raw", redacting.ask(callLine(1, "rr.read_bytes", `{"path":"app.log","raw":true}`)), hint)
		})
	}
}

// More of a line can turn its beginning into a secret. The file has still only grown.
func TestRedactionDoesNotMakeAnAppendLookLikeAnEdit(t *testing.T) {
	t.Cleanup(tuning.Shrink(512))
	stored, _ := secretLog()
	dir := t.TempDir()
	writeFile(dir, "app.log", append(stored, "-----BEGIN PRIVATE "+"KEY-----\nZm9v\n"...))
	_, w := startRedacting(t, dir, t.TempDir(), true)
	w.result("rr.index", `{"path":"app.log","action":"build","wait":true}`)
	cursor := w.result("rr.follow", `{"path":"app.log"}`).Get("cursor").Raw
	f, err := os.OpenFile(filepath.Join(dir, "app.log"), os.O_APPEND|os.O_WRONLY, 0)
	check(err)
	_, err = f.WriteString(strings.Repeat(secretPart, 20) + "\n")
	check(err)
	check(f.Close())
	if got := w.result("rr.follow", `{"cursor":%s}`, cursor); got.Get("content").Str != "47|"+strings.Repeat("*", 60) || got.Get("rotated").Bool() {
		t.Errorf("followed %s", got)
	}
	if got := w.result("rr.search", `{"path":"app.log","query":"login 7"}`); got.Get("stats.index").Str == "none" {
		t.Errorf("the index was set aside: %s", got)
	}
}
