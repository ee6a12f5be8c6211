package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// patience ends a server that a failing test would wait for in vain.
const patience = time.Minute

// A client talks to a real rr-mcp process over its standard input and output.
type client struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	log      bytes.Buffer // readable after stop
	watchdog *time.Timer
}

func startServer(dir string, env []string, flags ...string) (_ *client, err error) {
	c := &client{cmd: exec.Command("rr-mcp", flags...)}
	c.cmd.Dir, c.cmd.Env, c.cmd.Stderr = dir, env, &c.log
	if c.requests, err = c.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := c.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err = c.cmd.Start(); err != nil {
		return nil, err
	}
	c.answers = bufio.NewReader(answers)
	c.watchdog = time.AfterFunc(patience, func() { _ = c.cmd.Process.Kill() })
	const hello = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
	if answer, err := c.ask(hello); err != nil || answer.Get("result.serverInfo.name").Str != "rapidread" {
		return nil, fmt.Errorf("the handshake got %q: %w; %s", answer, c.stop(), &c.log)
	}
	_, err = fmt.Fprintln(c.requests, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return c, err
}

// stop ends the server's input, and fails unless it then exits with 0.
func (c *client) stop() error {
	defer c.watchdog.Stop()
	c.requests.Close()
	return c.cmd.Wait()
}

func (c *client) ask(request string) (gjson.Result, error) {
	if _, err := fmt.Fprintln(c.requests, request); err != nil {
		return gjson.Result{}, err
	}
	line, err := c.answers.ReadString('\n')
	return gjson.Parse(line), err
}

// kinds holds the error that goes with each reason_hint but those of invalid_input.
var kinds = map[string]string{
	"missing": "not_found", "outside_workspace": "permission_denied", "os_permission": "permission_denied",
	"file_changed": "stale_precondition", "read_failed": "io_error", "corrupt_archive": "io_error",
}

// call sends a tools/call and returns the tool's object, once it has checked what every result shares.
func (c *client) call(request string) (gjson.Result, error) {
	answer, err := c.ask(request)
	if err != nil {
		return answer, err
	}
	text := answer.Get("result.content.0.text").Str
	var compact bytes.Buffer
	if answer.Get("result.content.#.type").Raw != `["text"]` || answer.Get("result.structuredContent").Exists() ||
		json.Compact(&compact, []byte(text)) != nil || compact.String() != text {
		return answer, fmt.Errorf("not one text block of compact JSON: %s", answer)
	}
	result, failed := gjson.Parse(text), answer.Get("result.isError").Bool()
	if result.Get("ok").Raw != fmt.Sprint(!failed) {
		return result, fmt.Errorf("ok and isError disagree: %s", answer)
	}
	if !failed {
		return result, nil
	}
	kind, known := kinds[result.Get("reason_hint").Str]
	if !known {
		kind = "invalid_input"
	}
	tool := strings.Replace(gjson.Get(request, "params.name").Str, "rr_", "rr.", 1)
	if result.Get("error").Str != kind || result.Get("context.tool").Str != tool || !strings.Contains(result.Get("message").Str, " ") {
		return result, fmt.Errorf("a malformed failure: %s", text)
	}
	return result, nil
}

// elided stands, in an expected value, for any value or for any part of a string.
const elided = "…"

// differs says where got departs from want, or returns "". Only the members that want names are
// compared, and null stands for an absent one. A list that ends in "…" may go on.
func differs(at string, got, want gjson.Result) (difference string) {
	same := got.Type == want.Type
	switch {
	case want.Str == elided:
		same = got.Exists()
	case want.IsObject() && got.IsObject():
		want.ForEach(func(key, value gjson.Result) bool {
			difference = differs(at+"."+key.Str, got.Get(gjson.Escape(key.Str)), value)
			return difference == ""
		})
		return difference
	case want.IsArray() && got.IsArray():
		items, wanted := got.Array(), want.Array()
		if n := len(wanted) - 1; n >= 0 && wanted[n].Str == elided && len(items) >= n {
			items, wanted = items[:n], wanted[:n]
		}
		same = len(items) == len(wanted)
		for i := 0; same && i < len(wanted); i++ {
			if difference = differs(fmt.Sprint(at, ".", i), items[i], wanted[i]); difference != "" {
				return difference
			}
		}
	case want.Type == gjson.String:
		pattern := strings.ReplaceAll(regexp.QuoteMeta(filepath.ToSlash(want.Str)), elided, ".*")
		same = same && regexp.MustCompile(`(?s)^`+pattern+`$`).MatchString(filepath.ToSlash(got.Str))
	case want.Type == gjson.Null:
		same = !got.Exists()
	default:
		same = got.Raw == want.Raw
	}
	if same {
		return ""
	}
	return fmt.Sprintf("%s is %.500s, want %s", at, got.Raw, want.Raw)
}
