package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"
)

var (
	// An example is a request on one line, and then what its result's text must hold.
	example = regexp.MustCompile("(?s)```json\n({\"jsonrpc\"[^\n]*)\n(.*?)```")
	// A sample is a block of text that is titled with a file's name.
	sample = regexp.MustCompile("(?s)```text title=\"([^\"]+)\"\n(.*?)```")
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func readPage(name string) string {
	return strings.ReplaceAll(string(must(os.ReadFile(filepath.Join("../../docs", name)))), "\r\n", "\n")
}

func writeSample(t *testing.T, path string, content []byte) {
	t.Helper()
	written := time.Date(2026, 3, 1, 15, 0, 0, 0, time.UTC)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600), os.Chtimes(path, written, written)); err != nil {
		t.Fatal(err)
	}
}

// replay sends a page's examples to a server in dir, and returns the results.
func replay(t *testing.T, page, dir string) (results []gjson.Result) {
	t.Helper()
	server := must(startServer(dir, append(os.Environ(), append(privateEnv(t.TempDir()), "RR_WORKSPACE=", "RR_STATE_DIR=")...)))
	cursor := ""
	for _, e := range example.FindAllStringSubmatch(page, -1) {
		request, want := strings.Replace(e[1], `"cursor":"`+elided+`"`, `"cursor":`+cursor, 1), e[2]
		result, err := server.call(request)
		if err != nil || !json.Valid([]byte(want)) {
			t.Errorf("%s\nfailed with %v, or expects what is not JSON; got\n%s", request, err, result)
		} else if difference := differs("result", result, gjson.Parse(want)); difference != "" {
			t.Errorf("%s\n%s, in\n%s", request, difference, result)
		}
		cursor, results = result.Get("cursor").Raw, append(results, result)
	}
	if err := server.stop(); err != nil {
		t.Errorf("%v: %s", err, &server.log)
	}
	return results
}

func TestExamplesOfTheTools(t *testing.T) {
	page, dir := readPage("tools.md"), t.TempDir()
	for _, s := range sample.FindAllStringSubmatch(page, -1) {
		writeSample(t, filepath.Join(dir, s[1]), []byte(s[2]))
	}
	if results := replay(t, page, dir); len(results) < 12 {
		t.Errorf("only %d examples", len(results))
	}
}

func TestExamplesOfFields(t *testing.T) {
	page, dir := readPage("fields.md"), t.TempDir()
	for _, s := range sample.FindAllStringSubmatch(page, -1) {
		writeSample(t, filepath.Join(dir, s[1]), []byte(s[2]))
	}
	if results := replay(t, page, dir); len(results) < 4 {
		t.Errorf("only %d examples", len(results))
	}
}

func TestInvestigationTakesFiveSmallCalls(t *testing.T) {
	dir := t.TempDir()
	for name, content := range incidentLogs() {
		writeSample(t, filepath.Join(dir, "logs", name), content)
	}
	page, _ := investigations()
	results := replay(t, page, dir)
	if len(results) != 5 {
		t.Errorf("%d calls", len(results))
	}
	for i, result := range results {
		t.Logf("call %d: %d bytes", i+1, len(result.Raw))
		if len(result.Raw) > 4000 {
			t.Errorf("call %d took %d bytes", i+1, len(result.Raw))
		}
	}
}

func TestManualHasEveryFlagAndValidSettings(t *testing.T) {
	page := readPage("clients.md")
	newCommand().Flags().VisitAll(func(f *pflag.Flag) {
		if !regexp.MustCompile("`--" + f.Name + "[` ]").MatchString(page) {
			t.Errorf("clients.md lacks --%s", f.Name)
		}
	})
	for _, block := range regexp.MustCompile("(?s)```json\n(.*?)```").FindAllStringSubmatch(page+readPage("migrating.md"), -1) {
		if !json.Valid([]byte(block[1])) {
			t.Errorf("not JSON: %s", block[1])
		}
	}
}
