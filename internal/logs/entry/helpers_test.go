package entry

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

var modified = time.Date(2026, 3, 2, 0, 30, 0, 0, time.UTC)

func openText(t testing.TB, text string, o Overrides) *File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "app.log")
	must.OK(t, os.WriteFile(path, []byte(text), 0o600))
	must.OK(t, os.Chtimes(path, modified, modified))
	src := must.Get(source.New(must.Get(osfile.Open(path)), source.Options{}))
	t.Cleanup(func() { src.Close() })
	return must.Get(Open(t.Context(), src, Options{Range: must.Get(logs.ParseRange("", "", "UTC", modified)), Overrides: o, NeedTimes: true}))
}

// eachInChunks visits the entries of f, read in chunks of about size bytes.
func eachInChunks(t testing.TB, f *File, size int64, visit func(e *Entry, firstLine int)) {
	t.Helper()
	r, buffer := f.NewReader(), chunk.NewBuffer()
	defer r.Release()
	defer buffer.Release()
	line := 1
	for at := (chunk.Range{From: f.text.Start(), Aligned: true}); ; at = (chunk.Range{From: at.To}) {
		at.To = at.From + size
		c := must.Get(buffer.ReadText(t.Context(), f.text, at))
		r.Reset(t.Context(), c)
		for e := r.Next(); e != nil; e = r.Next() {
			visit(e, line+e.Index())
		}
		if r.Err() != nil {
			t.Fatal(r.Err())
		}
		line += int(c.Lines())
		if c.AtEnd {
			return
		}
	}
}

func clockOf(e *Entry) string {
	s, ok := e.Stamp()
	if !ok {
		return "-"
	}
	return strings.TrimPrefix(e.File().Clock().Time(s).UTC().Format("2006-01-02 15:04:05"), "2026-03-01 ")
}

// describe gives each entry as "FIRST+LINES TIME LEVEL MESSAGE", and checks that the chunks' size
// changes nothing.
func describe(t testing.TB, text string, o Overrides) []string {
	t.Helper()
	var first []string
	for _, size := range []int64{1 << 16, 1, 90} {
		var got []string
		eachInChunks(t, openText(t, text, o), size, func(e *Entry, line int) {
			message, _, _ := strings.Cut(string(e.Message()), "\n")
			got = append(got, fmt.Sprintf("%d+%d %s %s %s", line, e.Lines(), clockOf(e), e.Level(), strings.TrimSpace(message)))
		})
		if first == nil {
			first = got
		} else if strings.Join(got, "\n") != strings.Join(first, "\n") {
			t.Fatalf("in chunks of %d bytes:\n%s\nin one:\n%s\nof:\n%s", size, strings.Join(got, "\n"), strings.Join(first, "\n"), text)
		}
	}
	return first
}
