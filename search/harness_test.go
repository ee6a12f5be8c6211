package search_test

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/index"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/oracle"
	"github.com/rapidread/rapidread/search"
)

func TestMain(m *testing.M) {
	must.RunIsolated(m)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A world is a current directory, with one engine that has an index and one that has none.
type world struct {
	*testing.T
	rng            *rand.Rand
	store          *index.Store
	indexed, plain *search.Engine
}

// newWorld leaves the sizes as they are if blockBytes is 0. Only the indexed engine watches.
func newWorld(t *testing.T, seed uint64, blockBytes int) *world {
	if blockBytes > 0 {
		t.Cleanup(tuning.Shrink(blockBytes))
	}
	w := &world{T: t, rng: rand.New(rand.NewPCG(seed, uint64(blockBytes)))}
	w.store = must.Get(index.Open(index.Options{StateDir: t.TempDir()}))
	t.Chdir(must.Get(filepath.EvalSymlinks(t.TempDir())))
	w.indexed, w.plain = must.Get(search.New(search.Options{Index: w.store, Watch: true})), must.Get(search.New(search.Options{}))
	t.Cleanup(func() {
		w.indexed.Close()
		w.plain.Close()
		check(w.store.Close())
	})
	return w
}

func (w *world) engines() map[string]*search.Engine {
	return map[string]*search.Engine{"indexed": w.indexed, "plain": w.plain}
}

func (w *world) write(path, text string) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), 0o644))
}

func (w *world) append(path, text string) {
	f := must.Get(os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0))
	must.Get(f.WriteString(text))
	check(f.Close())
}

func (w *world) build(path string) { must.Get(w.store.Build(w.Context(), path, nil)) }

func (w *world) find(e *search.Engine, req search.Request) *search.Result {
	w.Helper()
	result, err := e.Search(w.Context(), req)
	if err != nil {
		w.Fatalf("%+v: %v", req, err)
	}
	return result
}

// all joins the pages of a search.
func (w *world) all(e *search.Engine, req search.Request) (all search.Result) {
	w.Helper()
	all.Total = new(int64)
	for pages := range 100_000 {
		page := w.find(e, req)
		all.Matches, all.Files = append(all.Matches, page.Matches...), append(all.Files, page.Files...)
		if page.Total != nil {
			*all.Total += *page.Total
		}
		if page.Complete && req.Timeout == 0 && pages > 0 && len(page.Matches)+len(page.Files) == 0 {
			w.Fatalf("%+v: has_more led to an empty page", req)
		}
		if all.Report = page.Report; !page.HasMore {
			return all
		}
		req = search.Request{
			Cursor: page.Cursor, MaxMatches: req.MaxMatches, MaxLineBytes: req.MaxLineBytes,
			MaxResultBytes: req.MaxResultBytes, Timeout: req.Timeout,
		}
	}
	w.Fatalf("%+v: the pages never end", req)
	return all
}

func (w *world) equal(what string, got, want []string) {
	w.Helper()
	for i := range max(len(got), len(want)) {
		if i >= min(len(got), len(want)) || got[i] != want[i] {
			w.Fatalf("%s\ngot %d items, want %d; from item %d on:\ngot  %.300q\nwant %.300q", what, len(got), len(want), i,
				got[i:min(i+2, len(got))], want[i:min(i+2, len(want))])
		}
	}
}

// A document is a file as the naive search sees it.
type document struct {
	path  string
	lines []oracle.Line
}

// documents reads the file at path, or the text files below it, in path order.
func documents(path string) (all []document) {
	check(filepath.WalkDir(path, func(name string, e fs.DirEntry, err error) error {
		if err != nil || !e.Type().IsRegular() {
			return err
		}
		t := must.Get(source.New(must.Get(osfile.Open(must.Get(filepath.Abs(name)))), source.Options{}))
		if name == path || !t.Binary() {
			d := document{name, oracle.Lines(must.Get(io.ReadAll(io.NewSectionReader(t, t.Start(), 1<<40))))}
			for i := range d.lines {
				d.lines[i].Start += int(t.Start())
			}
			all = append(all, d)
		}
		return t.Close()
	}))
	return all
}

func shown(text []byte) string { return string(lines.AppendValid(nil, text)) }

func queryOf(req search.Request) oracle.Query {
	return oracle.Query{Terms: req.Terms, Also: req.Also, Without: req.Without, Regex: req.Regex, CaseSensitive: req.CaseSensitive, WholeWord: req.WholeWord}
}

// naiveMatches returns what req selects, in path order and without regard to times.
func naiveMatches(docs []document, req search.Request) (all []search.Match) {
	selects := oracle.Compile(queryOf(req))
	for _, d := range docs {
		var found []search.Match
		for i, line := range d.lines {
			if !selects(line.Text) {
				continue
			}
			m := search.Match{Path: d.path, Line: int64(line.Number), Offset: int64(line.Start), Text: shown(line.Text)}
			if req.ContextBefore+req.ContextAfter > 0 {
				var rows []string
				around := d.lines[max(i-req.ContextBefore, 0):min(i+1+req.ContextAfter, len(d.lines))]
				for _, l := range around {
					rows = append(rows, fmt.Sprintf("%d|%s", l.Number, shown(l.Text)))
				}
				m.Excerpt, m.StartLine, m.EndLine = strings.Join(rows, "\n"), int64(around[0].Number), int64(around[len(around)-1].Number)
			}
			found = append(found, m)
		}
		if excess := len(found) - req.MaxPerFile; req.MaxPerFile > 0 && excess > 0 && req.Reverse && req.Mode == "" {
			found = found[excess:]
		} else if req.MaxPerFile > 0 && excess > 0 {
			found = found[:req.MaxPerFile]
		}
		all = append(all, found...)
	}
	if req.Reverse {
		slices.Reverse(all)
	}
	return all
}

func describe[T search.Match | search.FileCount](items []T) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprintf("%+v", item)
	}
	return texts
}

// agrees checks every page of req on both engines against the matches it should select.
func (w *world) agrees(req search.Request, want []search.Match) {
	w.Helper()
	var files []search.FileCount
	for _, m := range want {
		if len(files) == 0 || files[len(files)-1].Path != m.Path {
			files = append(files, search.FileCount{Path: m.Path})
		}
		files[len(files)-1].Count++
	}
	var reports []string
	for name, e := range w.engines() {
		what, got := fmt.Sprintf("%s: %+v", name, req), w.all(e, req)
		switch req.Mode {
		case search.ModeFiles:
			w.equal(what, describe(got.Files), describe(files))
		case search.ModeCount:
			w.equal(what, []string{fmt.Sprint(*got.Total)}, []string{fmt.Sprint(len(want))})
		default:
			w.equal(what, describe(got.Matches), describe(want))
		}
		// With a timeout, the last page may begin anywhere.
		if got.Stats = (search.Stats{FilesSelected: got.Stats.FilesSelected, BytesTotal: got.Stats.BytesTotal}); req.Timeout == 0 {
			reports = append(reports, fmt.Sprintf("%+v", got.Report))
			w.equal(what, reports[:1], reports[len(reports)-1:])
		}
		if !got.Complete {
			w.Fatalf("%s: incomplete: %+v", what, got.Report)
		}
	}
}

// randomPaging varies all that should not change what a search finds.
func (w *world) randomPaging(req search.Request) search.Request {
	req.MaxLineBytes, req.MaxMatches = 1<<20, []int{2, 7, 30, 1000}[w.rng.IntN(4)]
	req.Reverse = w.rng.IntN(3) == 0
	req.Mode = []search.Mode{"", "", "", search.ModeFiles, search.ModeCount}[w.rng.IntN(5)]
	if w.rng.IntN(5) == 0 {
		req.Timeout = time.Nanosecond
	}
	return req
}

func (w *world) randomRequest(path string, docs []document) search.Request {
	var text []byte
	if len(docs) > 0 {
		for _, line := range docs[w.rng.IntN(len(docs))].lines {
			text = append(append(text, line.Text...), '\n')
		}
	}
	q := oracle.RandomQuery(w.rng, text)
	req := w.randomPaging(search.Request{
		Path: path, Terms: q.Terms, Also: q.Also, Without: q.Without, Regex: q.Regex, CaseSensitive: q.CaseSensitive, WholeWord: q.WholeWord,
	})
	if w.rng.IntN(3) == 0 {
		req.ContextBefore, req.ContextAfter = w.rng.IntN(3), w.rng.IntN(3)
	}
	if w.rng.IntN(6) == 0 {
		req.MaxPerFile = 1 + w.rng.IntN(4)
	}
	return req
}

// streams checks Stream on both engines.
func (w *world) streams(req search.Request, docs []document) {
	w.Helper()
	req.Mode, req.Reverse, req.Timeout = "", false, 0
	var want []string
	for _, d := range docs {
		isContext := map[int]bool{}
		for _, m := range naiveMatches([]document{d}, req) {
			for n := int(m.Line) - req.ContextBefore; n <= int(m.Line)+req.ContextAfter; n++ {
				if _, seen := isContext[n]; !seen || n == int(m.Line) {
					isContext[n] = n != int(m.Line)
				}
			}
		}
		for _, line := range d.lines {
			if context, ok := isContext[line.Number]; ok {
				want = append(want, fmt.Sprint(d.path, line.Number, line.Start, context, string(line.Text)))
			}
		}
	}
	for name, e := range w.engines() {
		var got []string
		var text bytes.Buffer
		must.Get(e.Stream(w.Context(), req, func(l search.Line) bool {
			if text.Write(l.Text); !l.Partial {
				got = append(got, fmt.Sprint(l.Path, l.Number, l.Offset, l.Context, text.String()))
				text.Reset()
			}
			return true
		}))
		w.equal(fmt.Sprintf("%s stream: %+v", name, req), got, want)
	}
}

// spots returns each match as path:line.
func spots(matches []search.Match) (all []string) {
	for _, m := range matches {
		all = append(all, fmt.Sprintf("%s:%d", filepath.ToSlash(m.Path), m.Line))
	}
	return all
}

func numbered(format string, count int) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, format+"\n", i+1)
	}
	return b.String()
}
