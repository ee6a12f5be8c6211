package transport

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

// questions are asked of app.log. Each keeps the members that do not depend on how it is stored.
var questions = []struct{ tool, arguments, keep string }{
	{"rr.read_lines", `{"path":"app.log","max_lines":3}`, "[content,eof]"},
	{"rr.read_lines", `{"path":"app.log","start_line":250,"max_lines":9}`, "[content,eof]"},
	{"rr.read_lines", `{"path":"app.log","since":"1999-01-01","start_line":100,"max_lines":9}`, "[content,eof]"},
	{"rr.read_tail", `{"path":"app.log","max_lines":9}`, "[content,total_lines]"},
	{"read", `{"path":"app.log","line_from":290}`, "[content,total_lines]"},
	{"rr.search_then_page", `{"path":"app.log","query":"17","max_matches":100}`, "[matches,has_more,next_from_line,complete]"},
	{"rr.search", `{"query":"^\\d.*[^ -~].*\\S$","regex":true,"reverse":true}`, "[matches.#.line,matches.#.text,has_more,complete,skipped]"},
	{"rr.search", `{"query":"E","mode":"count"}`, "[total,complete]"},
	{"rr.summarize", `{"path":"app.log"}`, "[lines,first_time,last_time,levels,histogram,patterns,rare]"},
}

func TestEveryWayToSaveALogGivesTheSameAnswers(t *testing.T) {
	t.Cleanup(tuning.Shrink(512))
	clean := texttest.Sample(300)
	var want []string
	dir := t.TempDir()
	writeFile(dir, "app.log", clean)
	w := startStdio(t, realServer(t, dir))
	for _, q := range questions {
		want = append(want, w.result(q.tool, "%s", q.arguments).Get(q.keep).Raw)
		if first := gjson.Get(want[len(want)-1], "0"); first.Raw == "[]" || first.Raw == "0" || first.String() == "" {
			t.Fatalf("%s %s finds nothing in the clean file", q.tool, q.arguments)
		}
	}
	for _, form := range texttest.Forms() {
		t.Run(form.Name, func(t *testing.T) {
			dir := t.TempDir()
			writeFile(dir, "app.log", form.Save(clean))
			w := startStdio(t, realServer(t, dir))
			if info := w.result("rr.stat", `{"path":"app.log"}`); info.Get("compression").Str != form.Format.Compression || info.Get("encoding").Str != form.Format.Encoding {
				t.Errorf("rr.stat says %s, want %v", info, form.Format)
			}
			for _, index := range []string{"none", "full"} {
				if got := w.result("rr.search", `{"query":"17"}`).Get("stats.index").Str; got != index {
					t.Errorf("the index is %s, want %s", got, index)
				}
				for i, q := range questions {
					if got := w.result(q.tool, "%s", q.arguments).Get(q.keep).Raw; got != want[i] {
						t.Errorf("index %s, %s %s:\ngot  %.400s\nwant %.400s", index, q.tool, q.arguments, got, want[i])
					}
				}
				w.result("rr.index", `{"action":"build","wait":true}`)
			}
		})
	}
}
