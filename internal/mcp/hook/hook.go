// Package hook answers Claude Code's PostToolUse event. Claude Code lets a file be edited only
// after its own Read tool has seen it, so the hook tells the model which Read call to make.
package hook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// maxEventBytes is well above the largest result, escaped twice.
const maxEventBytes = 64 << 20

type output struct {
	Specific struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	} `json:"hookSpecificOutput"`
}

// Run reads one event, and writes advice if it reports a successful read or search of one file.
// It has no way to fail, since a hook's failure would interrupt the user over a mere hint.
func Run(in io.Reader, out io.Writer) {
	event, err := io.ReadAll(io.LimitReader(in, maxEventBytes))
	event = bytes.TrimPrefix(event, []byte("\ufeff"))
	if err != nil || !json.Valid(event) {
		return
	}
	call, ok := readCall(gjson.ParseBytes(event))
	if !ok {
		return
	}
	var o output
	o.Specific.Event = "PostToolUse"
	o.Specific.Context = "Edit and Write accept a file only after the built-in Read tool has seen it. " +
		"Before editing this file, call " + call
	_, _ = out.Write(append(encode(o), '\n')) // there is nobody to tell
}

func readCall(event gjson.Result) (string, bool) {
	if name := event.Get("hook_event_name"); name.Exists() && name.Str != "PostToolUse" {
		return "", false
	}
	result := unwrap(event.Get("tool_response"))
	if !showsLines(event.Get("tool_name").Str) || result.Get("ok").Type != gjson.True || result.Get("entries").Exists() {
		return "", false
	}
	path := pathOf(event, result)
	if !filepath.IsAbs(path) || strings.Contains(event.Get("tool_input.path").Str, "://") || !readShowsOurLines(path) {
		return "", false
	}
	var size int64
	switch info, err := os.Stat(path); {
	case err == nil && info.Mode().IsRegular():
		size = info.Size()
	case err == nil, result.Get("skipped").Exists() && !result.Get("abs_path").Exists():
		return "", false // a directory was searched
	default:
		size = result.Get("size").Int()
	}
	call := "Read(file_path=" + string(encode(path))
	if offset, limit, large := window(path, size, result); large {
		call += fmt.Sprintf(", offset=%d, limit=%d", offset, limit)
	}
	return call + ")", true
}

// showsLines reports whether mcp__SERVER__TOOL is one of the tools that show a file's text.
func showsLines(name string) bool {
	at := strings.LastIndex(name, "__")
	if !strings.HasPrefix(name, "mcp__") || at < len("mcp__") {
		return false
	}
	switch strings.ReplaceAll(name[at+2:], ".", "_") {
	case "read", "rr_read_bytes", "rr_read_lines", "rr_read_tail", "rr_read_next",
		"rr_search_then_page", "rr_search", "rr_follow":
		return true
	}
	return false
}

// unwrap finds the tool's JSON object in a response, which may be the whole MCP result, its list
// of content blocks, one block, that block's text, or the object itself.
func unwrap(response gjson.Result) gjson.Result {
	if response.Get("isError").Bool() {
		return gjson.Result{}
	}
	if content := response.Get("content"); response.IsObject() && content.IsArray() {
		response = content
	}
	if response.IsArray() {
		response = response.Get("0")
	}
	if text := response.Get("text"); response.IsObject() && text.Exists() {
		response = text
	}
	if response.Type == gjson.String && json.Valid([]byte(response.Str)) {
		response = gjson.Parse(response.Str)
	}
	if !response.IsObject() {
		return gjson.Result{}
	}
	return response
}

func pathOf(event, result gjson.Result) string {
	if path := result.Get("abs_path").Str; path != "" {
		return path
	}
	path := event.Get("tool_input.path").Str
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(event.Get("cwd").Str, path)
}

// encode leaves <, > and & alone, so that a path reads as it is written.
func encode[T string | output](v T) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // strings always encode
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}
