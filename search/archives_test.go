package search_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
	"github.com/rapidread/rapidread/search"
)

func member(name string, content []byte) texttest.Member {
	return texttest.Member{Name: name, Content: content}
}

// located spells each match as PATH:LINE:TEXT, less a prefix of the path.
func located(result search.Result, prefix string) (all []string) {
	for _, m := range result.Matches {
		all = append(all, fmt.Sprintf("%s:%d:%s", strings.TrimPrefix(filepath.ToSlash(m.Path), prefix), m.Line, m.Text))
	}
	return all
}

func TestAnArchiveIsSearchedAsItsExtractedDirectory(t *testing.T) {
	w := newWorld(t, 1, 256)
	large, small := texttest.Sample(300), texttest.Sample(9)
	files := []texttest.Member{member("z.log", small), member("logs/app.log", large), member("logs/app.log.1.gz", texttest.Gzip(large))}
	for _, m := range files {
		w.write("extracted/"+m.Name, string(m.Content))
	}
	w.write("extracted/node.tgz!/inner.log", string(small))
	files = append(files, member("node.tgz", texttest.Gzip(texttest.Tar(member("inner.log", small)))))
	for _, form := range texttest.ArchiveForms() {
		w.write(form.Name, string(form.Save(files...)))
		w.build(form.Name)
		for _, req := range []search.Request{
			{Terms: []string{"request 9 "}, MaxMatches: 1},
			{Terms: []string{"failed"}, MaxMatches: 70, Reverse: true},
			{Terms: []string{"slow"}, Until: "2026-03-01T00:00:06Z", MaxMatches: 3, Order: search.OrderTime},
			{Terms: []string{"request 3 "}, Patterns: []string{"logs/*"}},
		} {
			req.Path = "extracted"
			want := located(w.all(w.plain, req), "extracted/")
			req.Path = form.Name
			for name, engine := range w.engines() {
				got := w.all(engine, req)
				w.equal(name+" "+form.Name, located(got, form.Name+"!/"), want)
				if len(want) < 2 || !got.Complete || got.Notice != "" {
					t.Errorf("%s: %d matches, %+v", form.Name, len(want), got.Report)
				}
			}
		}
		for path, want := range map[string]int{"": 2, "!/logs": 2, "!/logs/app.log": 1} {
			got := w.all(w.indexed, search.Request{Path: form.Name + path, Terms: []string{"request 250 "}, MaxMatches: 1})
			if len(got.Matches) != want || got.Stats.Index != "full" || got.Stats.BytesScanned > int64(len(large))/3 {
				t.Errorf("%s: %d matches, %+v", form.Name+path, len(got.Matches), got.Stats)
			}
		}
		must.Get(w.store.Verify(w.Context(), form.Name, nil))
	}
	if sources, _, err := w.store.Prune(w.Context()); len(sources) > 0 || err != nil {
		t.Errorf("pruned %v, %v", sources, err)
	}
	check(os.Remove("gzip.tgz"))
	if sources, _, err := w.store.Prune(w.Context()); len(sources) < 2 || err != nil || !strings.Contains(sources[0], "gzip.tgz") {
		t.Errorf("after a removal, pruned %v, %v", sources, err)
	}
	must.Get(w.store.Remove("plain.tar"))
	if status := must.Get(w.store.Status(w.Context(), "plain.tar")); status.State != "none" || status.Files != 4 {
		t.Errorf("after Remove: %+v", status)
	}
}

func TestTheArchivesOfATreeAreSkippedOrSearched(t *testing.T) {
	w := newWorld(t, 1, 256)
	needle := []byte("needle\n")
	deep := texttest.Zip(member("deep.zip", texttest.Zip(member("lost.log", needle))), member("b.txt", needle))
	w.write("a.log", "needle\n")
	w.write("sub/bundle.zip", string(texttest.Zip(member("dir/app.log", needle), member("in.zip", deep))))
	w.write("hidden.tar", string(texttest.Tar(member("c.log", needle))))
	w.write(".ignore", "hidden.tar\n")
	w.build(".")
	const app, nested = "sub/bundle.zip!/dir/app.log", "sub/bundle.zip!/in.zip!/b.txt"
	for name, engine := range w.engines() {
		for _, c := range []struct {
			req     search.Request
			want    []string
			skipped string
		}{
			{search.Request{}, []string{"a.log"}, "sub/bundle.zip"},
			{search.Request{Archives: true}, []string{"a.log", app, nested}, "sub/bundle.zip!/in.zip!/deep.zip"},
			{search.Request{Archives: true, Patterns: []string{"sub/**/*.log"}}, []string{app}, ""},
			{search.Request{Archives: true, Patterns: []string{"*.tar"}}, []string{"hidden.tar!/c.log"}, ""},
			{search.Request{Archives: true, Excludes: []string{"*.zip"}}, []string{"a.log"}, ""},
			{search.Request{Paths: []string{"hidden.tar", "a.log", app}}, []string{"a.log", "hidden.tar!/c.log", app}, ""},
		} {
			c.req.Terms, c.req.MaxMatches = []string{"needle"}, 1
			got := w.all(engine, c.req)
			paths := located(got, "")
			for i := range paths {
				paths[i] = strings.TrimSuffix(paths[i], ":1:needle")
			}
			c.req.MaxMatches = 0
			if skipped := strings.Join(w.find(engine, c.req).Skipped["archive"].Examples, ""); !slices.Equal(paths, c.want) || filepath.ToSlash(skipped) != c.skipped || !got.Complete {
				t.Errorf("%s, %+v: got %q, skipped %q", name, c.req, paths, skipped)
			}
		}
		if got := w.find(engine, search.Request{Path: "sub", Terms: []string{"needle"}}); !strings.Contains(got.Notice, "archives") {
			t.Errorf("%s: an empty result has the notice %q", name, got.Notice)
		}
	}
}

func TestDamagedArchivesAreReported(t *testing.T) {
	w := newWorld(t, 1, 0)
	sound := texttest.Zip(member("a.log", []byte("needle\n")), member("b.log", texttest.Sample(500)), member("c.log", []byte("needle\n")))
	spoiled := slices.Clone(sound)
	spoiled[len(spoiled)/2] ^= 0xff
	w.write("spoiled.zip", string(spoiled))
	w.write("cut.zip", string(sound[:len(sound)/2]))
	w.build("spoiled.zip")
	needle := []string{"needle"}
	for name, engine := range w.engines() {
		got := w.find(engine, search.Request{Terms: needle, Path: "spoiled.zip"})
		if len(got.Matches) != 2 || got.Complete || !slices.Equal(got.Skipped["unreadable"].Examples, []string{filepath.FromSlash("spoiled.zip!/b.log")}) {
			t.Errorf("%s: %+v", name, got)
		}
		got = w.find(engine, search.Request{Terms: needle, Archives: true})
		if len(got.Matches) != 2 || got.Complete || got.Skipped["unreadable"].Count != 2 || !strings.Contains(got.Notice, "cut.zip is a zip whose") {
			t.Errorf("%s: %+v", name, got)
		}
		if _, err := engine.Search(w.Context(), search.Request{Terms: needle, Path: "cut.zip"}); err == nil {
			t.Errorf("%s: a zip that is cut off was searched", name)
		}
		if _, err := engine.Search(w.Context(), search.Request{Terms: needle, Path: "spoiled.zip!/none"}); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: a missing member gave %v", name, err)
		}
	}
}
