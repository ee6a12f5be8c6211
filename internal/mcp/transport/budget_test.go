package transport

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/rapidread/rapidread/internal/mcp/tools"
)

// Under any cap, every page fits, holds an item and leads on, so that the pages join to the whole.
func TestPagesFitTheCapAndLoseNothing(t *testing.T) {
	const lines, files = 32, 60
	dir := t.TempDir()
	var log strings.Builder
	for n := 1; n <= lines; n++ {
		// Control codes grow sixfold in JSON.
		filler := []string{"plain ", `"\`, "\x01\x1b", "界\u2028"}[n%4]
		fmt.Fprintf(&log, "2026-03-01 14:00:%02d INFO hit %s\n", n, strings.Repeat(filler, 9*n*n%500))
	}
	writeFile(dir, "a.md", []byte(log.String()))
	for n := 1; n < files; n++ {
		writeFile(dir, fmt.Sprintf("%s%d.txt", strings.Repeat("n", n), n), []byte("hit\n"))
	}
	for _, most := range []int{tools.MinResponseBytes, 3000, 8000} {
		t.Run(fmt.Sprint(most), func(t *testing.T) {
			w := startStdio(t, cappedServer(t, dir, most))
			call := func(tool, format string, values ...any) gjson.Result {
				result := w.result(tool, format, values...)
				if len(result.Raw) > most {
					t.Errorf("%s %s took %d bytes", tool, format, len(result.Raw))
				}
				return result
			}
			writeFile(dir, "followed", nil)
			followed := call("rr.follow", `{"path":"followed"}`).Get("cursor").Raw
			writeFile(dir, "followed", []byte(log.String()))

			for _, c := range []struct {
				tool, arguments, first string
				next, more, items      string // paths into a page
				want                   int64
			}{
				{"rr.read_bytes", `"path":"a.md","offset"`, "0", "next_offset", "!eof", "bytes_read", int64(log.Len())},
				{"rr.read_bytes", `"path":"a.md","encoding":"base64","offset"`, "0", "next_offset", "!eof", "bytes_read", int64(log.Len())},
				{"rr.read_next", `"cursor"`, call("rr.make_cursor", `{"path":"a.md"}`).Get("cursor").Raw, "cursor", "!eof", "bytes_read", int64(log.Len())},
				{"rr.read_lines", `"path":"a.md","start_line"`, "1", "+end_line", "!eof", "lines_returned", lines},
				{"rr.read_lines", `"path":"a.md","since":"2026-03-01","start_line"`, "1", "next_start_line", "!eof", "lines_returned", lines},
				{"rr.follow", `"cursor"`, followed, "cursor", "has_more", "lines_returned", lines},
				{"rr.search_then_page", `"path":"a.md","query":"hit","max_matches":100,"from_line"`, "1", "next_from_line", "has_more", "matches.#", lines},
				{"rr.search", `"path":"a.md","query":"hit","context_after":50,"records":true,"cursor"`, `""`, "cursor", "has_more", "matches.#", lines},
				{"rr.search", `"query":"hit","mode":"files","exclude":"followed","max_matches":1000,"cursor"`, `""`, "cursor", "has_more", "files.#", files},
				{"read", `"query":"hit","cursor"`, `""`, "cursor", "has_more", "matches.#", lines},
				{"read", `"path":"a.md","line_from"`, "1", "+line_to", "truncated", "", lines},
				{"read", `"cursor"`, `""`, "cursor", "has_more", "entries.#", files + 1},
			} {
				var got int64
				for from, more := c.first, true; more; {
					page := call(c.tool, "{"+c.arguments+":%s}", from)
					items := page.Get(c.items).Int()
					if c.items == "" {
						items = int64(strings.Count(page.Get("content").Str, "\n") + 1)
					}
					if got += items; items == 0 || got > c.want {
						t.Fatalf("%s %s: after %d items came %s", c.tool, c.arguments, got, page)
					}
					flag, negated := strings.CutPrefix(c.more, "!")
					more, from = page.Get(flag).Bool() != negated, page.Get(c.next).Raw
					if last, ok := strings.CutPrefix(c.next, "+"); ok {
						from = fmt.Sprint(page.Get(last).Int() + 1)
					}
				}
				if got != c.want {
					t.Errorf("%s %s: %d items, want %d", c.tool, c.arguments, got, c.want)
				}
			}
			if tail := call("rr.read_tail", `{"path":"a.md"}`); tail.Get("end_line").Int() != lines || !tail.Get("notice").Exists() {
				t.Errorf("the tail is %s", tail)
			}
			if summary := call("rr.summarize", `{"path":"a.md","max_patterns":1000}`); summary.Get("lines").Int() != lines {
				t.Errorf("the summary is %s", summary)
			}
			failure := w.ask(callLine(1, "rr.stat", `{"path":"`+strings.Repeat(`\u0001/`, 1500)+`"}`)).Get("result.content.0.text").Str
			if len(failure) > most || !gjson.Get(failure, "message").Exists() {
				t.Errorf("a failure took %d bytes: %.200s", len(failure), failure)
			}
		})
	}
}

func TestListingHasAThousandEntriesAPage(t *testing.T) {
	dir := t.TempDir()
	for n := range 1001 {
		writeFile(dir, fmt.Sprintf("%04d", n), nil)
	}
	w := startStdio(t, realServer(t, dir))
	first := w.result("read", `{}`)
	last := w.result("read", `{"cursor":%s}`, first.Get("cursor").Raw)
	if first.Get("entries.#").Int() != 1000 || last.Get("[entries.#.name,has_more]").Raw != `[["1000"],false]` {
		t.Errorf("%d entries, and then %s", first.Get("entries.#").Int(), last)
	}
}
