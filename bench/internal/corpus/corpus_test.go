package corpus

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func logOf(t *testing.T, text string) *Log {
	path := filepath.Join(t.TempDir(), "app.log")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return must(OpenLog(path))
}

func TestReferenceLogNeverChanges(t *testing.T) {
	for _, c := range []struct {
		mib  int64
		seed uint64
		want string
	}{
		{2, 7, "03da3136c5f8412e1cf5ac6d0d7773b2801f42f4c88236e3dc8f68ada531b0fc"},
		{8, 1, "9e48f0062b85b819afa6c02417e3ed9a97748462e368448ceb3e275b2f0fb320"},
		{8, 10, "e1fd424f7e1cb893c36aa983289e5f78cc208398779f7c6e8f50d852d344dad4"}, // holds the rare line
	} {
		h := sha256.New()
		if err := WriteReference(h, c.mib<<20, c.seed); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%x", h.Sum(nil)); got != c.want {
			t.Errorf("%d MiB, seed %d: hash %s, want %s", c.mib, c.seed, got, c.want)
		}
	}
}

func TestLongLinesAreLongAndJSON(t *testing.T) {
	text := must(os.ReadFile(must(Cache{t.TempDir(), 1}.LongLines(1)).Path))
	longest := 0
	for line := range bytes.Lines(text) {
		if longest = max(longest, len(line)); len(line) < 2000 || !json.Valid(line) {
			t.Fatalf("bad line of %d bytes: %.200s", len(line), line)
		}
	}
	if longest < 128<<10 {
		t.Errorf("the longest line has %d bytes", longest)
	}
}

func TestSamplesAreDistinctAndSpread(t *testing.T) {
	l := must(Cache{t.TempDir(), 1}.Reference(2))
	text := string(must(os.ReadFile(l.Path)))
	for _, kind := range []*regexp.Regexp{UUID, TraceID, SpanID, OrderNumber, IPAddress, Token} {
		ids := must(l.Sample(kind, 20, 1))
		quarters := map[int]bool{}
		for _, id := range ids {
			if !strings.Contains(text, id) {
				t.Errorf("%q is not in the log", id)
			}
			quarters[4*strings.Index(text, id)/len(text)] = true
		}
		if distinct := slices.Compact(slices.Sorted(slices.Values(ids))); len(distinct) != 20 || len(quarters) != 4 {
			t.Errorf("%v: %d identifiers from %d quarters", kind, len(distinct), len(quarters))
		}
		if slices.Equal(ids, must(l.Sample(kind, 20, 2))) {
			t.Errorf("%v: another seed gave the same identifiers", kind)
		}
	}
	if ids := must(logOf(t, "no identifiers here\n").Sample(UUID, 5, 1)); len(ids) != 0 {
		t.Errorf("found %q", ids)
	}
}

func TestPhrases(t *testing.T) {
	if got := must(must(Cache{t.TempDir(), DefaultSeed}.Reference(1)).Phrases()); got != referencePhrases {
		t.Errorf("the reference log was not recognised: %+v", got)
	}
	got := phrasesOf(strings.Repeat("alpha bravo; alpha, delta; alpha\n", 5) + "disk full 错误 geändert\n")
	want := Phrases{
		Rare: "disk full", Occasional: "disk full", Common: "alpha", Apart: "alpha delta",
		Short: [4]string{"a", "al", "alp", "alph"}, Accented: "GEÄNDERT", Ideographs: "错误", Regexp: `alpha[^0-9]{1,20}[0-9]{2}`,
	}
	if got != want {
		t.Errorf("got %+v", got)
	}
}

func TestSurvey(t *testing.T) {
	s := must(logOf(t, "banner\n2026-03-01T00:00:01Z a\n\tat b\n"+`{"ts":"2026-03-01T00:01:00Z"}`+strings.Repeat("x", 3<<20)+
		"\n2026-03-01T00:00:59Z late").Survey())
	want := map[string]int64{"2026-03-01T00:00": 3, "2026-03-01T00:01": 1}
	if s.Lines != 5 || !s.Unterminated || !maps.Equal(s.Minutes, want) {
		t.Errorf("got %+v", s)
	}
	if s := must(logOf(t, "a\nb\n").Survey()); s.Lines != 2 || s.Unterminated || len(s.Minutes) != 0 {
		t.Errorf("got %+v", s)
	}
}

func TestSurveyReadsAnyLines(t *testing.T) {
	var text strings.Builder
	const last = 2*markEvery + 5
	for n := 1; n <= last; n++ {
		fmt.Fprintln(&text, n)
	}
	s := must(logOf(t, text.String()).Survey())
	for _, first := range []int64{1, markEvery, markEvery + 1, last - 1} {
		if got, want := must(s.Read(first, 2)), fmt.Sprintf("%d\n%d\n", first, first+1); got != want {
			t.Errorf("from line %d: got %q", first, got)
		}
	}
	if got := must(s.Read(last, 9)); got != fmt.Sprintln(last) {
		t.Errorf("at the end: got %q", got)
	}
}

func TestDerivedLogs(t *testing.T) {
	cache := Cache{t.TempDir(), 1}
	head := must(cache.Head(logOf(t, "one\ntwo\nthree\n"), 5))
	z := must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(must(cache.Gzip(head)))))))
	if got := string(must(io.ReadAll(z))); got != "one\ntwo\n" {
		t.Errorf("got %q", got)
	}
}

func TestTreeIsSeeded(t *testing.T) {
	a, b := must(Cache{t.TempDir(), 1}.Tree(60)), must(Cache{t.TempDir(), 1}.Tree(60))
	b = must(b.CopyTo(t.TempDir()))
	if len(a.Files) != 60 || !slices.Equal(a.Files, b.Files) || a.Size != b.Size {
		t.Errorf("trees of %d and %d files, %d and %d bytes", len(a.Files), len(b.Files), a.Size, b.Size)
	}
	if names := must(a.Sample(10, 1)); len(names) != 10 || !slices.Equal(names, must(b.Sample(10, 1))) {
		t.Errorf("sampled %q", names)
	}
}
