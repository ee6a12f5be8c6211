package hook

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func quote(s string) string { return string(encode(s)) }

// advice returns the Read call that the hook advises, or "" if it prints nothing.
func advice(t *testing.T, event string) string {
	t.Helper()
	var out bytes.Buffer
	Run(strings.NewReader(event), &out)
	if out.Len() == 0 {
		return ""
	}
	var o struct {
		HookSpecificOutput struct{ HookEventName, AdditionalContext string }
	}
	if err := json.Unmarshal(out.Bytes(), &o); err != nil || o.HookSpecificOutput.HookEventName != "PostToolUse" {
		t.Fatalf("printed %s (%v)", &out, err)
	}
	_, call, found := strings.Cut(o.HookSpecificOutput.AdditionalContext, ", call ")
	if !found {
		t.Fatalf("no call in %s", &out)
	}
	return call
}

func TestAdvice(t *testing.T) {
	dir := t.TempDir()
	small, large := filepath.Join(dir, "small.go"), filepath.Join(dir, "large.log")
	for path, lines := range map[string]int{small: 3, large: 10000} {
		if err := os.WriteFile(path, bytes.Repeat([]byte("123456789\n"), lines), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var zipped, archived bytes.Buffer
	compressor, archive := gzip.NewWriter(&zipped), tar.NewWriter(&archived)
	_, err1 := compressor.Write([]byte("one\n"))
	err2 := errors.Join(compressor.Close(), archive.WriteHeader(&tar.Header{Name: "a.log"}), archive.Close())
	for name, content := range map[string][]byte{"app.log.1": zipped.Bytes(), "bundle": archived.Bytes(), "mac.txt": []byte("one\rtwo\r"), "plain.gz": []byte("one\n")} {
		if err := errors.Join(err1, err2, os.WriteFile(filepath.Join(dir, name), content, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	about := func(path, fields string) string { return `{"ok":true,"abs_path":` + quote(path) + fields + `}` }
	whole := "Read(file_path=" + quote(small) + ")"
	part := func(offset, limit int) string {
		return fmt.Sprintf("Read(file_path=%s, offset=%d, limit=%d)", quote(large), offset, limit)
	}
	block := `{"type":"text","text":` + quote(about(small, "")) + `}`
	odd := filepath.Join(dir, "a\"),\n<b>.txt")

	for _, c := range []struct{ name, tool, path, response, want string }{
		{"object", "rr_read_lines", "x", about(small, ""), whole},
		{"text", "rr.read_tail", "x", quote(about(small, "")), whole},
		{"blocks", "read", "x", "[" + block + "]", whole},
		{"whole result", "rr_search", "x", `{"content":[` + block + `]}`, whole},
		{"path from the call", "rr_read_lines", "small.go", `{"ok":true}`, whole},
		{"odd name", "read", "x", about(odd, ""), "Read(file_path=" + strings.TrimSuffix(quote(filepath.Join(dir, "a")), `"`) + `\"),\n<b>.txt")`},
		{"lines", "rr_read_lines", "x", about(large, `,"start_line":500,"end_line":520`), part(490, 41)},
		{"many lines", "read", "x", about(large, `,"line_from":1,"line_to":1000`), part(1, 200)},
		{"match", "rr_search", "x", about(large, `,"matches":[{"line":7000}]`), part(6990, 21)},
		{"paged match", "rr_search_then_page", "x", about(large, `,"matches":[{"match_line":70,"end_line":76}]`), part(60, 27)},
		{"bytes", "rr_read_next", "", about(large, `,"offset":50000,"content":"a\nb"`), part(4991, 22)},
		{"followed", "rr_follow", "", about(large, `,"content":"900|a\n901|b"`), part(890, 22)},
		{"compressed", "rr_read_lines", "app.log.1", `{"ok":true,"start_line":5000}`, ""},
		{"compressed and gone", "rr_read_lines", "gone.log.GZ", `{"ok":true}`, ""},
		{"only named as compressed", "rr_read_lines", "plain.gz", `{"ok":true}`, "Read(file_path=" + quote(filepath.Join(dir, "plain.gz")) + ")"},
		{"archive", "rr_search", "bundle", `{"ok":true,"matches":[{"line":1}]}`, ""},
		{"member", "rr_read_lines", "bundle!/a.log", `{"ok":true}`, ""},
		{"other line ends", "rr_read_lines", "mac.txt", `{"ok":true}`, ""},
		{"remote", "rr_read_lines", "vl://prod/a.log", `{"ok":true}`, ""},
		{"failure", "rr_read_lines", "small.go", `{"ok":false}`, ""},
		{"isError", "read", "small.go", `{"isError":true,"content":[` + block + `]}`, ""},
		{"listing", "read", "gone", `{"ok":true,"entries":[]}`, ""},
		{"tree", "rr_search", ".", `{"ok":true,"matches":[],"skipped":{}}`, ""},
		{"tree elsewhere", "rr_search", "gone", `{"ok":true,"matches":[],"skipped":{}}`, ""},
		{"no text shown", "rr_stat", "small.go", about(small, ""), ""},
		{"prose", "read", "small.go", `"saved to a file"`, ""},
	} {
		event := fmt.Sprintf(`{"hook_event_name":"PostToolUse","cwd":%s,"tool_name":"mcp__rapid__read__%s","tool_input":{"path":%q},"tool_response":%s}`,
			quote(dir), c.tool, c.path, c.response)
		if got := advice(t, event); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestSilentOnOtherInput(t *testing.T) {
	response := `"tool_response":{"ok":true,"abs_path":` + quote(filepath.Join(t.TempDir(), "f")) + `}}`
	for _, event := range []string{
		"", "{", "null", "[]", strings.Repeat("[", 1<<20),
		`{"tool_name":"Read",` + response,
		`{"tool_name":"mcp__rr__read","hook_event_name":"PreToolUse",` + response,
		`{"tool_name":"mcp__rr__read","tool_input":{"path":"no-cwd"},"tool_response":{"ok":true}}`,
	} {
		if got := advice(t, event); got != "" {
			t.Errorf("%.60s: advised %s", event, got)
		}
	}
}

func FuzzRun(f *testing.F) {
	f.Add(`{"ok":true,"abs_path":"/no/such","start_line":9223372036854775807,"end_line":-5,"size":1e9}`)
	f.Add(`[{"text":"{\"ok\":true,\"abs_path\":\"/no/such\"}"}]`)
	f.Fuzz(func(t *testing.T, response string) {
		call := advice(t, `{"tool_name":"mcp__rr__read","tool_response":`+response+`}`)
		if _, window, _ := strings.Cut(call, `", offset=`); strings.Contains(call, "\n") || strings.Contains(window, "-") {
			t.Fatalf("advised %q", call)
		}
	})
}
