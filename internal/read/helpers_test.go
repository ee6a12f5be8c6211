package read_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/pager"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newPager(t testing.TB, opt pager.Options) *pager.Pager {
	t.Helper()
	p, err := pager.New(opt)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

func wantHint(t *testing.T, err error, want fault.Hint) {
	t.Helper()
	if fault.HintOf(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func save[C string | []byte](t testing.TB, content C) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "app.log")
	must.OK(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func appendTo(t testing.TB, path, content string) {
	t.Helper()
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must.OK(t, err)
	_, err = f.WriteString(content)
	must.OK(t, err)
	must.OK(t, f.Close())
}

func gzipped(content []byte) []byte {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = w.Write(content)
	_ = w.Close()
	return b.Bytes()
}

// shrink makes a file of a few hundred bytes take the paths of a huge one.
func shrink(t *testing.T, blockBytes int) {
	t.Cleanup(tuning.Shrink(blockBytes))
	t.Cleanup(tuning.ShrinkSample(0))
}

func randomLog(r *rand.Rand, lines int) string {
	var b strings.Builder
	for range lines {
		for range r.IntN(4) * r.IntN(12) {
			b.WriteString([]string{"word ", "界", "\"", "\t", "😀", fmt.Sprint(r.IntN(1000))}[r.IntN(6)])
		}
		b.WriteString([]string{"\n", "\n", "\n", "\r\n"}[r.IntN(4)])
	}
	return b.String() + []string{"", "unterminated"}[r.IntN(2)]
}

// naiveRows returns every line as a row.
func naiveRows(content string) (rows []string) {
	for line := range strings.Lines(strings.TrimPrefix(content, "\uFEFF")) {
		if body, terminated := strings.CutSuffix(line, "\n"); terminated {
			line = strings.TrimSuffix(body, "\r")
		}
		rows = append(rows, fmt.Sprintf("%d|%s", len(rows)+1, line))
	}
	return rows
}

// checkLines compares one page and one tail with rows.
func checkLines(t *testing.T, p *pager.Pager, path string, rows []string, start, count int) {
	t.Helper()
	page, err := p.ReadLines(t.Context(), pager.LinesRequest{Path: path, StartLine: int64(start), MaxLines: count})
	must.OK(t, err)
	want := rows[min(start-1, len(rows)):min(start-1+count, len(rows))]
	if page.Content != strings.Join(want, "\n") || page.LinesReturned != len(want) || page.StartLine != int64(start) ||
		page.EndLine != int64(start-1+len(want)) || page.EOF != (start-1+count >= len(rows)) {
		t.Fatalf("%d lines from %d of %d: got %+v, want %q", count, start, len(rows), page, want)
	}
	page, err = p.Tail(t.Context(), pager.TailRequest{Path: path, MaxLines: count})
	must.OK(t, err)
	want = rows[max(len(rows)-count, 0):]
	if page.Content != strings.Join(want, "\n") || *page.TotalLines != int64(len(rows)) || !page.EOF ||
		page.EndLine != int64(len(rows)) || page.StartLine != int64(len(rows)-len(want)+1) {
		t.Fatalf("the last %d lines of %d: got %+v, want %q", count, len(rows), page, want)
	}
}

func checkFits[R pager.Bytes | pager.Lines](t *testing.T, result *R, budget int) {
	t.Helper()
	b, err := json.Marshal(result)
	if must.OK(t, err); len(b) > budget {
		t.Fatalf("a result of %d bytes, with a budget of %d", len(b), budget)
	}
}
